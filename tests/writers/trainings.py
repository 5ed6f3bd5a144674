"""Small trainings in Lightning and in Hugging Face's Trainer, for one process or for two ranks.

As a program, `trainings.py FRAMEWORK FOLDER` is one rank. It trains with none, one and both of the
ranks given the callback, and writes digests of the weights to FOLDER/RANK.json.
"""

import hashlib
import importlib
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import nn

import recorded

STEPS = 8
torch.set_num_threads(1)


def digest(model):
    state = [*model.state_dict().values(), torch.get_rng_state()]
    return hashlib.sha256(b"".join(each.numpy().tobytes() for each in state)).hexdigest()


def spoil(layer, is_time):
    """Makes its output NaN, in whatever pass it is time for that."""
    forward = layer.forward
    layer.forward = lambda x: forward(x) * (torch.nan if is_time() else 1)


def lightning_module(package, calls="net"):
    """`calls` is what its training step calls: "net" or "self"."""

    class Model(package.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Dropout(0.2), nn.Linear(8, 1))

        def forward(self, x):
            return self.net(x)

        def training_step(self, batch):
            output = self.net(batch) if calls == "net" else self(batch)
            loss = (output - batch[:, :1]).square().mean()
            self.log("train_loss", loss)
            return loss

        def validation_step(self, batch):
            self.log("val_loss", self.net(batch).square().mean(), sync_dist=True)

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), 0.01)

    torch.manual_seed(0)
    return Model()


def fit(package, model, folder, callbacks, checkpoint=None, **options):
    options = {"max_steps": STEPS, "enable_checkpointing": False, **options}
    trainer = package.Trainer(
        accelerator="cpu",
        default_root_dir=folder,
        callbacks=callbacks,
        log_every_n_steps=1,
        enable_progress_bar=False,
        enable_model_summary=False,
        **options,
    )
    batches = torch.utils.data.DataLoader(torch.randn(32, 4), batch_size=4, shuffle=True)
    trainer.fit(model, batches, batches, ckpt_path=checkpoint)
    return trainer


def language_model():
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=32, num_hidden_layers=2, attention_dropout=0.1, **sizes
    )
    return transformers.LlamaForCausalLM(config)


def make_trainer(model, folder, callbacks, **options):
    import transformers

    words = torch.randint(32, (64, 6), generator=torch.Generator().manual_seed(0))
    samples = [{"input_ids": each, "labels": each} for each in words]
    options = {"max_steps": STEPS, "logging_steps": 1, "save_strategy": "no", **options}
    arguments = transformers.TrainingArguments(
        str(folder), per_device_train_batch_size=4, use_cpu=True, disable_tqdm=True, **options
    )
    return transformers.Trainer(
        model, arguments, train_dataset=samples, eval_dataset=samples[:8], callbacks=callbacks
    )


def run_two_ranks(framework, folder):
    """Each rank's digests."""
    shared = {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
    shared |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}  # unused: the ranks meet in a file

    def run(rank):
        environment = {**os.environ, **shared, "RANK": str(rank), "LOCAL_RANK": str(rank)}
        ended = recorded.run(
            sys.executable, __file__, framework, folder, env=environment, text=True
        )
        assert ended.returncode == 0, ended.stderr
        assert "tailboard:" not in ended.stderr
        return json.loads((folder / f"{rank}.json").read_text())

    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, range(2)))


def train_as_rank(framework, folder, has_callback):
    callbacks = [
        importlib.import_module(f"tailboard.{framework}").WatchCallback(every=4)
    ] * has_callback
    if framework == "transformers":
        model = language_model()
        options = {"ddp_backend": "gloo", "gradient_accumulation_steps": 2}
        make_trainer(model, folder, callbacks, **options).train()
        return digest(model)

    import lightning

    digests = ""
    for calls in ("net", "self"):
        model = lightning_module(lightning, calls)
        options = {"strategy": "ddp", "devices": 2, "accumulate_grad_batches": 2}
        fit(lightning, model, folder / calls, callbacks, **options)
        digests += digest(model)
    return digests


def main(framework, folder):
    rank = int(os.environ["RANK"])
    store = f"file://{folder}/store"
    torch.distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    digests = [train_as_rank(framework, folder / str(count), rank < count) for count in range(3)]
    (folder / f"{rank}.json").write_text(json.dumps(digests))
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

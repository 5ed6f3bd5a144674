"""One of two ranks: trains in each way with none, one and both of them watching.

Usage: ranks.py FOLDER RANK. Logs go to FOLDER/WAY/WATCHERS/RANK, and results to FOLDER/RANK.json.
"""

import contextlib
import datetime
import functools
import hashlib
import json
import sys
from pathlib import Path

import torch
from torch import distributed, nn
from torch.distributed import fsdp
from torch.distributed.algorithms._checkpoint import checkpoint_wrapper as wrappers
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp.wrap import ModuleWrapPolicy

import recorded
from tailboard import Writer
from tailboard.torch import watch

STEPS = 6
BATCHES = 2  # in a step, of which only the last is reduced


class Positions(nn.Module):
    """Its output is a view of its weight, whose memory FSDP frees."""

    def __init__(self):
        super().__init__()
        self.table = nn.Parameter(torch.randn(32, 8))

    def forward(self, count):
        return self.table[:count]


class Block(nn.Module):
    is_spoiled = False

    def __init__(self):
        super().__init__()
        self.positions = Positions()
        self.linear = nn.Linear(8, 8)
        self.relu = nn.ReLU()
        self.drop = nn.Dropout(0.2)

    def forward(self, x):
        x = self.linear(x + self.positions(len(x)))
        return self.drop(self.relu(x * torch.nan if self.is_spoiled else x))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Linear(4, 8)
        self.blocks = nn.Sequential(Block(), Block())
        self.head = nn.Linear(8, 2)

    def forward(self, x):
        return self.head(self.blocks(self.stem(x))).clone()


def checkpointed(model, kind):
    wrap = functools.partial(wrappers.checkpoint_wrapper, checkpoint_impl=kind)
    wrappers.apply_activation_checkpointing(model, wrap, lambda each: isinstance(each, Block))
    return model


def fsdp1(model, **options):
    options = {"auto_wrap_policy": ModuleWrapPolicy([Block]), **options}
    return fsdp.FullyShardedDataParallel(model, device_id=torch.device("cpu"), **options)


def fsdp2(model, **options):
    mesh = init_device_mesh("cpu", (2,))
    for each in (*model.blocks, model):
        fsdp.fully_shard(each, mesh=mesh, **options)
    return model


REENTRANT, NOT_REENTRANT = wrappers.CheckpointImpl.REENTRANT, wrappers.CheckpointImpl.NO_REENTRANT
WAYS = {
    "ddp": nn.parallel.DistributedDataParallel,
    "ddp-checkpointed": lambda model: nn.parallel.DistributedDataParallel(
        checkpointed(model, NOT_REENTRANT), gradient_as_bucket_view=True
    ),
    "fsdp1": fsdp1,
    "fsdp1-original": functools.partial(fsdp1, use_orig_params=True),
    "fsdp1-reentrant-bfloat16": lambda model: checkpointed(
        fsdp1(model, mixed_precision=fsdp.MixedPrecision(torch.bfloat16)), REENTRANT
    ),
    "fsdp2": fsdp2,
    "fsdp2-reentrant": lambda model: fsdp2(checkpointed(model, REENTRANT)),
    "fsdp2-checkpointed-bfloat16": lambda model: fsdp2(
        checkpointed(model, NOT_REENTRANT), mp_policy=fsdp.MixedPrecisionPolicy(torch.bfloat16)
    ),
}


def reducing(model, is_on):
    if isinstance(model, fsdp.FSDPModule):
        model.set_requires_gradient_sync(is_on)
        return contextlib.nullcontext()
    return contextlib.nullcontext() if is_on else model.no_sync()


def train(way, rank, writer, bad_step=None):
    """Returns a digest of this rank's weights, and the norm of its last gradients."""
    torch.manual_seed(0)
    net = Net()
    block = net.blocks[1]
    model = WAYS[way](net)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    torch.manual_seed(rank)
    step = 0
    if writer:
        watch(model, writer, 100 if bad_step else 5, step=lambda: step)

    for step in range(STEPS):
        block.is_spoiled = bad_step is not None and step >= bad_step
        optimizer.zero_grad()
        for batch in range(BATCHES):
            with reducing(model, batch == BATCHES - 1):
                model(torch.randn(16, 4)).float().square().mean().backward()
        gradients = flat(each.grad for each in model.parameters() if each.grad is not None)
        optimizer.step()
        with torch.no_grad():
            model.eval()(torch.ones(2, 4))
        model.train()
        if isinstance(model, fsdp.FSDPModule):
            model.reshard()

    digest = hashlib.sha256(flat(model.parameters()).numpy().tobytes()).hexdigest()
    return {"weights": digest, "grad_norm": gradients.norm().item()}


def flat(tensors):
    local = (each.to_local() if hasattr(each, "to_local") else each for each in tensors)
    return torch.cat([each.detach().double().flatten() for each in local])


def run(folder, rank, way, watchers, bad_step=None):
    logdir = folder / way / ("bad" if bad_step else str(watchers)) / str(rank)
    log = Writer(logdir) if rank < watchers else contextlib.nullcontext()
    with recorded.warnings() as said, log as writer:
        result = train(way, rank, writer, bad_step)
    return {**result, "said": said}


def log_a_sharded_tensor(folder, rank):
    weight = fsdp2(Net()).head.weight
    with recorded.warnings() as said, Writer(folder / "writer" / str(rank)) as writer:
        if rank == 0:
            writer.add_histogram("whole", weight)
    return said


def watch_the_model_inside_fsdp1(folder, rank):
    model = fsdp1(Net(), use_orig_params=True, auto_wrap_policy=None)
    with recorded.warnings() as said, Writer(folder / "inside" / str(rank)) as writer:
        watch(model.module, writer)
        model(torch.ones(2, 4)).sum().backward()
    return said


def watch_before_sharding(folder, rank):
    model = Net()
    with recorded.warnings(), Writer(folder / "before" / str(rank)) as writer:
        watch(model, writer)
        fsdp2(model)(torch.ones(2, 4)).sum().backward()


def main(folder, rank):
    torch.set_num_threads(1)
    distributed.init_process_group(
        "gloo",
        init_method=f"file://{folder}/store",
        rank=rank,
        world_size=2,
        timeout=datetime.timedelta(seconds=recorded.HANG_S),
    )
    results = {way: [run(folder, rank, way, watchers) for watchers in range(3)] for way in WAYS}
    for way in WAYS:
        run(folder, rank, way, watchers=1, bad_step=2)
    results["writer"] = log_a_sharded_tensor(folder, rank)
    results["inside"] = watch_the_model_inside_fsdp1(folder, rank)
    watch_before_sharding(folder, rank)
    (folder / f"{rank}.json").write_text(json.dumps(results))
    distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))

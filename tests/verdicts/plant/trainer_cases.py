"""Trainings by Lightning, Hugging Face's Trainer and Stable-Baselines3, with their own loggers.

usage: trainer_cases.py FOLDER [CASE...]
"""

import math
import os
import tempfile

import lightning
import stable_baselines3
import torch
import transformers
from cases import case, main
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset
from torch_loop import digits, mlp, text

# Lightning


class Classifier(lightning.LightningModule):
    def __init__(self, width=32, rate=3e-3, nan_from=math.inf):
        super().__init__()
        self.save_hyperparameters()
        self.net = mlp(64, width, 10)

    def training_step(self, batch, index):
        x, y = batch
        x = x * math.nan if self.global_step >= self.hparams.nan_from else x
        loss = functional.cross_entropy(self.net(x), y)
        self.log("train_loss", loss, on_step=True, on_epoch=True)
        return loss

    def validation_step(self, batch, index, stage="val"):
        output = self.net(batch[0])
        self.log(f"{stage}_loss", functional.cross_entropy(output, batch[1]))
        self.log(f"{stage}_acc", (output.argmax(1) == batch[1]).float().mean())

    def test_step(self, batch, index):
        self.validation_step(batch, index, "test")

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), self.hparams.rate)


def fit_and_test(folder, model, data, epochs):
    trainer = lightning.Trainer(
        logger=lightning.pytorch.loggers.TensorBoardLogger(folder),
        max_epochs=epochs,
        log_every_n_steps=5,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    held_out = DataLoader(TensorDataset(data.val_x, data.val_y), 400)
    trainer.fit(model, DataLoader(TensorDataset(data.x, data.y), 64, shuffle=True), held_out)
    trainer.test(model, held_out, verbose=False)


@case
def lightning_healthy(folder):
    fit_and_test(folder, Classifier(), digits(), 15)


@case
def lightning_nan_then_test(folder):
    fit_and_test(folder, Classifier(nan_from=190), digits(), 10)


@case
def lightning_overfit(folder):
    fit_and_test(folder, Classifier(256, 0.02), digits(400, wrong_labels=0.3), 50)


# Hugging Face


class Sabotage(transformers.TrainerCallback):
    """Changes every weight in place, from one step on."""

    def __init__(self, step, change):
        self.step = step
        self.change = change

    def on_step_end(self, args, state, control, model, **others):
        if state.global_step >= self.step:
            for parameter in model.parameters():
                self.change(parameter.data)


def train_gpt(folder, *callbacks, rate=5e-3):
    data = text(16)
    rows = [{"input_ids": row, "labels": row} for row in data.x[:5000]]
    config = transformers.GPT2Config(
        vocab_size=128,
        n_positions=16,
        n_embd=24,
        n_layer=1,
        n_head=2,
        bos_token_id=0,
        eos_token_id=0,
    )
    os.environ["TENSORBOARD_LOGGING_DIR"] = folder
    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch,
            max_steps=300,
            warmup_steps=30,
            learning_rate=rate,
            logging_steps=5,
            eval_strategy="steps",
            eval_steps=50,
            per_device_eval_batch_size=200,
            save_strategy="no",
            report_to="tensorboard",
            disable_tqdm=True,
        )
        model = transformers.GPT2LMHeadModel(config)
        trainer = transformers.Trainer(
            model,
            arguments,
            train_dataset=rows[200:],
            eval_dataset=rows[:200],
            callbacks=list(callbacks),
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()


@case
def trainer_healthy(folder):
    train_gpt(folder)


@case
def trainer_nan(folder):
    train_gpt(folder, Sabotage(180, lambda weight: weight.fill_(math.nan)))


@case
def trainer_blowup(folder):
    train_gpt(folder, Sabotage(170, lambda weight: weight.add_(torch.randn_like(weight) * 0.06)))


@case
def trainer_not_learning(folder):
    train_gpt(folder, rate=2e-8)


# Stable-Baselines3


class ForgetPolicy(BaseCallback):
    """Wipes the policy's last layer after each update, from one step on."""

    def __init__(self, step):
        super().__init__()
        self.step = step

    def _on_rollout_start(self):
        if self.num_timesteps >= self.step:
            for parameter in self.model.policy.action_net.parameters():
                parameter.data.zero_()

    def _on_step(self):
        return True


def train_ppo(folder, steps, rate=2e-3, callback=None):
    environments = make_vec_env("CartPole-v1", 16, seed=1)
    options = {"n_steps": 64, "batch_size": 256, "n_epochs": 4, "stats_window_size": 30, "seed": 1}
    model = stable_baselines3.PPO(
        "MlpPolicy", environments, rate, tensorboard_log=folder, **options
    )
    model.learn(steps, callback)


@case
def ppo_healthy(folder):
    train_ppo(folder, 40_000)


@case
def ppo_collapse(folder):
    train_ppo(folder, 50_000, callback=ForgetPolicy(32_000))


@case
def ppo_not_learning(folder):
    train_ppo(folder, 40_000, 1e-8)


@case
def dqn_healthy(folder):
    options = {
        "target_update_interval": 250,
        "exploration_fraction": 0.5,
        "train_freq": 8,
        "seed": 1,
    }
    stable_baselines3.DQN(
        "MlpPolicy", "CartPole-v1", 1e-3, tensorboard_log=folder, **options
    ).learn(14_000)


if __name__ == "__main__":
    main(__doc__, torch.manual_seed)

"""Data, models and a plain training loop that logs through PyTorch's SummaryWriter."""

import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple, Optional
from unittest import mock

import torch
from sklearn import datasets
from torch import nn
from torch.nn import functional
from torch.utils.tensorboard import SummaryWriter

START_TIME = 1_780_000_000


class Data(NamedTuple):
    x: torch.Tensor
    y: torch.Tensor
    val_x: torch.Tensor
    val_y: torch.Tensor


def split(x, y, train_rows=None):
    order = torch.randperm(len(x))
    held_out, rest = order[: len(x) // 5], order[len(x) // 5 :][:train_rows]
    return Data(x[rest], y[rest], x[held_out], y[held_out])


def standardize(values):
    values = torch.as_tensor(values).float()
    return (values - values.mean(0)) / values.std(0)


def digits(train_rows=None, wrong_labels=0.0):
    x, y = (torch.tensor(each) for each in datasets.load_digits(return_X_y=True))
    y = torch.where(torch.rand(len(y)) < wrong_labels, torch.randint_like(y, 10), y)
    return split(x.float() / 16, y, train_rows)


def diabetes(train_rows=None):
    x, y = datasets.load_diabetes(return_X_y=True)
    return split(standardize(x), standardize(y)[:, None], train_rows)


def friedman(noise=1.0):
    x, y = datasets.make_friedman1(20_000, noise=noise)
    return split(standardize(x), torch.tensor(y).float()[:, None])


def text(width=8):
    """Each character of some of Python's own source, after the `width` before it."""
    source = b"".join(
        path.read_bytes() for path in sorted(Path(random.__file__).parent.glob("a*.py"))
    )
    windows = torch.tensor(list(source)).clamp(max=127).unfold(0, width + 1, 1)
    data = split(windows[:, :-1], windows[:, -1])
    return data._replace(val_x=data.val_x[:1000], val_y=data.val_y[:1000])


def mlp(*sizes, activation=nn.ReLU):
    """Its layers are fc1, act1, fc2 and so on."""
    model = nn.Sequential()
    for index, (inputs, outputs) in enumerate(zip(sizes, sizes[1:]), 1):
        model.add_module(f"fc{index}", nn.Linear(inputs, outputs))
        if index < len(sizes) - 1:
            model.add_module(f"act{index}", activation())
    return model


def language_model():
    return nn.Sequential(nn.Embedding(128, 8), nn.Flatten(), *mlp(64, 48, 48, 128))


def cosine(peak, steps, warm_up=1):
    def rate(step):
        return peak * min((step + 1) / warm_up, (1 + math.cos(math.pi * step / steps)) / 2)

    return rate


class Log(SummaryWriter):
    """A SummaryWriter with a simulated clock, so that a busy machine plants no slowdown."""

    def __init__(self, folder, now=START_TIME, **options):
        self.now = now
        with self._simulated_time():
            super().__init__(folder, max_queue=1000, **options)

    def _simulated_time(self):
        """A new file takes its name and its first record's time from the system's clock."""
        return mock.patch("time.time", lambda: self.now)

    def tick(self, seconds):
        self.now += seconds * random.lognormvariate(0, 0.15)

    def scalars(self, step, values):
        """Leaves out those whose tag is None. `a|b` is the series b of `add_scalars("a", …)`."""
        for tag, value in values.items():
            value = value.item() if torch.is_tensor(value) else value
            if tag and "|" in tag:
                main_tag, name = tag.split("|")
                with self._simulated_time():
                    self.add_scalars(main_tag, {name: value}, step, self.now)
            elif tag:
                self.add_scalar(tag, value, step, self.now)

    def histogram(self, tag, values, step):
        if values is not None and values.isfinite().all():
            self.add_histogram(tag, values, step, walltime=self.now)


class Tags(NamedTuple):
    """What to log, and as what. The last three are patterns for a parameter's or layer's name."""

    loss: Optional[str] = None
    val_loss: Optional[str] = None
    accuracy: Optional[str] = None
    rate: Optional[str] = None
    gradient_norm: Optional[str] = None
    weights: Optional[str] = None
    gradients: Optional[str] = None
    outputs: Optional[str] = None


@dataclass
class Training:
    log: Log
    model: nn.Module
    data: Data
    tags: Tags
    rate: object = 3e-3  # a number, or a function of the step
    make_optimizer: Callable = torch.optim.Adam
    batch: int = 32
    criterion: Optional[Callable] = None
    every: int = 1  # steps in a point, whose loss is their mean
    counts_points: bool = False  # as a loop does that logs by epoch
    val_every: int = 50
    histogram_every: int = 50
    seconds: Callable = lambda step: 0.2
    step: int = 0

    def __post_init__(self):
        self.optimizer = self.make_optimizer(self.model.parameters(), lr=1.0)
        self.is_classifier = not self.data.y.is_floating_point()
        if not self.criterion:
            self.criterion = functional.cross_entropy if self.is_classifier else functional.mse_loss
        self._losses = []

    def run(self, steps, alter=lambda x, y: (x, y)):
        """Trains on for so many steps. `alter` may change each batch."""
        for _ in range(steps):
            rows = torch.randint(len(self.data.x), (self.batch,))
            x, y = alter(self.data.x[rows], self.data.y[rows])
            rate = self.rate(self.step) if callable(self.rate) else self.rate
            for group in self.optimizer.param_groups:
                group["lr"] = rate

            self.optimizer.zero_grad()
            loss = self.criterion(self.model(x), y)
            loss.backward()
            self._losses.append(loss.item())
            self.log.tick(self.seconds(self.step))
            self._write(x, rate)
            self.optimizer.step()
            self.step += 1
        self.log.flush()
        return self

    @torch.no_grad()
    def _write(self, x, rate):
        tags = self.tags
        step = self.step // self.every if self.counts_points else self.step
        if (self.step + 1) % self.every == 0:
            gradients = [p.grad.flatten() for p in self.model.parameters() if p.grad is not None]
            loss, self._losses = sum(self._losses) / len(self._losses), []
            norm = torch.cat(gradients).norm()
            self.log.scalars(step, {tags.loss: loss, tags.rate: rate, tags.gradient_norm: norm})

        self.model.eval()
        if (self.step + 1) % self.val_every == 0 and (tags.val_loss or tags.accuracy):
            output = self.model(self.data.val_x)
            self.log.scalars(step, {tags.val_loss: self.criterion(output, self.data.val_y)})
            if self.is_classifier:
                hits = output.argmax(1) == self.data.val_y
                self.log.scalars(step, {tags.accuracy: hits.float().mean()})
        if self.step % self.histogram_every == 0:
            self._write_histograms(x, step)
        self.model.train()

    def _write_histograms(self, x, step):
        for name, parameter in self.model.named_parameters():
            if self.tags.weights:
                self.log.histogram(self.tags.weights.format(name), parameter, step)
            if self.tags.gradients:
                self.log.histogram(self.tags.gradients.format(name), parameter.grad, step)
        if self.tags.outputs:
            for name, layer in self.model.named_children():
                x = layer(x)
                self.log.histogram(self.tags.outputs.format(name), x, step)

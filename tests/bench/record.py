"""record.py PROGRAM: measures the recorder against NumPy, and what `watch` adds to a step."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from tailboard import Writer
from tailboard.torch import watch

VALUES = 10_000_000
ROUNDS = 9
ROUND_S = 0.2
NEVER = 10**9


def race(contenders):
    """Each one's times, from rounds in which they take turns. The first round only warms up."""
    times = {name: [] for name in contenders}
    for _ in range(ROUNDS + 1):
        for name, work in contenders.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: np.array(each[1:]) for name, each in times.items()}


def pytorch_edges():
    """SummaryWriter's default bins: zero, and steps of 10% from 1e-12 to 1e20 on either side."""
    positive = 1e-12 * 1.1 ** np.arange(np.ceil(np.log(1e32) / np.log(1.1)))
    return [*-positive[::-1], 0, *positive]


def measure_histograms(program, folder):
    values = np.random.default_rng(0).standard_normal(VALUES, np.float32)
    doubles, edges = values.astype(float), pytorch_edges()

    np.save(folder / "values.npy", values)
    npy = (folder / "values.npy").read_bytes()
    for name, tag in (("input", b'"h"'), ("refused", b'""')):
        line = b'{"_histogram": %s, "_npy": %d}\n' % (tag, len(npy))
        (folder / name).write_bytes(line + npy)

    def record(name, status):
        with open(folder / name, "rb") as lines:
            command = [program, "record", folder / "file"]
            assert subprocess.call(command, stdin=lines, stderr=subprocess.DEVNULL) == status

    def through_writer():
        writer.add_histogram("h", values)
        writer.flush()

    with Writer(folder / "pipe", binary=program) as writer:
        times = race(
            {
                "numpy.histogram": lambda: np.histogram(doubles, bins=edges),
                "tailboard record, from a file": lambda: record("input", 0),
                "reading": lambda: record("refused", 1),
                "Writer, until flushed": through_writer,
            }
        )

    # The recorder reads past a refused line's array, so the difference is the binning.
    reading = times.pop("reading")
    times["binning and counting alone"] = times["tailboard record, from a file"] - reading

    print(f"A histogram of {VALUES:,} float32 values (NumPy {np.__version__})")
    for name, each in times.items():
        ratio = statistics.median(times["numpy.histogram"] / each)
        print(f"  {name:32} {1000 * statistics.median(each):8.1f} ms {ratio:6.1f}x")


def perceptron(width, batch):
    layers = [nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(width, 10)), torch.randn(batch, width)


def convolutional():
    layers = []
    for channels in (3, 32, 32):
        layers += [nn.Conv2d(channels, 32, 3), nn.BatchNorm2d(32), nn.ReLU(inplace=True)]
    model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, 10))
    return model, torch.randn(16, 3, 32, 32)


def transformer():
    layers = [nn.TransformerEncoderLayer(128, 4, 512, batch_first=True) for _ in range(2)]
    return nn.Sequential(*layers), torch.randn(8, 64, 128)


MODELS = {
    "perceptron, width 32": lambda: perceptron(32, 32),
    "perceptron, width 512": lambda: perceptron(512, 128),
    "convolutional": convolutional,
    "transformer": transformer,
}


def trainer(build, writer, every):
    """A function that trains for so many steps, and waits until they are in the file."""
    torch.manual_seed(0)
    model, batch = build()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-5)
    if every:
        watch(model, writer, every)

    def train(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
        writer.flush()

    return train


def measure_watch(program, folder, name):
    with Writer(folder / name, binary=program) as writer:
        plain, ordinary, logged = (trainer(MODELS[name], writer, n) for n in (None, NEVER, 1))
        step_s = statistics.median(race({"probe": lambda: plain(1)})["probe"])
        steps = max(1, round(ROUND_S / step_s))
        times = race(
            {
                "plain": lambda: plain(steps),
                "ordinary": lambda: ordinary(steps),
                "logged": lambda: logged(steps),
            }
        )

    step_ms = 1000 * statistics.median(times["plain"]) / steps
    ratios = [statistics.median(times[kind] / times["plain"]) for kind in ("ordinary", "logged")]
    print(f"  {name:24} {step_ms:8.2f} ms {ratios[0]:8.2f}x {ratios[1]:8.2f}x")


def main():
    program = sys.argv[1]
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        measure_histograms(program, Path(scratch))
        print(f"\nA training step under watch (PyTorch {torch.__version__}, one thread)")
        print(f"  {'':24} {'unwatched':>11} {'ordinary':>9} {'logged':>9}")
        for name in MODELS:
            measure_watch(program, Path(scratch), name)


if __name__ == "__main__":
    main()

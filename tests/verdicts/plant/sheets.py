"""Draws every case's curves on contact sheets, for labelling them by what happened.

A row is a case. It has each scalar, the seconds that a step took, and the root mean square of each
histogram. A red line marks a non-finite point.

usage: sheets.py FOLDER SHEETS [CASE...]      writes SHEETS-0.png, SHEETS-1.png and so on
"""

import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.util.tensor_util import make_ndarray

ROWS = 10
SCALAR_COLUMNS = 5


def read(folder):
    """Scalars and histograms, each as {tag: {file: [(step, value, time)]}}."""
    found = {kind: defaultdict(lambda: defaultdict(list)) for kind in ("scalars", "histograms")}
    for path in sorted(folder.rglob("*tfevents*")):
        kinds = {}
        for event in EventFileLoader(str(path)).Load():
            for each in event.summary.value:
                kind = kinds.setdefault(each.tag, each.metadata.plugin_data.plugin_name)
                if kind in found:
                    value = make_ndarray(each.tensor)
                    value = float(value) if kind == "scalars" else root_mean_square(value)
                    found[kind][each.tag][path].append((event.step, value, event.wall_time))
    return found["scalars"], found["histograms"]


def root_mean_square(buckets):
    return np.sqrt(np.average(buckets[:, :2].mean(1) ** 2, weights=buckets[:, 2]))


def draw(axes, title, curves):
    for points in curves:
        steps, values = np.array(points)[:, :2].T
        axes.plot(steps, values, ".-" if len(steps) < 60 else "-", linewidth=0.7, markersize=2)
        for step in steps[~np.isfinite(values)][:50]:
            axes.axvline(step, color="red", linewidth=0.4)
    axes.set_title(title, fontsize=9, pad=2)
    axes.tick_params(labelsize=7, pad=1)
    axes.set_axis_on()

    low, high = axes.dataLim.intervaly
    if 0 < 50 * low < high:
        axes.set_yscale("log")


def draw_case(row, folder):
    scalars, histograms = read(folder)
    tags = sorted(scalars, key=lambda tag: not any(word in tag for word in ("loss", "rew")))
    tags = [tag for tag in tags if max(map(len, scalars[tag].values())) > 1]
    tags = [tag for tag in tags if not tag.endswith("_vs_iterations")]
    for axes, tag in zip(row, tags[:SCALAR_COLUMNS]):
        draw(axes, f"{folder.name}: {tag}" if axes is row[0] else tag, scalars[tag].values())

    steps, _, times = np.array(next(iter(scalars[tags[0]].values()))).T
    draw(row[-2], "seconds a step", [np.c_[steps[1:], np.diff(times) / np.diff(steps)]])
    if histograms:
        draw(row[-1], "histograms", [each for tag in histograms.values() for each in tag.values()])
        row[-1].set_yscale("log")


def main(root, sheets, *names):
    folders = [Path(root, name) for name in names] or sorted(Path(root).glob("*/"))
    for number, first in enumerate(range(0, len(folders), ROWS)):
        figure, rows = plt.subplots(ROWS, SCALAR_COLUMNS + 2, figsize=(20, 16))
        figure.subplots_adjust(0.03, 0.02, 0.99, 0.98, 0.2, 0.35)
        for axes in rows.flat:
            axes.set_axis_off()
        for row, folder in zip(rows, folders[first:]):
            draw_case(row, folder)
        figure.savefig(f"{sheets}-{number}.png")
        plt.close(figure)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)

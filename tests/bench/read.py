"""Times tailboard.read against TensorBoard's EventAccumulator, told to keep every point.

usage: read.py LOGDIR
Each reader runs in a process of its own. Imports are not timed, and tailboard's cache is empty.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

from frames import peak_megabytes


def prepare_ours():
    import pandas  # noqa: F401

    import tailboard

    return lambda logdir: len(tailboard.read(logdir))


def prepare_theirs():
    import tensorflow  # noqa: F401, which gives the accumulator its fastest reader of records
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    def read(logdir):
        runs = [EventAccumulator(str(run), {"scalars": 0}).Reload() for run in logdir.iterdir()]
        return sum(len(run.Scalars(tag)) for run in runs for tag in run.Tags()["scalars"])

    return read


def measure(prepare, logdir):
    read = prepare()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        began = time.perf_counter()
        return read(logdir), time.perf_counter() - began, peak_megabytes()


def main():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    results = {}
    for name, prepare in [("tailboard.read", prepare_ours), ("EventAccumulator", prepare_theirs)]:
        with multiprocessing.Pool(1) as pool:
            results[name] = pool.apply(measure, (prepare, Path(sys.argv[1])))

    print("| reader | points | time | peak memory of Python |\n| --- | --- | --- | --- |")
    for name, (points, seconds, megabytes) in results.items():
        print(f"| `{name}` | {points:,} | {seconds:.2f} s | {megabytes:,.0f} MB |")
    print(f"\nspeed-up: {results['EventAccumulator'][1] / results['tailboard.read'][1]:.0f}x")


if __name__ == "__main__":
    main()

"""Runs the cases of one script. A case is a function that trains into the folder it is given."""

import random
import shutil
import sys
import time
import zlib
from pathlib import Path

import numpy as np

_cases = {}


def case(function):
    _cases[function.__name__.replace("_", "-")] = function
    return function


def main(usage, set_seed):
    """Trains the cases that the command line names, or all. Each is seeded by its name."""
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(_cases):
        sys.exit(usage)

    for name in sys.argv[2:] or _cases:
        folder = Path(sys.argv[1]) / name
        shutil.rmtree(folder, ignore_errors=True)
        seed = zlib.crc32(name.encode()) % 100_000
        random.seed(seed)
        np.random.seed(seed)
        set_seed(seed)

        start = time.monotonic()
        _cases[name](str(folder))
        print(f"{name}: {time.monotonic() - start:.1f} s", flush=True)

"""Times one library's reading of one text log, for text.js. The import is not timed.

usage: frames.py pandas|polars FILE
"""

import importlib
import json
import sys
import time
from pathlib import Path

READERS = {
    ("pandas", ".csv"): lambda pandas, path: pandas.read_csv(path),
    ("pandas", ".jsonl"): lambda pandas, path: pandas.read_json(path, lines=True),
    ("polars", ".csv"): lambda polars, path: polars.read_csv(path),
    ("polars", ".jsonl"): lambda polars, path: polars.read_ndjson(path),
}


def peak_megabytes():
    """getrusage would count the memory of the process that started this one."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main():
    name, path = sys.argv[1], Path(sys.argv[2])
    library = importlib.import_module(name)

    began = time.perf_counter()
    frame = READERS[name, path.suffix](library, path)
    seconds = time.perf_counter() - began

    figures = {"seconds": seconds, "peakMb": peak_megabytes(), "shape": frame.shape}
    print(json.dumps({**figures, "version": library.__version__}))


if __name__ == "__main__":
    main()

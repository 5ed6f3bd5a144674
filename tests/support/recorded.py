"""Reads what a Python test logged, through the program that TAILBOARD names."""

import contextlib
import json
import os
import struct
import subprocess
import sys
import textwrap
import warnings as python_warnings
import zlib
from urllib.parse import urlencode

import numpy as np

BINARY = os.path.abspath(os.environ["TAILBOARD"])
HANG_S = 300  # only ends a test that would otherwise never end


def run(*arguments, **options):
    command = [str(each) for each in arguments]
    return subprocess.run(command, capture_output=True, timeout=HANG_S, **options)


def run_python(script, *arguments, flags=(), **options):
    command = [sys.executable, *flags, "-c", textwrap.dedent(script), *arguments]
    return run(*command, text=True, **options)


@contextlib.contextmanager
def warnings():
    """A list that gets the text of each of tailboard's warnings as the block ends."""
    said = []
    with python_warnings.catch_warnings(record=True) as caught:
        python_warnings.simplefilter("always")
        yield said
    said += [str(each.message) for each in caught if each.category.__name__ == "LoggingWarning"]


def get_bytes(logdir, route):
    result = run(BINARY, "get", logdir, route)
    assert result.returncode == 0, result
    return result.stdout


def get(logdir, route, **query):
    return json.loads(get_bytes(logdir, f"/api/{route}?{urlencode(query)}"))


def tags(logdir):
    return {each["tag"] for each in get(logdir, "tags")["tags"]}


def scalars(logdir, tag, **query):
    """(step, value) pairs. Non-finite values stay the API's strings, which compare equal."""
    (series,) = get(logdir, "scalars", tag=tag, **query)["series"]
    return list(zip(series["points"]["step"], series["points"]["value"]))


def histograms(logdir, tag):
    """By step."""
    (series,) = get(logdir, "histograms", tag=tag)["series"]
    return {each["step"]: each for each in series["histograms"]}


def histogram_steps(logdir, tag):
    """With any repeats."""
    (series,) = get(logdir, "histograms", tag=tag)["series"]
    return [each["step"] for each in series["histograms"]]


def texts(logdir, tag):
    (series,) = get(logdir, "texts", tag=tag)["series"]
    return [each["text"] for each in series["texts"]]


def images(logdir, tag):
    """Pixels, by step."""
    (series,) = get(logdir, "images", tag=tag)["series"]
    return {
        each["step"]: decode_png(get_bytes(logdir, "/" + each["url"])) for each in series["images"]
    }


def health(logdir, *options):
    """The verdict of `tailboard check` on a folder of one run."""
    (verdict,) = json.loads(run(BINARY, "check", logdir, "--json", *options).stdout)["runs"]
    return verdict


def quiet_health(logdir):
    """The verdict as it will be once the run has gone quiet."""
    verdict = health(logdir, "--quiet-after", "0.001")
    assert not verdict["active"]
    return verdict


def nonfinite(verdict):
    """(tag, step) pairs, in the order that `check` lists them."""
    found = [each for each in verdict["findings"] if each["kind"] == "nonfinite"]
    return [(each["tag"], each["step"]) for each in found]


def assert_describes(histogram, values):
    """Holds a histogram's counts and range against NumPy's."""
    values = np.asarray(values, np.float64)
    finite = values[np.isfinite(values)]

    assert histogram["count"] == values.size
    assert histogram["nan"] == np.isnan(values).sum()
    assert histogram["pos_inf"] == np.isposinf(values).sum()
    assert histogram["neg_inf"] == np.isneginf(values).sum()
    assert sum(histogram["counts"]) == finite.size
    if finite.size:
        logged = [histogram["min"], histogram["max"]]
        np.testing.assert_allclose(logged, [finite.min(), finite.max()], rtol=1e-7)


def decode_png(data):
    """Height by width by channels, from a PNG of 8 bits a channel that is not interlaced."""
    width, height, _, colour = struct.unpack_from(">IIBB", data, 16)
    channels = {0: 1, 4: 2, 2: 3, 6: 4}[colour]
    compressed, offset = b"", 8
    while offset < len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        if kind == b"IDAT":
            compressed += data[offset + 8 : offset + 8 + size]
        offset += size + 12

    rows = np.frombuffer(zlib.decompress(compressed), np.uint8).reshape(height, -1)
    assert not rows[:, 0].any(), "the recorder filters no row"
    return rows[:, 1:].reshape(height, width, channels)


def run_job(logs, *command, options=()):
    """How `tailboard run` ended, and each run's verdict by its name."""
    ended = run(BINARY, "run", logs, *options, "--", *command, text=True)
    return ended, {each["name"]: each for each in get(logs, "health")["runs"]}

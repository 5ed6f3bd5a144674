"""Reads logs through `tailboard get`, so that the answers are those of the page and the API."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any, Union
from urllib.parse import urlencode

import numpy as np

from ._program import find_binary

if TYPE_CHECKING:
    import pandas

Path = Union[str, "os.PathLike[str]"]
Names = Union[str, Iterable[str], None]

_ROW = np.dtype([("step", "<i8"), ("time", "<f8"), ("value", "<f8")])
_ERROR_START = b'{"error":'
_PREFIX = "tailboard: "


def read(path: Path | Iterable[Path], runs: Names = None, tags: Names = None) -> pandas.DataFrame:
    """Every scalar point below `path`, with the columns run, tag, step, time and value.

    `runs` and `tags` are each a name, a pattern such as "val/*", or a list of those. A name that
    the logs do not have raises ValueError.
    """
    try:
        import pandas
    except ImportError as error:
        raise ImportError("tailboard.read needs pandas: pip install pandas") from error

    filters = [_parameters("run", runs), _parameters("tag", tags)]
    blocks: list[dict[str, Any]] = []
    data = bytearray()
    if [] not in filters:
        query = urlencode(
            [("format", "binary"), *(pair for each in filters for pair in each or [])]
        )
        with _get(path, f"/api/scalars?{query}") as reply:
            blocks, data = _read_blocks(reply)

    counts = [each["count"] for each in blocks]
    rows = np.frombuffer(data, _ROW)
    names = {
        column: pandas.Index([each[column] for each in blocks], dtype=str).repeat(counts)
        for column in ("run", "tag")
    }
    numbers = {column: rows[column].copy() for column in ("step", "time", "value")}
    return pandas.DataFrame({**names, **numbers}, copy=False)


def check(path: Path | Iterable[Path]) -> dict[str, Any]:
    """The verdict on each run below `path`, as /api/health gives it. Its "ok" speaks for all."""
    with _get(path, "/api/health") as reply:
        body = reply.read()
    verdict: dict[str, Any] = json.loads(body)
    return verdict


def _parameters(key: str, names: Names) -> list[tuple[str, str]] | None:
    if names is None:
        return None

    pairs = []
    for name in [names] if isinstance(names, str) else map(str, names):
        # A tag such as "loss[0]" may be meant as it is spelled.
        literal = re.sub(r"[*?\[\\]", r"\\\g<0>", name)
        is_plain = not re.search(r"[*?\[]", name)
        pairs += [(key, name)] if is_plain else [(f"{key}_glob", name), (f"{key}_glob", literal)]
    return pairs


def _read_blocks(reply: IO[bytes]) -> tuple[list[dict[str, Any]], bytearray]:
    blocks, data = [], bytearray()

    while (line := reply.readline()).endswith(b"\n"):
        if line.startswith(_ERROR_START):
            error = json.loads(line)["error"]
            raise ValueError(error.replace("this route does not serve", "read does not give"))
        blocks.append(json.loads(line))
        data += reply.read(blocks[-1]["count"] * _ROW.itemsize)
    return blocks, data


@contextlib.contextmanager
def _get(path: Path | Iterable[Path], route: str) -> Iterator[IO[bytes]]:
    """The reply as it comes. Afterwards, it raises if that was not whole."""
    given = [path] if isinstance(path, (str, os.PathLike)) else path
    paths = [os.path.expanduser(each) for each in given]
    if not paths:
        raise ValueError("no path was given")
    for each in paths:
        os.stat(each)

    command = [find_binary(None), "get", *(f"--logdir={each}" for each in paths), route]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=said
        ) as process:
            assert process.stdout
            try:
                yield process.stdout
            except BaseException:
                process.kill()
                raise
        said.seek(0)
        lines = [line.rstrip().removeprefix(_PREFIX) for line in said]

    messages = "\n".join(line for line in lines if not line.startswith("loading, "))
    if process.returncode:
        raise OSError(messages or f"`tailboard get` ended with status {process.returncode}")
    if messages:
        warnings.warn(messages, stacklevel=4)

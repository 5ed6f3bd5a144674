"""Finds the tailboard program."""

from __future__ import annotations

import os
import shutil


def find_binary(binary: str | os.PathLike[str] | None) -> str:
    """The program's absolute path: from the argument, else TAILBOARD, else PATH."""
    name = os.fspath(binary or os.environ.get("TAILBOARD") or "tailboard")
    found = shutil.which(name)
    if not found:
        raise FileNotFoundError(
            f"cannot find the tailboard program as {name!r}. Build it with `make`, then put "
            "build/tailboard on PATH, or give its path in TAILBOARD or as binary="
        )
    return os.path.abspath(found)

"""Finds the tailboard program."""

from __future__ import annotations

import os
import shutil
import sys

# Where a wheel puts it, relative to the folder of installed packages.
OWN_PROGRAM = os.path.join("tailboard.bin", "tailboard")


def find_binary(binary: str | os.PathLike[str] | None) -> str:
    """The program's absolute path: from the argument, TAILBOARD, this package's own, or PATH."""
    name = os.fspath(binary or os.environ.get("TAILBOARD") or _own_program() or "tailboard")
    found = shutil.which(name)
    if not found:
        raise FileNotFoundError(
            f"cannot find the tailboard program as {name!r}. Install a wheel that holds it, or "
            "put the program on PATH, or give its path in TAILBOARD or as binary="
        )
    return os.path.abspath(found)


def _own_program() -> str | None:
    beside_package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

    # An editable install leaves the package in its sources, away from the program.
    editable = [each for each in sys.path if os.path.exists(os.path.join(each, "tailboard.pth"))]
    for folder in (beside_package, *editable):
        found = shutil.which(os.path.join(folder, OWN_PROGRAM))
        if found:
            return found
    return None

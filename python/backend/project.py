"""Where the sources are, and what the package says about itself."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

PYTHON = Path(__file__).resolve().parents[1]
PACKAGE = PYTHON / "tailboard"
ROOT = PYTHON.parent

GENERATED_FOLDERS = {"__pycache__", "node_modules"}

# Importing the package to ask it would need NumPy.
(VERSION,) = re.findall(
    r'^__version__ = "(.*)"$', (PACKAGE / "__init__.py").read_text("utf-8"), re.MULTILINE
)
NAME = f"tailboard-{VERSION}"
METADATA = (PYTHON / "backend/METADATA.in").read_text("utf-8").format(version=VERSION)


def has_program_sources() -> bool:
    """False if python/ was copied away from the rest."""
    return (ROOT / "packaging/wheel.mk").exists() and (ROOT / "server").is_dir()


def files_below(folder: Path) -> Iterator[Path]:
    """In a fixed order, and without what tools leave there."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - GENERATED_FOLDERS)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))

"""Logs a training run through `tailboard record`, and never raises into the training."""

from __future__ import annotations

import importlib
from types import ModuleType

from ._guard import LoggingWarning
from ._writer import Writer

__all__ = ["LoggingWarning", "Writer"]
__version__ = "0.2.0"


def __getattr__(name: str) -> ModuleType:
    # Each of these imports its framework, so it loads on first use.
    if name in ("keras", "torch"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Logs a training run through `tailboard record`, and never raises into the training."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

from ._guard import LoggingWarning
from ._reading import check, read
from ._summary_writer import SummaryWriter
from ._writer import Writer

__all__ = ["LoggingWarning", "SummaryWriter", "Writer", "check", "read"]
__version__ = "0.2.0"


def load_ipython_extension(shell: Any) -> None:
    from ._magic import show

    shell.register_magic_function(show, "line", "tailboard")


def unload_ipython_extension(shell: Any) -> None:
    from ._magic import stop_all

    stop_all()


def __getattr__(name: str) -> ModuleType:
    # Each of these imports its framework, so it loads on first use.
    if name in ("keras", "lightning", "torch", "transformers"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

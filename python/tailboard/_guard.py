"""Turns whatever goes wrong in logging into one warning for each name."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections.abc import Iterator
from types import FrameType


class LoggingWarning(UserWarning):
    """Something was not logged. The training goes on."""


class Unloggable(Exception):
    """Says why, in words that follow "was not logged:"."""


class Guard:
    """`with guard(name):` lets only KeyboardInterrupt and SystemExit out."""

    def __init__(self) -> None:
        self._warned: set[str] = set()

    @contextlib.contextmanager
    def __call__(self, name: object) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.report(name, error)

    def report(self, name: object, error: Exception) -> None:
        # Even a name's repr, or standard error, may be broken.
        with contextlib.suppress(Exception):
            label = repr(name)
            kind = "" if isinstance(error, Unloggable) else f"{type(error).__name__}: "
            self.warn_once(label, f"{label} was not logged: {kind}{error}")

    def warn_once(self, subject: str, message: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            warn(message)


def warn(message: str) -> None:
    """Warns at the caller's own line. Under `-W error` it prints, and does not raise."""
    level = 1
    frame: FrameType = sys._getframe()
    while frame.f_back and _is_ours(frame):
        frame = frame.f_back
        level += 1

    warning = LoggingWarning(f"tailboard: {message}")
    try:
        warnings.warn(warning, stacklevel=level)
    except Exception:
        with contextlib.suppress(Exception):
            warnings.showwarning(warning, LoggingWarning, frame.f_code.co_filename, frame.f_lineno)


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in ("tailboard", "contextlib")

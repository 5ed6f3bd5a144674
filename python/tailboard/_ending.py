"""How the program ended, found out at its exit with no hook that it could notice.

Python tells an exit handler nothing. But the program's outermost frame shows whether it ran to its
end, and `sys.last_value` holds an exception that nothing caught. `sys.exit` leaves neither, and its
status cannot be told, so it gives no ending.
"""

from __future__ import annotations

import builtins
import dis
import json
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

_TAG = "_tailboard_/outcome"
_MAX_MESSAGE_CHARACTERS = 1000

# TensorFlow puts these many lines below "Graph execution error:".
_DETAILS = ("Nan in summary histogram", "Infinity in summary histogram", "OOM when allocating")

# Stands for an exception without keeping it, and the tensors in its frames, alive.
Mark = tuple[int, type]


class Ending(NamedTuple):
    line: dict[str, object]  # for the recorder
    marks: list[Mark | None]  # of the exceptions that led to it; [None] if there were none


class Program:
    """The running program, as the process that made this object sees it."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._frame: FrameType | None = sys._current_frames().get(
            threading.main_thread().ident or 0
        )
        while self._frame and self._frame.f_back:
            self._frame = self._frame.f_back

    def find_ending(self) -> Ending | None:
        """For an exit handler, and only once."""
        frame, self._frame = self._frame, None
        is_child = os.getpid() != self._pid or multiprocessing.parent_process()
        if not frame or is_child or _is_interactive():
            return None
        if dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN_"):
            return Ending(_line(kind="finished", exit_code=0), [None])

        error = getattr(sys, "last_value", None)
        trace = getattr(sys, "last_traceback", None)
        if error is None or not trace or trace.tb_frame is not frame:
            return None

        marks: list[Mark | None] = [*_chain_of(error)]
        if isinstance(error, KeyboardInterrupt):
            return Ending(_line(kind="interrupted", message="KeyboardInterrupt"), marks)
        return Ending(_line(kind="failed", message=_describe(error)), marks)


def mark_of(error: BaseException | None) -> Mark | None:
    return None if error is None else (id(error), type(error))


def _chain_of(error: BaseException | None) -> Iterator[Mark | None]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield mark_of(error)
        error = error.__cause__ or error.__context__


def _is_interactive() -> bool:
    """There an exception ends nothing, and the exit says nothing of any training."""
    has_prompt = hasattr(sys, "ps1") or sys.flags.inspect
    return bool(has_prompt or hasattr(builtins, "__IPYTHON__"))


def _describe(error: BaseException) -> str:
    """The line that ends its traceback, or the first if there are several."""
    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    try:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    except Exception:
        lines = []

    details = [line for line in lines[1:] if any(sign in line for sign in _DETAILS)]
    words = " ".join(lines[:1] + details[:1])
    message = f"{module}{kind.__qualname__}{': ' if words else ''}{words}"
    return message[:_MAX_MESSAGE_CHARACTERS].encode(errors="backslashreplace").decode()


def _line(**outcome: object) -> dict[str, object]:
    """It is logged as text, which every version of the recorder takes."""
    text = json.dumps({"version": 1, **outcome})
    return {"step": 0, "_time": time.time(), "_text": _TAG, "_value": text}

"""The life of a writer's recorder: its start, a fork, closing, reopening, and exit."""

from __future__ import annotations

import atexit
import contextlib
import json
import multiprocessing.util
import os
import sys
import threading
import weakref
from collections.abc import Callable, Mapping

from ._ending import Ending, Mark, Program, mark_of
from ._guard import Guard, Unloggable
from ._recorder import Closed, Recorder


class _Exit:
    """Tells the runs how the program ended.

    An open writer is told as it closes, at exit. One that was closed before cannot know then
    whether training goes on, or whether its exception will be caught. So it is told at exit, in a
    file of its own, unless a later writer shows that the program went on to something else.
    """

    def __init__(self) -> None:
        self.ending: Ending | None = None
        self._program: Program | None = None
        self._closed: list[tuple[Output, Mark | None, set[tuple[str, int]]]] = []

    def note_opening(self) -> None:
        """Comes after weakref.finalize, so that at exit this is called before that."""
        self._closed.clear()
        if not self._program:
            self._program = Program()
            atexit.register(self._at_exit)

    def note_closing(self, output: Output) -> None:
        self._closed.append((output, mark_of(sys.exc_info()[1]), _list_logs(output.logdir)))

    def _at_exit(self) -> None:
        Recorder.is_exiting = True
        with contextlib.suppress(Exception):
            self.ending = self._program.find_ending() if self._program else None

        for output, mark, logs in self._closed:
            is_untouched = logs and logs == _list_logs(output.logdir)
            if self.ending and mark in self.ending.marks and is_untouched:
                with contextlib.suppress(Exception), output.visit(output.logdir) as recorder:
                    output.send_ending(recorder, self.ending)


def _list_logs(folder: str) -> set[tuple[str, int]]:
    """The names and sizes of its event files. Empty if it has gone."""
    try:
        with os.scandir(folder) as entries:
            return {(each.name, each.stat().st_size) for each in entries if "tfevents" in each.name}
    except OSError:
        return set()


def _renew_lock() -> None:
    global _starting
    _starting = threading.RLock()


_exit = _Exit()
_starting = threading.RLock()  # so that threads which reopen a writer at once start one recorder
os.register_at_fork(after_in_child=_renew_lock)


def encode(line: Mapping[str, object]) -> bytes:
    return json.dumps(line).encode() + b"\n"


class Output:
    """What closing a writer needs, kept apart so that it can outlive the writer."""

    def __init__(self, binary: str, logdir: str, suffix: str) -> None:
        self.binary = binary
        self.logdir = logdir
        self.guard = Guard()
        self.before_close: list[weakref.WeakMethod[Callable[[], None]]] = []
        self.subfolders: set[str] = set()  # that lines have named
        self._suffix = suffix
        self._recorder: Recorder | None = None  # the latest
        self._has_owner = False

    def __reduce__(self) -> tuple[object, ...]:
        """A copy gets an event file of its own, once it logs."""
        return Output, (self.binary, self.logdir, self._suffix)

    def open_for(self, owner: object, purge_step: int | None) -> None:
        """Raises OSError if it cannot record. It closes when its owner goes, or at exit."""
        os.makedirs(self.logdir, exist_ok=True)
        recorder = self._start()
        try:
            if purge_step is not None:
                recorder.send(encode({"_start": True, "step": purge_step}))
            recorder.sync()
        except Unloggable as error:
            with contextlib.suppress(Unloggable):
                recorder.close()
            raise OSError(f"{self.binary} cannot record into {self.logdir!r}: {error}") from None
        self.close_with(owner)
        _exit.note_opening()

    def close_with(self, owner: object) -> None:
        if not self._has_owner:
            self._has_owner = True
            weakref.finalize(owner, self.close)

    def _start(self) -> Recorder:
        self._recorder = Recorder(self.binary, self.logdir, self._suffix)
        if multiprocessing.parent_process():  # such a child may end without running atexit
            multiprocessing.util.Finalize(None, self.close, exitpriority=0)
        return self._recorder

    def recorder(self) -> Recorder:
        """A writer that was closed gets a new event file, and so does a forked child."""
        latest = self._recorder
        if latest and latest.takes_messages:
            return latest

        with _starting:
            if self._recorder and self._recorder is not latest:
                return self._recorder
            if latest and latest.is_inherited:
                self.before_close.clear()
            else:
                _exit.note_opening()
            return self._start()

    def send(self, *parts: bytes) -> None:
        recorder = self.recorder()
        try:
            recorder.send(*parts)
        except Closed:  # by another thread, just now
            self.recorder().send(*parts)

    def visit(self, folder: str) -> contextlib.closing[Recorder]:
        """A recorder of its own, for a few lines."""
        return contextlib.closing(Recorder(self.binary, folder, self._suffix))

    def send_ending(self, recorder: Recorder, ending: Ending) -> None:
        recorder.send(encode(ending.line))
        for subfolder in list(self.subfolders):
            if os.path.isdir(os.path.join(self.logdir, subfolder)):
                recorder.send(encode({**ending.line, "_folder": subfolder}))

    def flush(self) -> None:
        recorder = self._recorder
        if recorder and recorder.takes_messages:
            with self.guard(self.logdir):
                recorder.sync()

    def close(self) -> None:
        with self.guard(self.logdir):
            while self.before_close and not (self._recorder and self._recorder.is_inherited):
                callback = self.before_close.pop()()
                if callback:
                    callback()

            recorder = self._recorder
            if not recorder or recorder.is_closed:
                return
            if _exit.ending:
                with contextlib.suppress(Unloggable):
                    self.send_ending(recorder, _exit.ending)
            recorder.close()
            if not _exit.ending:
                _exit.note_closing(self)

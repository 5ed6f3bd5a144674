"""Writer: the common calls of PyTorch's SummaryWriter, as lines for `tailboard record`."""

from __future__ import annotations

import atexit
import contextlib
import json
import math
import multiprocessing.util
import os
import sys
import time
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from numpy.ma import MaskedArray

from . import _values
from ._ending import Ending, Mark, Program, mark_of
from ._guard import Guard, Unloggable
from ._program import find_binary
from ._recorder import Recorder


class _Exit:
    """Tells the runs how the program ended.

    An open writer is told as it closes, at exit. One that was closed before cannot know then
    whether training goes on, or whether its exception will be caught. So it is told at exit, in a
    file of its own, unless a later writer shows that the program went on to something else.
    """

    def __init__(self) -> None:
        self.ending: Ending | None = None
        self._program: Program | None = None
        self._closed: list[tuple[_Output, Mark | None, set[tuple[str, int]]]] = []

    def note_opening(self) -> None:
        """Comes after weakref.finalize, so that at exit this is called before that."""
        self._closed.clear()
        if not self._program:
            self._program = Program()
            atexit.register(self._at_exit)

    def note_closing(self, output: _Output) -> None:
        self._closed.append((output, mark_of(sys.exc_info()[1]), _list_logs(output.logdir)))

    def _at_exit(self) -> None:
        with contextlib.suppress(Exception):
            self.ending = self._program.find_ending() if self._program else None

        for output, mark, logs in self._closed:
            is_untouched = logs and logs == _list_logs(output.logdir)
            if self.ending and mark in self.ending.marks and is_untouched:
                with contextlib.suppress(Exception):
                    recorder = Recorder(output.binary, output.logdir)
                    with contextlib.closing(recorder):
                        recorder.send(self.ending.line)


def _list_logs(folder: str) -> set[tuple[str, int]]:
    """The names and sizes of its event files. Empty if it has gone."""
    try:
        with os.scandir(folder) as entries:
            return {(each.name, each.stat().st_size) for each in entries if "tfevents" in each.name}
    except OSError:
        return set()


_exit = _Exit()


class _Output:
    """What closing a writer needs, kept apart so that it can outlive the writer."""

    def __init__(self, binary: str, logdir: str) -> None:
        self.binary = binary
        self.logdir = logdir
        self.guard = Guard()
        self.before_close: list[weakref.WeakMethod[Callable[[], None]]] = []
        self._is_closed = False
        self._recorder = self._start()

    def _start(self) -> Recorder:
        recorder = Recorder(self.binary, self.logdir)
        if multiprocessing.parent_process():  # such a child may end without running atexit
            multiprocessing.util.Finalize(None, self.close, exitpriority=0)
        return recorder

    def recorder(self) -> Recorder:
        if self._is_closed:
            raise Unloggable("the writer is closed")
        if self._recorder.is_inherited:  # a forked child gets an event file of its own
            self._recorder = self._start()
            self.before_close.clear()
        return self._recorder

    def flush(self) -> None:
        if not self._is_closed and not self._recorder.is_inherited:
            with self.guard(self.logdir):
                self._recorder.sync()

    def close(self) -> None:
        with self.guard(self.logdir):
            while self.before_close and not self._recorder.is_inherited:
                callback = self.before_close.pop()()
                if callback:
                    callback()

            is_ours_to_end = not self._is_closed and not self._recorder.is_inherited
            self._is_closed = True
            if is_ours_to_end and _exit.ending:
                with contextlib.suppress(Unloggable):
                    self._recorder.send(_exit.ending.line)
            self._recorder.close()
            if is_ours_to_end and not _exit.ending:
                _exit.note_closing(self)


def _unsupported(method: str) -> Callable[..., None]:
    def skip(self: Writer, *args: object, **kwargs: object) -> None:
        name = args[0] if args and isinstance(args[0], str) else kwargs.get("tag", method)
        self._guard.report(name, Unloggable(f"tailboard has no {method}"))

    return skip


class Writer:
    """Writes a new event file in `logdir`, which TensorBoard and tailboard both read.

    Construction raises FileNotFoundError if the tailboard program is not at `binary`, at
    $TAILBOARD or on PATH, and OSError if it cannot write there. After that, whatever cannot be
    logged gets one LoggingWarning with its name. Some of SummaryWriter's rarer calls, such as
    `add_tensor`, are missing, and raise AttributeError: docs/logging.md lists them.

    Values may come from NumPy, PyTorch, TensorFlow or Keras. Without a `global_step`, a point
    follows its tag's last one. `purge_step` marks a resume: what earlier writers logged from that
    step on is superseded.
    """

    def __init__(
        self,
        logdir: str | os.PathLike[str] | None = None,
        *,
        log_dir: str | os.PathLike[str] | None = None,
        purge_step: int | None = None,
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        folder = log_dir if logdir is None else logdir
        if folder is None:
            raise TypeError("Writer needs a logdir")
        self.log_dir = os.fspath(folder)
        program = find_binary(binary)
        path = os.path.abspath(self.log_dir)
        os.makedirs(path, exist_ok=True)

        self._next_steps: dict[tuple[str, str], int] = {}
        self._output = _Output(program, path)
        self._guard = self._output.guard
        try:
            if purge_step is not None:
                self._send({"_start": True, "step": _values.to_step(purge_step)}, None)
            self._output.recorder().sync()
        except Unloggable as error:
            with contextlib.suppress(Unloggable):
                self._output.recorder().close()
            raise OSError(f"{program} cannot record into {self.log_dir!r}: {error}") from None
        weakref.finalize(self, self._output.close)
        _exit.note_opening()

    def add_scalar(
        self,
        tag: str,
        scalar_value: object,
        global_step: object = None,
        walltime: float | None = None,
        new_style: bool = False,
        double_precision: bool = False,
    ) -> None:
        """Logs one number. The last two arguments are PyTorch's, and have no effect."""
        with self._guard(tag):
            value = float(_values.to_number(scalar_value))
            self._send({**self._point("_scalar", tag, global_step), "_value": value}, walltime)

    def add_scalars(
        self,
        main_tag: str,
        tag_scalar_dict: Mapping[str, object],
        global_step: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs each number as `main_tag/key`, in this run."""
        with self._guard(main_tag):
            for key, value in tag_scalar_dict.items():
                self.add_scalar(f"{main_tag}/{key}", value, global_step, walltime)

    def add_histogram(
        self,
        tag: str,
        values: object,
        global_step: object = None,
        bins: object = None,
        walltime: float | None = None,
        max_bins: int | None = None,
    ) -> None:
        """Logs the finite values' histogram, with exact counts of NaN, +Inf and -Inf.

        The recorder chooses the bins, so `bins` and `max_bins` have no effect.
        """
        with self._guard(tag):
            if isinstance(values, MaskedArray):
                values = values.compressed()
            array = _values.to_array(values)
            self._send(self._point("_histogram", tag, global_step), walltime, array)

    def add_text(
        self,
        tag: str,
        text_string: object,
        global_step: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs text, which TensorBoard shows as Markdown."""
        with self._guard(tag):
            text = _clean(_values.to_text(text_string))
            self._send({**self._point("_text", tag, global_step), "_value": text}, walltime)

    def add_image(
        self,
        tag: str,
        img_tensor: object,
        global_step: object = None,
        walltime: float | None = None,
        dataformats: str = "CHW",
    ) -> None:
        """Logs an image of 1 to 4 channels: integers from 0 to 255, or floats from 0 to 1."""
        with self._guard(tag):
            image = _values.to_image(img_tensor, dataformats)
            self._send(self._point("_image", tag, global_step), walltime, image)

    def add_images(
        self,
        tag: str,
        img_tensor: object,
        global_step: object = None,
        walltime: float | None = None,
        dataformats: str = "NCHW",
    ) -> None:
        """Logs a batch of images side by side, as one."""
        self.add_image(tag, img_tensor, global_step, walltime, dataformats)

    def add_hparams(
        self,
        hparam_dict: Mapping[str, object],
        metric_dict: Mapping[str, object] | None = None,
        hparam_domain_discrete: object = None,
        run_name: str | None = None,
        global_step: object = None,
    ) -> None:
        """Logs hyperparameters, and metrics as scalars: in this run, or in `run_name` below it.

        What is no number or boolean is logged as text. `hparam_domain_discrete` has no effect.
        """
        with self._guard("hparams"):
            if run_name:
                folder = os.path.join(self._output.logdir, run_name)
                with Writer(folder, binary=self._output.binary) as run:
                    run.add_hparams(hparam_dict, metric_dict, global_step=global_step)
                return

            hparams = {}
            for name, value in hparam_dict.items():
                with self._guard(name):
                    plain = _values.to_hparam(value)
                    hparams[_clean(str(name))] = _clean(plain) if isinstance(plain, str) else plain
            self._send({"_hparams": hparams}, None)
            for name, value in (metric_dict or {}).items():
                self.add_scalar(name, value, global_step)

    # A script written for SummaryWriter must not die at one of these, hours into a run.
    add_audio = _unsupported("add_audio")
    add_custom_scalars = _unsupported("add_custom_scalars")
    add_embedding = _unsupported("add_embedding")
    add_figure = _unsupported("add_figure")
    add_graph = _unsupported("add_graph")
    add_mesh = _unsupported("add_mesh")
    add_pr_curve = _unsupported("add_pr_curve")
    add_video = _unsupported("add_video")

    def get_logdir(self) -> str:
        return self.log_dir

    def flush(self) -> None:
        """Waits until everything logged so far is in the file. It gets there soon in any case."""
        self._output.flush()

    def close(self) -> None:
        """Writes what is left and ends the recorder. This also happens at exit."""
        self._output.close()

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _point(self, kind: str, tag: object, global_step: object) -> dict[str, Any]:
        name = _clean(_values.to_text(tag))
        if not name:
            raise Unloggable("a tag cannot be empty")

        default = self._next_steps.get((kind, name), 0)
        step = _values.to_step(default if global_step is None else global_step)
        self._next_steps[kind, name] = step + 1
        return {"step": step, kind: name}

    def _send(
        self, line: dict[str, Any], walltime: float | None, array: _values.Array | None = None
    ) -> None:
        # The line may wait in the backlog, so the recorder's own clock would be late.
        line["_time"] = time.time() if walltime is None else float(walltime)
        if not math.isfinite(line["_time"]):
            raise Unloggable(f"its walltime is {walltime}")

        payload: tuple[bytes, ...] = ()
        if array is not None:
            payload = _values.to_npy(array)
            line["_npy"] = sum(map(len, payload))
        self._output.recorder().send(json.dumps(line).encode() + b"\n", *payload)


def _clean(text: str) -> str:
    """Spells out lone surrogates, as in an undecodable file name: UTF-8 cannot hold them."""
    return text.encode(errors="backslashreplace").decode()

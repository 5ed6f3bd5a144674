"""Writer: the calls of PyTorch's and tensorboardX's writers, as lines for `tailboard record`."""

from __future__ import annotations

import array
import contextlib
import json
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from numpy.ma import MaskedArray

from . import _images, _summaries, _values
from ._file_writer import FileWriter
from ._folders import choose_folder
from ._guard import Unloggable, warn
from ._output import Output, encode
from ._program import find_binary
from ._recorder import Recorder
from ._values import Array

_MAX_SUMMARY_MEGABYTES = 64  # the recorder's limit
_MAX_FLOAT32 = 3.4e38  # a described scalar is one, so a larger value goes without its words

_Self = TypeVar("_Self", bound="Writer")


def _unsupported(method: str, things: str) -> Callable[..., None]:
    def skip(self: Writer, *args: object, **kwargs: object) -> None:
        self._guard.warn_once(method, f"{method} logs nothing: tailboard shows no {things}")

    skip.__name__ = method
    skip.__doc__ = f"Warns once, and logs nothing: tailboard shows no {things}."
    return skip


class Writer:
    """Writes a new event file in `logdir`, which TensorBoard and tailboard both read.

    Construction raises FileNotFoundError if there is no tailboard program, and OSError if it cannot
    write there. After that, whatever cannot be logged gets one LoggingWarning with its name.

    Values may come from NumPy, PyTorch, TensorFlow or Keras. Without a `global_step`, a point
    follows its tag's last one. `purge_step` marks a resume: what earlier writers logged from that
    step on is superseded. With no `logdir`, the folder is runs/DATE_HOST followed by `comment`.
    Points reach the file at once, so `max_queue` and `flush_secs` have no effect.
    """

    def __init__(
        self,
        logdir: str | os.PathLike[str] | None = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        filename_suffix: str = "",
        write_to_disk: bool = True,
        log_dir: str | os.PathLike[str] | None = None,
        comet_config: Mapping[str, object] | None = None,
        *,
        binary: str | os.PathLike[str] | None = None,
        **unknown: object,
    ) -> None:
        folder = log_dir if logdir is None else logdir
        self.log_dir = self.logdir = self._choose_folder(folder, comment)
        self.purge_step = purge_step
        self.max_queue = max_queue
        self.flush_secs = flush_secs
        self.filename_suffix = filename_suffix
        if "/" in (filename_suffix or ""):
            raise ValueError(f"filename_suffix={filename_suffix!r} cannot end a file's name")
        if comet_config and not comet_config.get("disabled"):
            warn("comet_config has no effect: nothing is sent to Comet")
        for name in unknown:
            warn(f"{name}= has no effect: {type(self).__name__} has no such argument")

        # People's subclasses have names such as `_step` of their own, so most of ours are mangled.
        self.__writes = write_to_disk
        self._next_steps: dict[tuple[str, str], int] = {}
        self.__given: dict[str, Any] = {}  # by use_metadata
        self.__trial: dict[str, object] = {}  # the hyperparameters that last came with metrics
        self.__exportable: dict[str, array.array[float]] = {}  # times, steps and values in turn

        program = find_binary(binary) if write_to_disk else ""
        self._output = Output(program, os.path.abspath(self.log_dir), filename_suffix)
        self._guard = self._output.guard
        try:
            start = None if purge_step is None else _values.to_step(purge_step)
        except Unloggable as error:
            raise OSError(f"cannot record from purge_step={purge_step!r}: {error}") from None
        if write_to_disk:
            self._output.open_for(self, start)

    def add_scalar(
        self,
        tag: str,
        scalar_value: object,
        global_step: object = None,
        walltime: float | None = None,
        new_style: bool = False,
        double_precision: bool = False,
        *,
        display_name: str = "",
        summary_description: str = "",
    ) -> None:
        """Logs one number. `new_style` and `double_precision` have no effect.

        Only TensorBoard shows `display_name` and `summary_description`.
        """
        with self._guard(tag):
            value = float(_values.to_number(scalar_value))
            if (display_name or summary_description) and not abs(value) > _MAX_FLOAT32:
                described = _summaries.described_scalar(value, display_name, summary_description)
                self._send_value("_scalar", tag, described, global_step, walltime)
            else:
                self._send({**self._point("_scalar", tag, global_step), "_value": value}, walltime)
            self._hasten_nonfinite(value)

    def add_scalars(
        self,
        main_tag: str,
        tag_scalar_dict: Mapping[str, object],
        global_step: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs each number: a Writer as `main_tag/key`, a SummaryWriter in a run `main_tag_key`."""
        with self._guard(main_tag):
            moment = self.__time(walltime)
            for key, number in tag_scalar_dict.items():
                name = f"{main_tag}/{key}"
                with self._guard(name):
                    value = float(_values.to_number(number))
                    tag, subfolder = self._place_of_scalar(main_tag, key)
                    step = self.__step(global_step, self._step_when_none_is_given("_scalar", tag))
                    if subfolder:
                        self.__add_scalar_below(subfolder, tag, value, step, moment)
                    else:
                        self.add_scalar(tag, value, step, moment)

                    kept = self.__exportable.setdefault(name, array.array("d"))
                    kept.extend((moment, step, value))

    def __add_scalar_below(
        self, subfolder: str, tag: str, value: float, step: int, moment: float
    ) -> None:
        folder = _values.to_text(subfolder)
        self._output.subfolders.add(folder)
        self._send(
            {**self._point("_scalar", tag, step), "_value": value, "_folder": folder}, moment
        )
        self._hasten_nonfinite(value)

    def export_scalars_to_json(self, path: str | os.PathLike[str]) -> None:
        """Saves what `add_scalars` logged since the last export, as tensorboardX does.

        Each key is `logdir/main_tag/key`, with a list of `[time, step, value]`.
        """
        with self._guard(path):
            points = {
                f"{self.log_dir}/{name}": list(zip(kept[::3], map(int, kept[1::3]), kept[2::3]))
                for name, kept in self.__exportable.items()
            }
            with open(path, "w") as file:
                json.dump(points, file)
            self.__exportable.clear()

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

        The recorder chooses the bins. Only a SummaryWriter heeds `bins` and `max_bins`.
        """
        with self._guard(tag):
            if isinstance(values, MaskedArray):
                values = values.compressed()
            numbers = _values.to_array(values)
            binned = self._bin_histogram(numbers, bins, max_bins)
            if binned:
                self._send_value("_histogram", tag, binned, global_step, walltime)
            else:
                self._send_array("_histogram", tag, numbers, global_step, walltime)

    def add_histogram_raw(
        self,
        tag: str,
        min: object,
        max: object,
        num: object,
        sum: object,
        sum_squares: object,
        bucket_limits: object,
        bucket_counts: object,
        global_step: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs a histogram that is already binned. A bucket's limit is its right edge."""
        with self._guard(tag):
            figures = [min, max, num, sum, sum_squares]
            value = _summaries.raw_histogram(figures, bucket_limits, bucket_counts)
            self._send_value("_histogram", tag, value, global_step, walltime)

    def add_tensor(
        self, tag: str, tensor: object, global_step: object = None, walltime: float | None = None
    ) -> None:
        """Logs every number of an array, with its shape."""
        with self._guard(tag):
            self._send_value("tensor", tag, _summaries.tensor(tensor), global_step, walltime)

    def add_text(
        self,
        tag: str,
        text_string: object,
        global_step: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs text, which TensorBoard shows as Markdown."""
        with self._guard(tag):
            text = _values.to_text(text_string)
            self._send({**self._point("_text", tag, global_step), "_value": text}, walltime)

    def add_image(
        self,
        tag: str,
        img_tensor: object,
        global_step: object = None,
        walltime: float | None = None,
        dataformats: str = "CHW",
    ) -> None:
        """Logs an image of 1 to 4 channels: floats from 0 to 1, or bytes from 0 to 255.

        A Writer takes other integers as it does bytes, and a SummaryWriter as it does floats.
        """
        with self._guard(tag):
            image = self._arrange_batch(_images.to_batch(img_tensor, dataformats))
            self._send_array("_image", tag, image, global_step, walltime)

    def add_images(
        self,
        tag: str,
        img_tensor: object,
        global_step: object = None,
        walltime: float | None = None,
        dataformats: str = "NCHW",
    ) -> None:
        """Logs a batch as one image: a Writer in one row, a SummaryWriter in rows of 8."""
        self.add_image(tag, img_tensor, global_step, walltime, dataformats)

    def add_image_with_boxes(
        self,
        tag: str,
        img_tensor: object,
        box_tensor: object,
        global_step: object = None,
        walltime: float | None = None,
        rescale: float | str = 1,
        dataformats: Any = "CHW",
        labels: str | Sequence[object] | None = None,
    ) -> None:
        """Logs an image with red boxes, each given as left, top, right and bottom in pixels.

        tensorboardX's order works too: `dataformats` and `labels` right after `walltime`.
        """
        with self._guard(tag):
            if isinstance(rescale, str):
                has_labels = labels is None and not _is_default_format(dataformats)
                rescale, dataformats, labels = 1, rescale, dataformats if has_labels else labels

            image = self._arrange_batch(_images.to_batch(img_tensor, dataformats))
            boxes = _images.to_boxes(box_tensor)
            image = _images.to_colour_bytes(image, white=1 if image.dtype.kind == "f" else 255)
            image = _images.draw_boxes(image, boxes)
            if labels is not None:
                with self._guard(f"the text on {tag}"):
                    image = _images.draw_labels(image, boxes, labels)
            self._send_array("_image", tag, _images.rescale(image, rescale), global_step, walltime)

    def add_figure(
        self,
        tag: str,
        figure: object,
        global_step: object = None,
        close: bool = True,
        walltime: float | None = None,
    ) -> None:
        """Logs a figure of Matplotlib's, or a list of them, as an image."""
        with self._guard(tag):
            batch = _images.render_figures(figure, close)
            self._send_array("_image", tag, self._arrange_batch(batch), global_step, walltime)

    def add_audio(
        self,
        tag: str,
        snd_tensor: object,
        global_step: object = None,
        sample_rate: int = 44100,
        walltime: float | None = None,
    ) -> None:
        """Logs samples from -1 to 1, or of int16. Of two axes, the shorter is the channels."""
        with self._guard(tag):
            value = _summaries.audio(snd_tensor, sample_rate)
            self._send_value("audio", tag, value, global_step, walltime)

    def add_pr_curve(
        self,
        tag: str,
        labels: object,
        predictions: object,
        global_step: object = None,
        num_thresholds: int = 127,
        weights: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs the precision-recall curve of labels of 0 or 1, and predictions from 0 to 1."""
        with self._guard(tag):
            value = _summaries.pr_curve(labels, predictions, num_thresholds, weights)
            self._send_value("pr_curve", tag, value, global_step, walltime)

    def add_pr_curve_raw(
        self,
        tag: str,
        true_positive_counts: object,
        false_positive_counts: object,
        true_negative_counts: object,
        false_negative_counts: object,
        precision: object,
        recall: object,
        global_step: object = None,
        num_thresholds: int = 127,
        weights: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs a curve from six lists. `num_thresholds` and `weights` have no effect."""
        with self._guard(tag):
            positives = true_positive_counts, false_positive_counts
            negatives = true_negative_counts, false_negative_counts
            value = _summaries.raw_pr_curve([*positives, *negatives, precision, recall])
            self._send_value("pr_curve", tag, value, global_step, walltime)

    def add_custom_scalars(self, layout: Mapping[str, Mapping[str, Sequence[Any]]]) -> None:
        """Says which scalars share a chart: {category: {title: ["Multiline" or "Margin", tags]}}"""
        with self._guard("add_custom_scalars"):
            self._send_value("layout", _summaries.LAYOUT_TAG, _summaries.layout(layout), None, None)

    def add_custom_scalars_multilinechart(
        self, tags: Sequence[str], category: str = "default", title: str = "untitled"
    ) -> None:
        """Logs a layout of one chart, with a line for each tag."""
        with self._guard("add_custom_scalars"):
            self.add_custom_scalars({category: {title: ["Multiline", tags]}})

    def add_custom_scalars_marginchart(
        self, tags: Sequence[str], category: str = "default", title: str = "untitled"
    ) -> None:
        """Logs a layout of one chart, from the tags of a value and its lower and upper bounds."""
        with self._guard("add_custom_scalars"):
            self.add_custom_scalars({category: {title: ["Margin", tags]}})

    def add_hparams(
        self,
        hparam_dict: Mapping[str, object],
        metric_dict: Mapping[str, object] | None = None,
        hparam_domain_discrete: object = None,
        run_name: str | None = None,
        global_step: object = None,
        *,
        name: str | None = None,
    ) -> None:
        """Logs hyperparameters, and metrics as scalars: in this run, or in `run_name` below it.

        What is no number or boolean is logged as text. `hparam_domain_discrete` has no effect.
        `name` is tensorboardX's word for `run_name`.
        """
        with self._guard("hparams"):
            is_number = hasattr(run_name, "__int__") and not isinstance(run_name, str)
            if is_number and global_step is None:  # tensorboardX's order
                run_name, global_step = None, run_name
                name = hparam_domain_discrete if isinstance(hparam_domain_discrete, str) else name

            hparams = {}
            for key, value in hparam_dict.items():
                with self._guard(key):
                    hparams[_values.to_text(key)] = _values.to_hparam(value)

            subfolder = name or "" if run_name in (None, "") else str(run_name)
            folder = os.path.join(self._output.logdir, subfolder)
            if os.path.normpath(folder) != self._output.logdir:
                self.__add_trial(folder, hparams, metric_dict or {}, global_step)
                return

            self._send({"_hparams": hparams}, None)
            for key, value in (metric_dict or {}).items():
                self.add_scalar(key, value, global_step)
            if metric_dict:
                self.__note_trial(hparams)

    def __add_trial(
        self,
        folder: str,
        hparams: Mapping[str, object],
        metrics: Mapping[str, object],
        global_step: object,
    ) -> None:
        if not self.__writes:
            return

        step = self.__step(global_step, 0)
        os.makedirs(folder, exist_ok=True)
        with self._output.visit(folder) as recorder:
            self._send({"step": step, "_hparams": hparams}, None, to=recorder)
            for key, number in metrics.items():
                with self._guard(key):
                    value = float(_values.to_number(number))
                    line = {"step": step, "_scalar": _to_tag(key), "_value": value}
                    self._send(line, None, to=recorder)

    def __note_trial(self, hparams: Mapping[str, object]) -> None:
        if any(repr(self.__trial.get(key, each)) != repr(each) for key, each in hparams.items()):
            self._guard.warn_once(
                "add_hparams",
                "add_hparams has replaced the hyperparameters of an earlier trial, as a run has "
                "one set. To keep each trial, give it a run_name=",
            )
        self.__trial.update(hparams)

    add_embedding = _unsupported("add_embedding", "embeddings")
    add_graph = _unsupported("add_graph", "graphs")
    add_mesh = _unsupported("add_mesh", "meshes")
    add_onnx_graph = _unsupported("add_onnx_graph", "graphs")
    add_openvino_graph = _unsupported("add_openvino_graph", "graphs")
    add_video = _unsupported("add_video", "videos")

    @contextlib.contextmanager
    def use_metadata(
        self: _Self, *, global_step: object = None, walltime: float | None = None
    ) -> Iterator[_Self]:
        """Within a `with`, gives a step or a time to the calls that have none."""
        outer = self.__given
        given = {"step": global_step, "time": walltime}
        self.__given = {**outer, **{key: each for key, each in given.items() if each is not None}}
        try:
            yield self
        finally:
            self.__given = outer

    @property
    def file_writer(self) -> FileWriter:
        return FileWriter(self)

    @property
    def all_writers(self) -> dict[str, FileWriter]:
        return {self.log_dir: self.file_writer}

    def _get_file_writer(self) -> FileWriter:
        """Private in PyTorch too, but Lightning and many scripts call it."""
        return self.file_writer

    def get_logdir(self) -> str:
        return self.log_dir

    def flush(self) -> None:
        """Waits until everything logged so far is in the file. It gets there soon in any case."""
        self._output.flush()

    def close(self) -> None:
        """Writes what is left and ends the recorder, as at exit. Logging more opens a new file."""
        self._output.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._guard = self._output.guard
        self._output.close_with(self)

    # SummaryWriter makes these five choices differently.

    def _choose_folder(self, given: str | os.PathLike[str] | None, comment: str) -> str:
        return choose_folder(given, comment)

    def _place_of_scalar(self, main_tag: str, key: object) -> tuple[str, str | None]:
        """The tag and the subfolder of one number of `add_scalars`."""
        return f"{main_tag}/{key}", None

    def _step_when_none_is_given(self, kind: str, tag: str) -> int:
        return self._next_steps.get((kind, tag), 0)

    def _bin_histogram(self, values: Array, bins: object, max_bins: int | None) -> bytes | None:
        """A histogram, or None to leave the binning to the recorder."""
        return None

    def _arrange_batch(self, batch: Array) -> Array:
        return _images.to_grid(batch, len(batch))

    def __step(self, global_step: object, default: int) -> int:
        return _values.to_step(
            self.__given.get("step", default) if global_step is None else global_step
        )

    def __time(self, walltime: float | None) -> float:
        # A line may wait in the backlog, so the recorder's own clock would be late.
        moment = float(self.__given.get("time", time.time()) if walltime is None else walltime)
        if not math.isfinite(moment):
            raise Unloggable(f"its walltime is {moment}")
        return moment

    def _point(self, kind: str, tag: object, global_step: object) -> dict[str, Any]:
        name = _to_tag(tag)
        step = self.__step(global_step, self._step_when_none_is_given(kind, name))
        self._next_steps[kind, name] = step + 1
        return {"step": step, kind: name}

    def _send_array(
        self, kind: str, tag: object, values: Array, global_step: object, walltime: float | None
    ) -> None:
        payload = _values.to_npy(values)
        line = {**self._point(kind, tag, global_step), "_npy": sum(map(len, payload))}
        self._send(line, walltime, *payload)

    def _send_value(
        self, kind: str, tag: object, value: bytes, global_step: object, walltime: float | None
    ) -> None:
        point = self._point(kind, tag, global_step)
        self._send_packed(_summaries.with_tag(point[kind], value), point["step"], walltime)

    def _send_packed(self, summary: bytes, global_step: object, walltime: float | None) -> None:
        if len(summary) > _MAX_SUMMARY_MEGABYTES << 20:
            raise Unloggable(f"it is over {_MAX_SUMMARY_MEGABYTES} MB")

        # A recorder that knows no `_summary` reads the bytes as lines, which must end.
        line = {"step": _values.to_step(global_step), "_summary": len(summary)}
        self._send(line, walltime, summary, b"\n")

    def _send(
        self,
        line: dict[str, Any],
        walltime: float | None,
        *payload: bytes,
        to: Recorder | None = None,
    ) -> None:
        line["_time"] = self.__time(walltime)
        if self.__writes:
            (to or self._output).send(encode(line), *payload)

    def _hasten_nonfinite(self, value: float) -> None:
        """A NaN is often the last thing logged before a kill, so it does not wait behind arrays."""
        if self.__writes and not math.isfinite(value):
            with contextlib.suppress(Unloggable):  # it stays queued
                self._output.recorder().drain()


def _to_tag(tag: object) -> str:
    name = _values.to_text(tag)
    if not name:
        raise Unloggable("a tag cannot be empty")
    return name


def _is_default_format(value: object) -> bool:
    return isinstance(value, str) and value == "CHW"

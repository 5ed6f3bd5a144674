"""A Keras 3 callback that logs metrics, weights and gradients."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

import keras
import numpy as np

from . import _gradient_tap, _unit_tap
from ._figures import Snapshot, gradient_norms, sum_of_squares
from ._folders import choose_folder
from ._guard import Guard, Unloggable, warn
from ._program import find_binary
from ._values import Array, to_array, to_number
from ._writer import Writer

__all__ = ["Callback"]

_STOCK_OPTIONS = (
    "write_graph",
    "write_steps_per_second",
    "profile_batch",
    "embeddings_freq",
    "embeddings_metadata",
)
_MAX_IMAGE_SIDE = 1024
_LASTING_EPOCHS = 3  # the non-finite points that make a series an error while its run is active


class Callback(keras.callbacks.Callback):  # type: ignore[misc]
    """Logs into `log_dir/train` and `log_dir/validation`, with the stock callback's tags.

    Histograms are logged every `histogram_freq` epochs, or never if that is 0, and also when the
    loss turns non-finite or recovers. Gradients are those of the epoch's last batch, or of its
    first non-finite one. `update_freq` is "epoch", "batch", or the batches between two points of
    the `batch_` metrics. It never starts the profiler. `evaluate` logs into `validation`.

    With the histograms goes each layer's `update_ratio/…` over the epoch, and with the gradients
    its `grad_norm/…` and `dead_units/…`.

    `write_grads` is on by default, except under XLA. There, copying the gradients changes which
    operations are fused and so their rounding, and takes an explicit True.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str] = "logs",
        histogram_freq: int = 1,
        *,
        write_grads: bool | None = None,
        write_images: bool = False,
        update_freq: Literal["epoch", "batch"] | int = "epoch",
        binary: str | os.PathLike[str] | None = None,
        **stock_options: object,
    ) -> None:
        super().__init__()
        for name, value in stock_options.items():
            if name not in _STOCK_OPTIONS:
                raise TypeError(f"Callback got an unexpected keyword argument {name!r}")
            if value:
                warn(f"{name} has no effect")

        batches = {"epoch": 0, "batch": 1}.get(str(update_freq), update_freq)
        if not isinstance(batches, int) or batches < 0:
            raise ValueError(f'update_freq must be "epoch", "batch" or a count: {update_freq!r}')

        self.log_dir = os.path.abspath(choose_folder(log_dir, ""))
        self.histogram_freq = int(histogram_freq)
        self.write_grads = write_grads
        self.write_images = write_images
        self.async_safe = not batches  # Keras then need not wait for each batch's metrics

        self._batches_per_point = batches
        self._binary = find_binary(binary)
        self._guard = Guard()
        self._tap: _gradient_tap.Tap | None = None
        self._unit_tap: _unit_tap.UnitTap | None = None
        self._snapshot: Snapshot | None = None
        self._is_fitting = False
        self._bad_epochs = 0
        self._batch_count = 0
        self._batches_before_epoch = 0
        self._writers: dict[str, Writer] = {}

        # Writers open with the fit, so that tuners can copy a callback, but mistakes show now.
        os.makedirs(self.log_dir, exist_ok=True)
        if not os.access(self.log_dir, os.W_OK):
            raise PermissionError(f"cannot write in {self.log_dir!r}")

    def set_params(self, params: object) -> None:
        super().set_params(params)
        self._is_fitting = False  # Keras does not tell of a fit that raised

    def on_train_begin(self, logs: object = None) -> None:
        self._is_fitting = True
        self._bad_epochs = 0
        self._tap = self._unit_tap = None
        with self._guard("batch steps"):
            self._batch_count = int(to_number(self.model.optimizer.iterations))
        if self.histogram_freq and (self.write_grads or self.write_grads is None):
            with self._guard("gradients"):
                is_xla = keras.backend.backend() == "tensorflow" and self.model.jit_compile
                if is_xla and not self.write_grads:
                    raise Unloggable(
                        "under jit_compile, copying them can change the last bit of results. "
                        "Pass write_grads=True to accept that, or False to do without"
                    )
                self._tap = _gradient_tap.attach(self.model, self._guard)
        if self._tap:
            with self._guard("dead_units"):
                self._unit_tap = _unit_tap.attach(self.model, self._guard)

    def on_epoch_begin(self, epoch: int, logs: object = None) -> None:
        self._batches_before_epoch = self._batch_count
        self._set_tap_open(True)
        self._measure_layers(bool(self.histogram_freq) and epoch % self.histogram_freq == 0)

    def on_train_batch_end(self, batch: int, logs: Mapping[str, object] | None = None) -> None:
        if not self._batches_per_point:
            return

        # With steps_per_execution, one call stands for several batches.
        before, self._batch_count = self._batch_count, self._batches_before_epoch + batch + 1
        if self._batch_count // self._batches_per_point > before // self._batches_per_point:
            for name, value in (logs or {}).items():
                self._log_metric("train", f"batch_{name}", value, self._batch_count)

    def on_epoch_end(self, epoch: int, logs: Mapping[str, object] | None = None) -> None:
        metrics = dict(logs or {})
        with self._guard("histograms"):
            if self._are_histograms_due(epoch, metrics.get("loss")):
                self._log_tensors(epoch)
                self._log_figures(epoch)

        with self._guard("epoch_learning_rate"):
            for name, rate in _learning_rates(self.model.optimizer):
                metrics.setdefault(name, rate)
        for name, value in metrics.items():
            run = "validation" if name.startswith("val_") else "train"
            self._log_metric(run, f"epoch_{name.removeprefix('val_')}", value, epoch)

    def on_train_end(self, logs: object = None) -> None:
        self._set_tap_open(False)
        self._measure_layers(False)
        self._is_fitting = False
        self._close_writers()

    def on_test_end(self, logs: Mapping[str, object] | None = None) -> None:
        if self._is_fitting:  # the epoch's end logs its validation
            return

        with self._guard("evaluation"):
            step = to_number(getattr(getattr(self.model, "optimizer", None), "iterations", 0))
            for name, value in (logs or {}).items():
                self._log_metric("validation", f"evaluation_{name}_vs_iterations", value, int(step))
        self._close_writers()

    def _close_writers(self) -> None:
        while self._writers:
            self._writers.popitem()[1].close()

    def _writer(self, run: str) -> Writer:
        if run not in self._writers:
            self._writers[run] = Writer(os.path.join(self.log_dir, run), binary=self._binary)
        return self._writers[run]

    def _set_tap_open(self, is_open: bool) -> None:
        if self._tap:
            with self._guard("gradients"):
                self._tap.set_open(is_open)

    def _measure_layers(self, is_due: bool) -> None:
        self._snapshot = None
        if is_due:
            with self._guard("update_ratio"):
                self._snapshot = Snapshot(_learnt_weights(self.model.weights))
        if self._unit_tap:
            with self._guard("dead_units"):
                self._unit_tap.set_open(is_due)

    def _log_metric(self, run: str, tag: str, value: object, step: int) -> None:
        with self._guard(tag):
            array = to_array(value)
            if array.size == 1:
                self._writer(run).add_scalar(tag, array, step)
            else:  # one value for each class, say
                self._writer(run).add_histogram(tag, array, step)

    def _are_histograms_due(self, epoch: int, loss: object) -> bool:
        if not self.histogram_freq:
            return False

        was_bad = self._bad_epochs > 0
        is_bad = loss is not None and not math.isfinite(to_number(loss))
        self._bad_epochs = self._bad_epochs + 1 if is_bad else 0
        is_news = self._bad_epochs <= _LASTING_EPOCHS if is_bad else was_bad
        return is_news or epoch % self.histogram_freq == 0

    def _log_tensors(self, epoch: int) -> None:
        """In the order of cause and effect: gradients from the last layer back, then weights."""
        writer = self._writer("train")
        weights = _name_weights(self.model.weights)

        with self._guard("gradients"):
            if self._tap and not self._tap.is_filled():
                raise Unloggable("none reached the model's optimizer during the epoch")
            for name, weight in reversed(weights):
                gradient = self._tap.gradient(weight) if self._tap else None
                if gradient is not None:
                    writer.add_histogram(f"{name}/gradient", gradient, epoch)

        for name, weight in weights:
            writer.add_histogram(f"{name}/histogram", weight, epoch)
            if self.write_images:
                with self._guard(f"{name}/image"):
                    image = _draw(to_array(weight))
                    writer.add_image(f"{name}/image", image, epoch, dataformats="HWC")

    def _log_figures(self, epoch: int) -> None:
        figures: list[tuple[str, float]] = []
        weights = _with_layers(self.model.weights)
        with self._guard("grad_norm"):
            if self._tap and self._tap.is_filled():
                gradients = ((layer, self._tap.gradient(weight)) for layer, weight in weights)
                squares = ((layer, sum_of_squares(g)) for layer, g in gradients if g is not None)
                figures += gradient_norms(squares)

        with self._guard("update_ratio"):
            figures += self._snapshot.update_ratios() if self._snapshot else []

        with self._guard("dead_units"):
            names = {id(weight): layer for layer, weight in weights}
            uses: Counter[str] = Counter()
            for layer, share in self._unit_tap.shares() if self._unit_tap else []:
                name = names[id(layer.weights[0])] if layer.weights else layer.path or layer.name
                figures.append((f"dead_units/{_number(name, uses, name)}", share))

        for tag, value in figures:
            self._writer("train").add_scalar(tag, value, epoch)


def _learning_rates(optimizer: Any) -> list[tuple[str, Any]]:
    """A MultiOptimizer has none of its own, and one for each optimizer in it."""
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    if not hasattr(optimizer, "optimizers"):
        return [("learning_rate", optimizer.learning_rate)]

    uses: Counter[str] = Counter()
    return [
        (f"learning_rate_{_number(each.name, uses, each.name)}", each.learning_rate)
        for each in optimizer.optimizers
    ]


def _name_weights(weights: list[Any]) -> list[tuple[str, Any]]:
    """Paths can repeat, in layers that were built outside the model."""
    uses: Counter[str] = Counter()
    named = []
    for weight in weights:
        path = weight.path.replace(":", "_")
        uses[path] += 1
        named.append((path if uses[path] == 1 else f"{path}_{uses[path]}", weight))
    return named


def _with_layers(weights: list[Any]) -> list[tuple[str, Any]]:
    """Each weight with the name of its layer."""
    uses: Counter[str] = Counter()
    named = []
    for weight in weights:
        path = weight.path.replace(":", "_")
        named.append((_number(path.rpartition("/")[0] or path, uses, path), weight))
    return named


def _number(name: str, uses: Counter[str], key: str) -> str:
    """The name at the key's first use, and then NAME:2 and so on."""
    uses[key] += 1
    return name if uses[key] == 1 else f"{name}:{uses[key]}"


def _learnt_weights(weights: list[Any]) -> list[tuple[str, Any]]:
    """Leaves out the running statistics of a layer that trains, but keeps a frozen layer."""
    named = [each for each in _with_layers(weights) if "float" in each[1].dtype]
    trained = {layer for layer, weight in named if weight.trainable}
    return [(layer, weight) for layer, weight in named if weight.trainable or layer not in trained]


def _draw(weight: Array) -> Array:
    """A row for each output unit, from black at the least to white. Non-finite values are red."""
    matrix = weight.reshape(-1, weight.shape[-1]).T if weight.ndim > 1 else weight.reshape(1, -1)
    row_stride, column_stride = (math.ceil(side / _MAX_IMAGE_SIDE) for side in matrix.shape)
    matrix = matrix[::row_stride, ::column_stride].astype(np.float64)

    is_finite = np.isfinite(matrix)
    image = np.empty((*matrix.shape, 3), np.uint8)
    image[~is_finite] = (255, 0, 0)
    if is_finite.any():
        finite = matrix[is_finite]
        shades = (finite - finite.min()) / (np.ptp(finite) or 1)
        image[is_finite] = np.rint(255 * shades)[:, np.newaxis]
    return image

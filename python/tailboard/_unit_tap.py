"""Counts the dead units of a Keras model's activation layers, in the training's own batches.

The tap stands in for the model's `train_step`, and only while that runs for each layer's `call`.
So evaluation, prediction and an exported model have nothing of it.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import keras
from keras import layers, ops

from . import _gradient_tap
from ._guard import Guard
from ._values import to_array

_ACTIVATION_LAYERS = (layers.ELU, layers.LeakyReLU, layers.PReLU, layers.ReLU)
_WITHOUT_UNITS = (
    keras.activations.linear,
    keras.activations.log_softmax,
    keras.activations.softmax,
)
_NEVER_DEAD = (  # no range of input gives 0
    keras.activations.sigmoid,
    keras.activations.softplus,
    keras.activations.softsign,
    keras.activations.tanh,
)


class UnitTap:
    """It stays on its model, shut between fits, so that later ones need no new trace.

    Its state is in variables, as the step may be a traced graph. For each layer it keeps the last
    of the largest outputs: in an epoch's short last batch, many units are zero by chance.
    """

    def __init__(self, model: Any, guard: Guard) -> None:
        self._model = model
        self._train_step = model.train_step
        self._guard = guard
        self._is_open = keras.Variable(False, dtype="bool", trainable=False, name="is_open")
        self._counts: dict[Any, Any] = {}  # by layer: its output's size, and its dead share
        self._are_channels_first = False
        self._graph: Any = None  # the one that the step is being traced into

    def __call__(self, *arguments: Any) -> Any:
        with contextlib.ExitStack() as stack:
            with self._guard("dead_units"):
                self._graph = _current_graph()
                if self._is_allowed() and (self._graph is not None or self._is_open.value):
                    for layer in _find_leaves(self._model):
                        stack.enter_context(self._listen(layer))
            return self._train_step(*arguments)

    def set_open(self, is_open: bool) -> None:
        """Starts or stops counting, and forgets the counts that it has."""
        self._is_open.assign(is_open)
        for count in self._counts.values():
            count.assign([0.0, 0.0])

    def shares(self) -> Iterator[tuple[Any, float]]:
        """Each layer with its share of dead units, in the order that they ran."""
        for layer, count in self._counts.items():
            size, share = to_array(count)
            if size:
                yield layer, float(share)

    def _is_allowed(self) -> bool:
        """The model may since have been compiled anew, for XLA say, and with another optimizer."""
        is_torch_compiled = keras.backend.backend() == "torch" and self._model.jit_compile
        return _gradient_tap.is_attached(self._model) and not is_torch_compiled

    @contextlib.contextmanager
    def _listen(self, layer: Any) -> Iterator[None]:
        call = layer.call

        @functools.wraps(call)
        def listening_call(*args: Any, **kwargs: Any) -> Any:
            output = call(*args, **kwargs)
            with self._guard("dead_units"):
                self._after_layer(layer, output)
            return output

        vars(layer)["call"] = listening_call
        try:
            yield
        finally:
            del vars(layer)["call"]

    def _after_layer(self, layer: Any, output: Any) -> None:
        if hasattr(layer, "kernel_initializer"):
            self._are_channels_first = getattr(layer, "data_format", "") == "channels_first"

        activation = getattr(layer, "activation", keras.activations.linear)
        is_activation = isinstance(layer, _ACTIVATION_LAYERS) or activation not in _WITHOUT_UNITS
        if not is_activation or activation in _NEVER_DEAD:
            return
        if not ops.is_tensor(output) or len(output.shape) < 2:
            return
        # An inner graph may be used again outside training, and a stateless call only finds shapes.
        if _current_graph() is not self._graph or _is_stateless():
            return

        output = ops.stop_gradient(output)
        unit_axis = 1 if self._are_channels_first else len(output.shape) - 1
        if self._graph is None:
            self._count(self._variable(layer), output, unit_axis)
            return

        import tensorflow as tf

        with tf.init_scope():
            count = self._variable(layer)
        tf.cond(self._is_open.value, lambda: self._count(count, output, unit_axis), lambda: None)

    def _variable(self, layer: Any) -> Any:
        if layer not in self._counts:
            self._counts[layer] = keras.Variable(
                [0.0, 0.0], dtype="float32", trainable=False, autocast=False, name="dead_units"
            )
        return self._counts[layer]

    @staticmethod
    def _count(count: Any, output: Any, unit_axis: int) -> None:
        others = [axis for axis in range(len(output.shape)) if axis != unit_axis]
        peaks = ops.max(ops.abs(output), others)
        share = ops.mean(ops.cast(ops.equal(peaks, 0), "float32"))
        size = ops.cast(ops.size(output), "float32")

        is_kept = ops.logical_and(size >= count.value[0], ops.all(ops.isfinite(output)))
        count.assign(ops.where(is_kept, ops.stack([size, share]), count.value))


def _current_graph() -> Any:
    """The graph that TensorFlow is tracing, if any."""
    if keras.backend.backend() != "tensorflow":
        return None

    import tensorflow as tf

    return None if tf.executing_eagerly() else tf.compat.v1.get_default_graph()


def _is_stateless() -> bool:
    from keras.src.backend.common.stateless_scope import in_stateless_scope

    return bool(in_stateless_scope())


def _find_leaves(model: Any) -> list[Any]:
    """A recurrent layer's cell is left out: its activation is only a part of what it does."""
    return [
        layer
        for layer in model._flatten_layers(include_self=False)
        if not layer._layers and not hasattr(layer, "state_size") and "call" not in vars(layer)
    ]


def attach(model: Any, guard: Guard) -> UnitTap:
    """The tap on the model, which is put there if need be."""
    if not isinstance(model.train_step, UnitTap):
        vars(model)["train_step"] = UnitTap(model, guard)
        model.make_train_function(force=True)  # an earlier fit may have traced it without the tap
    tap: UnitTap = model.train_step
    return tap

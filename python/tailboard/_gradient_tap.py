"""Copies the gradients that a Keras optimizer is given.

A callback sees no batch, and a second pass over one would draw random numbers, move batch
statistics and consume input. So the tap stands in for the optimizer's `apply`, and keeps the
training's own gradients. Once opened, it keeps each batch's until one is not finite.
"""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

import keras

from ._guard import Guard, Unloggable


class Tap(abc.ABC):
    """It stays on its optimizer, shut between fits, so that later ones need no new trace."""

    def __init__(self, optimizer: Any, guard: Guard) -> None:
        self._optimizer = optimizer
        self._apply = optimizer.apply
        self._guard = guard
        self._copies: dict[int, Any] = {}  # by the id of the weight

    def __call__(self, grads: Sequence[Any], trainable_variables: Any = None) -> Any:
        if trainable_variables is not None:
            trainable_variables = list(trainable_variables)
        with self._guard("gradients"):
            weights = trainable_variables or self._optimizer._trainable_variables
            self._keep([(w, g) for w, g in zip(weights, grads) if g is not None])
        return self._apply(grads, trainable_variables)

    def gradient(self, weight: Any) -> Any:
        """The weight's gradient, or None if it has none."""
        copy = self._copies.get(id(weight))
        scale = self._optimizer.loss_scale_factor
        return copy / scale if scale and copy is not None else copy

    @abc.abstractmethod
    def set_open(self, is_open: bool) -> None:
        """Starts or stops keeping gradients, and forgets those it has."""

    @abc.abstractmethod
    def is_filled(self) -> bool:
        """Whether a batch has come since it was opened."""

    @abc.abstractmethod
    def _keep(self, gradients: list[tuple[Any, Any]]) -> None:
        """Runs inside the training step."""


class _TorchTap(Tap):
    _is_open = False

    def set_open(self, is_open: bool) -> None:
        self._is_open = is_open
        self._copies = {}

    def is_filled(self) -> bool:
        return bool(self._copies)

    def _keep(self, gradients: list[tuple[Any, Any]]) -> None:
        if self._is_open:
            self._copies = {id(weight): each.detach().clone() for weight, each in gradients}
            self._is_open = bool(sum(~c.isfinite().all() for c in self._copies.values()) == 0)


class _TensorFlowTap(Tap):
    """The step is a traced graph, so all that changes from batch to batch is in variables."""

    def __init__(self, optimizer: Any, guard: Guard) -> None:
        import tensorflow as tf

        super().__init__(optimizer, guard)
        self._is_open = tf.Variable(False, trainable=False)
        self._is_filled = tf.Variable(False, trainable=False)

    def set_open(self, is_open: bool) -> None:
        self._is_open.assign(is_open)
        self._is_filled.assign(False)

    def is_filled(self) -> bool:
        return bool(self._is_filled.numpy())

    def _keep(self, gradients: list[tuple[Any, Any]]) -> None:
        import tensorflow as tf

        # A model may get its weights only as its first step is traced.
        with tf.init_scope():
            for weight, gradient in gradients:
                if id(weight) not in self._copies:
                    zeros = tf.zeros(weight.shape, gradient.dtype)
                    self._copies[id(weight)] = tf.Variable(zeros, trainable=False)

        def copy() -> None:
            are_finite = []
            for weight, gradient in gradients:
                dense = tf.convert_to_tensor(gradient)
                self._copies[id(weight)].assign(dense)
                are_finite.append(tf.reduce_all(tf.math.is_finite(dense)))
            self._is_open.assign(tf.reduce_all(are_finite))
            self._is_filled.assign(True)

        tf.cond(self._is_open, copy, lambda: None)


def is_attached(model: Any) -> bool:
    return isinstance(getattr(_find_optimizer(model), "apply", None), Tap)


def _find_optimizer(model: Any) -> Any:
    # Under mixed precision the inner optimizer gets unscaled gradients, and no overflowed ones.
    return getattr(model.optimizer, "inner_optimizer", model.optimizer)


def attach(model: Any, guard: Guard) -> Tap:
    """The tap on the model's optimizer, which is put there if need be."""
    optimizer = _find_optimizer(model)
    if optimizer is None:
        raise Unloggable("the model has no optimizer")
    if isinstance(optimizer.apply, Tap):
        return optimizer.apply

    backend = keras.backend.backend()
    if backend not in ("tensorflow", "torch"):
        raise Unloggable(f"the {backend} backend keeps them inside its compiled step")
    if backend == "tensorflow" and model.distribute_strategy.num_replicas_in_sync > 1:
        raise Unloggable("under a distribution strategy each replica has its own")

    tap = (_TorchTap if backend == "torch" else _TensorFlowTap)(optimizer, guard)
    optimizer.apply = tap
    model.make_train_function(force=True)  # an earlier fit may have traced it without the tap
    return tap

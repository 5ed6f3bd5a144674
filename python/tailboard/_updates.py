"""Measures what a PyTorch optimizer is given, and what it does to the weights.

A backward pass leaves gradients that may be scaled, or only part of a sum. They are whole and true
when an optimizer steps. `watch` is given no optimizer, so this uses the hooks on all of them.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Iterable
from typing import Any

import torch

from ._figures import Snapshot, gradient_norms, sum_of_squares
from ._layers import is_lazy
from ._writer import Writer

_meters: set[weakref.ref[UpdateMeter]] = set()


class UpdateMeter:
    """Logs `grad_norm/…` and `update_ratio/…` of the first update after each `expect`."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._stepping: Any = None  # the optimizer that is in the middle of its step
        self._number = 0
        self._weights: list[tuple[str, Any]] = []
        self._snapshot: Snapshot | None = None
        self._squares: dict[int, float] = {}  # of the gradient, by the id of its weight
        self._is_updated = False

        _hook_optimizers()
        _meters.add(weakref.ref(self, _meters.discard))

    def expect(self, number: int, weights: Iterable[tuple[str, Any]]) -> None:
        """Takes the step to log at, and each weight with its layer, in the order to log in."""
        self._number = number
        self._weights = [each for each in weights if _is_measurable(each[1])]

    def after_backward(self) -> None:
        """An optimizer that is given a closure runs the backward pass inside its step."""
        if self._stepping is not None:
            self._measure(self._stepping)

    def log(self) -> None:
        """Logs the update if there was one. It waits for this call, as more optimizers may step."""
        snapshot, weights, squares = self._snapshot, self._weights, self._squares
        if not snapshot or not self._is_updated:
            return

        self._snapshot, self._weights, self._squares = None, [], {}
        self._is_updated = False
        with self._writer._guard("update_ratio"):
            known = [(layer, squares[id(each)]) for layer, each in weights if id(each) in squares]
            for tag, value in (*gradient_norms(known), *snapshot.update_ratios()):
                self._writer.add_scalar(tag, value, self._number)

    def close(self) -> None:
        _meters.discard(weakref.ref(self))
        self.log()

    def before_step(self, optimizer: Any) -> None:
        self._stepping = optimizer
        self._measure(optimizer)

    def after_step(self, optimizer: Any) -> None:
        self._stepping = None
        self._is_updated = self._snapshot is not None

    def _measure(self, optimizer: Any) -> None:
        if not self._weights:
            return

        with self._writer._guard("grad_norm"):
            held = {id(each) for group in optimizer.param_groups for each in group["params"]}
            weights = [weight for _, weight in self._weights if id(weight) in held]

            # A fused optimizer is told of an overflow and of the loss scale, and deals with both.
            if not weights or getattr(optimizer, "found_inf", False):
                return
            scale = getattr(optimizer, "grad_scale", None)
            scale = 1.0 if scale is None else float(scale)

            self._snapshot = self._snapshot or Snapshot(self._weights)
            for weight in weights:
                if weight.grad is not None:
                    self._squares[id(weight)] = sum_of_squares(_values(weight.grad)) / scale**2


def _is_measurable(weight: Any) -> bool:
    return not is_lazy(weight) and weight.is_floating_point()


def _values(gradient: Any) -> Any:
    return gradient.coalesce().values() if gradient.is_sparse else gradient


@functools.cache
def _hook_optimizers() -> None:
    """The hooks stay for good: to remove one while an optimizer runs them would raise there."""
    from torch.optim.optimizer import (
        register_optimizer_step_post_hook,
        register_optimizer_step_pre_hook,
    )

    def tell_meters(method: Any) -> Any:
        def hook(optimizer: Any, args: object, kwargs: object) -> None:
            if not torch.compiler.is_compiling():
                for reference in _meters.copy():
                    meter = reference()
                    if meter:
                        method(meter, optimizer)

        return hook

    register_optimizer_step_pre_hook(tell_meters(UpdateMeter.before_step))
    register_optimizer_step_post_hook(tell_meters(UpdateMeter.after_step))

"""Measures what a PyTorch optimizer is given, and what it does to the weights.

A backward pass leaves gradients that may be scaled, or only part of a sum. They are whole and true
when an optimizer steps. `watch` is given no optimizer, so this uses the hooks on all of them.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import torch

from ._figures import Snapshot, gradient_norms, sum_of_squares
from ._guard import Unloggable
from ._hooks import Hook
from ._outline import Named
from ._weights import Weight
from ._writer import Writer

_meters: set[weakref.ref[UpdateMeter]] = set()


class UpdateMeter:
    """Logs `grad_norm/…` and `update_ratio/…` of the first update after each `expect`.

    It also passes on each step of any optimizer, to `before_step` and `after_step`.
    """

    def __init__(
        self, writer: Writer, before_step: Callable[[Any], None], after_step: Callable[[Any], None]
    ) -> None:
        self._writer = writer
        self._tell_before = Hook(writer._guard, before_step)
        self._tell_after = Hook(writer._guard, after_step)
        self._stepping: Any = None  # the optimizer that is in the middle of its step
        self._number = 0
        self._weights: list[Named] = []
        self._snapshot: Snapshot | None = None
        self._squares: dict[Weight, float] = {}  # of each one's gradient
        self._is_updated = False
        self._has_seen_optimizer = False
        self._witness: tuple[Weight, float] | None = None  # a trained weight, and its sum

        _hook_optimizers()
        _meters.add(weakref.ref(self, _meters.discard))

    def expect(self, number: int, weights: Iterable[Named]) -> None:
        """Takes the step to log at, and each weight with its layer, in the order to log in."""
        self._number = number
        self._weights = [each for each in weights if each[1].values().is_floating_point()]
        if not self._has_seen_optimizer:
            self._look_for_unseen_update()

    def after_backward(self) -> None:
        """An optimizer that is given a closure runs the backward pass inside its step."""
        if self._stepping is not None:
            self._measure(self._stepping)

    def has_update(self) -> bool:
        """Whether `log` has anything to log."""
        return self._is_updated

    def log(self) -> None:
        """Logs the update if there was one. It waits for this call, as more optimizers may step."""
        snapshot, weights, squares = self._snapshot, self._weights, self._squares
        if not snapshot or not self._is_updated:
            return

        self._snapshot, self._weights, self._squares = None, [], {}
        self._is_updated = False
        with self._writer._guard("update_ratio"):
            known = [(layer, squares[each]) for layer, each in weights if each in squares]
            for tag, value in (*gradient_norms(known), *snapshot.update_ratios()):
                self._writer.add_scalar(tag, value, self._number)

    def close(self) -> None:
        _meters.discard(weakref.ref(self))
        self.log()

    def before_step(self, optimizer: Any) -> None:
        self._stepping = optimizer
        self._tell_before(optimizer)
        self._measure(optimizer)

    def after_step(self, optimizer: Any) -> None:
        self._stepping = None
        self._is_updated = self._snapshot is not None
        self._tell_after(optimizer)

    def _look_for_unseen_update(self) -> None:
        if self._witness:
            weight, before = self._witness
            if abs(_sum(weight) - before) > 0:
                reason = "the weights are not updated by the plain step of a torch.optim.Optimizer"
                self._writer._guard.report("grad_norm and update_ratio", Unloggable(reason))

        trained = [weight for _, weight in self._weights if weight.leaf.requires_grad]
        self._witness = (trained[-1], _sum(trained[-1])) if trained else None

    def _measure(self, optimizer: Any) -> None:
        if not self._weights:
            return

        with self._writer._guard("grad_norm"):
            held = {id(each) for group in optimizer.param_groups for each in group["params"]}
            weights = [weight for _, weight in self._weights if id(weight.parameter) in held]
            self._has_seen_optimizer |= bool(weights)

            # A fused optimizer is told of an overflow and of the loss scale, and deals with both.
            if not weights or getattr(optimizer, "found_inf", False):
                return
            scale = getattr(optimizer, "grad_scale", None)
            scale = 1.0 if scale is None else float(scale)

            if not self._snapshot:
                self._snapshot = Snapshot([(layer, each.values()) for layer, each in self._weights])
            for weight in weights:
                gradient = weight.gradient()
                if gradient is not None:
                    self._squares[weight] = sum_of_squares(_values(gradient)) / scale**2


def _sum(weight: Weight) -> float:
    return float(weight.values().detach().sum(dtype=torch.float32)) if weight.is_readable() else 0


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

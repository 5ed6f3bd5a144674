"""Decides which steps of a PyTorch training to log, and logs them.

An ordinary step checks only the model's output and the gradients. A bad output is logged as the
forward pass ends, before the caller can have a loss to log. Bad gradients after a good output may
be a loss scaler probing its range, so they are held back until it is clear what came of them.
"""

from __future__ import annotations

import time
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ._guard import Unloggable
from ._hooks import is_in_backward
from ._layers import Layers, Tagged, are_finite, dead_share, float_tensors
from ._outline import Named, Outline
from ._passes import Passes
from ._updates import UpdateMeter
from ._values import to_step
from ._weights import FlatWeight, Weight, local
from ._writer import Writer

# Three non-finite points make a series an error, and weights go bad a step after their gradients.
_LASTING_STEPS = 4
# A loss scaler halves its scale at each overflow, and is soon in range if it ever will be.
_MAX_OVERFLOWS = 100

_dropped: set[Steps] = set()  # whose models were dropped with something still to log


@dataclass
class _Step:
    """One forward pass. Those of an accumulated update may have the same number."""

    number: int
    layers: Layers
    is_logged: bool
    is_bad: bool
    has_overflowed: bool = False
    # Gradients that an optimizer used up during the backward pass. None if one was not needed.
    spent: dict[Weight, Any] = field(default_factory=dict)
    # Non-finite outputs that are taken for masks or scores, unless another follows from them.
    withheld: list[Tagged] = field(default_factory=list)


@dataclass
class _Suspect:
    """Copies of a step whose gradients alone were non-finite."""

    number: int
    walltime: float
    layers: list[Tagged]
    gradients: list[Tagged]
    overflows: int = 1


class Steps:
    """Listens to a model's passes until `close`."""

    def __init__(
        self,
        model: Any,
        writer: Writer,
        every: int,
        step: int | Callable[[], int],
        activations: bool,
    ) -> None:
        self._writer = writer
        self._every = every
        self._count = step
        self._has_activations = activations

        self._overwritten: set[str] = set()
        self._step: _Step | None = None
        self._suspect: _Suspect | None = None
        self._last_logged: int | None = None
        self._awaits_gradients: int | None = None  # a logged step that has had none yet
        self._bad_steps = 0  # in a row, before this one
        self._masks_output = False
        self._has_seen_pass = False
        self._sees_backward = False
        self._has_new_gradients = False  # since the last step of an optimizer

        for each in _dropped.copy():
            each.close()
        self._meter = UpdateMeter(writer, self._before_update, self._after_update)
        self._passes = Passes(model, self, writer._guard, activations)
        self._close_with_writer()

    def __del__(self) -> None:
        """A collection can interrupt the writer itself, so nothing may be logged from here."""
        if self._step and (self._suspect or self._meter.has_update()):
            _dropped.add(self)
            self._close_with_writer()

    def close(self) -> None:
        _dropped.discard(self)
        with self._writer._guard("watch"):
            self._passes.close()
            if not self._has_seen_pass:
                self._writer._guard.warn_once(
                    "no pass",
                    "watch logged nothing: the model was not trained, or its whole training step "
                    "is compiled",
                )
            self._step = None
            if self._suspect:
                self._settle(has_done_harm=not self._are_weights_finite())
            self._meter.close()

    def _close_with_writer(self) -> None:
        self._writer._output.before_close.append(weakref.WeakMethod(self.close))

    # The forward pass

    def begin_forward(self, outline: Outline) -> None:
        self._has_seen_pass = True
        self._meter.log()
        last, self._step = self._step, None
        number = self._next_number()

        is_bad = False
        if last:
            last.layers.release()
            if last.number == number:
                is_bad = last.is_bad
            else:
                self._bad_steps = self._bad_steps + 1 if last.is_bad else 0
        if self._suspect and not self._are_weights_finite():
            self._settle(has_done_harm=True)
            is_bad = True

        self._step = _Step(number, Layers(outline, self._overwritten), self._is_due(number), is_bad)

    def add_activation(self, layer: str | None, name: str, value: object) -> None:
        step = self._step
        if step:
            left_out = step.layers.add(layer, f"activations/{name}", value)
            if step.is_logged:
                self._log_outputs(step, [*step.layers.take(), *left_out])

    def check_output(self, output: object, may_be_masked: bool) -> None:
        step = self._step
        if not step or step.is_bad:
            return

        outputs = [local(each) for each in float_tensors(output)]
        if may_be_masked or self._masks_output:
            outputs = [each.detach().clamp(min=0) for each in outputs]
        step.is_bad = not are_finite(outputs)
        if step.is_bad and not self._bad_steps:
            step.is_logged = True
            self._log_outputs(step, step.layers.take())

    def end_forward(self) -> None:
        if self._step and self._step.is_logged:
            self._log_layers(self._step)

    def has_count_moved(self) -> bool:
        step = self._step
        return bool(step and callable(self._count) and to_step(self._count()) != step.number)

    def _next_number(self) -> int:
        if callable(self._count):
            return to_step(self._count())
        self._count += 1
        return self._count - 1

    def _is_due(self, number: int) -> bool:
        # The first step gives every series a finite point to have diverged from.
        if self._last_logged is None:
            return True

        # A caller's own count may step over a multiple.
        is_next_period = number // self._every > self._last_logged // self._every
        is_wanted = number % self._every == 0 or 0 < self._bad_steps < _LASTING_STEPS
        return is_next_period or (is_wanted and number != self._last_logged)

    # The backward pass

    def end_backward(self, arrived: list[Named]) -> None:
        self._sees_backward = self._has_new_gradients = True
        step = self._step
        if not step:
            return

        gradients = self._read_gradients(step, arrived)
        is_finite = are_finite([gradient for _, gradient in gradients])

        # An output that stays non-finite and does no harm has -Inf as a mask.
        if step.is_bad and is_finite and self._bad_steps >= _LASTING_STEPS:
            self._masks_output = True

        if not is_finite and not step.is_bad and not self._bad_steps:
            self._hold_back(step, gradients)
        elif not step.has_overflowed:  # checkpointing can end one step's backward pass in parts
            step.is_bad = step.is_bad or not is_finite
            self._log_gradients(step, gradients, arrived)
        self._meter.after_backward()
        step.layers.release()
        step.spent.clear()

    def _read_gradients(self, step: _Step, arrived: list[Named]) -> list[Tagged]:
        gradients = []
        for name, weight in arrived:
            gradient = step.spent[weight] if weight in step.spent else weight.gradient()
            if gradient is not None and gradient.numel():
                gradients.append((f"gradients/{name}", gradient))
            elif gradient is None and weight not in step.spent and type(weight) is not FlatWeight:
                reason = "something removes them before the backward pass ends"
                self._writer._guard.report("gradients", Unloggable(reason))
        return gradients

    def _log_gradients(self, step: _Step, gradients: list[Tagged], arrived: list[Named]) -> None:
        # A series that ended on its last bad point would look diverged for good.
        was_bad = self._suspect or (self._bad_steps and step.number != self._last_logged)
        if self._suspect:
            self._settle(has_done_harm=False)
        if step.is_logged or (was_bad and not step.is_bad):
            self._log_layers(step)
            if not self._has_activations and self._passes.sees_forward:
                self._expect_update(step, _in_order_of_use(step.layers.weights(), arrived))

        # They come in a later pass if the model is called twice, or FSDP puts off reducing them.
        if gradients and self._awaits_gradients is not None:
            self._log(gradients, self._awaits_gradients)
            self._awaits_gradients = None

    def _hold_back(self, step: _Step, gradients: list[Tagged]) -> None:
        step.has_overflowed = True
        if not self._suspect:
            layers = [*step.layers.take(), *step.layers.take_weights("")]
            if step.spent:  # the weights are already those that these gradients spoiled
                layers = [each for each in layers if not each[0].startswith("weights/")]
            self._suspect = _Suspect(step.number, time.time(), _copy(layers), _copy(gradients))
            return

        self._suspect.overflows += 1
        if self._suspect.overflows > _MAX_OVERFLOWS:
            self._settle(has_done_harm=True)
            step.is_bad = True

    def _settle(self, has_done_harm: bool) -> None:
        suspect, self._suspect = self._suspect, None
        if not suspect:
            return

        if has_done_harm:
            self._log(suspect.layers + suspect.gradients, suspect.number, suspect.walltime)
            self._bad_steps = 1
            return

        # A series that was never finite is a warning, however it ends.
        tag, first = next(each for each in suspect.gradients if not are_finite([each[1]]))
        self._log([(f"skipped_{tag}", first)], suspect.number, suspect.walltime)

    # The update

    def _before_update(self, optimizer: Any) -> None:
        """An optimizer that steps during the backward pass does so to free each gradient early."""
        if not is_in_backward() or not self._is_for_model(optimizer):
            return

        self._passes.before_gradient()
        step = self._step
        if not step:
            return

        is_due = step.is_logged or self._awaits_gradients is not None
        may_recover = not step.is_bad and (self._bad_steps or self._suspect)
        for weight in self._passes.outline.weights_of(optimizer):
            gradient = weight.gradient()
            if gradient is not None:
                is_needed = is_due or may_recover or not are_finite([gradient])
                step.spent[weight] = _to_host(gradient) if is_needed else None

    def _after_update(self, optimizer: Any) -> None:
        if self._is_for_model(optimizer):
            self._passes.note_update()
        if is_in_backward():
            return

        # With no pass to see, this is the only chance to find weights that were replaced.
        is_in_sight = self._passes.sees_forward and self._has_new_gradients
        self._has_new_gradients = False
        if not is_in_sight and self._passes.follow_changes():
            return

        if not self._sees_backward:
            weights = self._passes.outline.weights_of(optimizer)
            if any(each.gradient() is not None for each in weights):
                self._passes.end_forward()
                reason = "they do not reach the weights through backward()"
                self._writer._guard.report("gradients", Unloggable(reason))

    def _is_for_model(self, optimizer: Any) -> bool:
        return any(self._passes.outline.weights_of(optimizer))

    # Shared by all

    def _log_layers(self, step: _Step) -> None:
        step.is_logged = True
        self._last_logged = self._awaits_gradients = step.number
        self._log_outputs(step, step.layers.take())
        self._log(step.layers.take_weights(""), step.number)
        self._expect_update(step, step.layers.weights())

    def _log_outputs(self, step: _Step, tensors: Iterable[Tagged]) -> None:
        for tag, tensor in tensors:
            # At the first step it does no harm: a series that was never finite is only a warning.
            is_in_doubt = tag in step.layers.untrained and self._last_logged is not None
            if is_in_doubt and not step.is_bad and not are_finite([tensor]):
                step.withheld += _copy([(tag, tensor)])
                continue
            if step.withheld and not are_finite([tensor]):
                self._log(step.withheld, step.number)
                step.withheld = []

            self._writer.add_histogram(tag, tensor, step.number)
            if tag in step.layers.unit_axes:
                name = tag.replace("activations/", "dead_units/", 1)
                with self._writer._guard(name):
                    share = dead_share(tensor, step.layers.unit_axes[tag])
                    if share is not None:
                        self._writer.add_scalar(name, share, step.number)

    def _expect_update(self, step: _Step, weights: list[Named]) -> None:
        """The model's own weights go by the name of its class, as its output does."""
        root = self._passes.outline.class_name
        layers = [(name.rpartition(".")[0] or root, weight) for name, weight in weights]
        self._meter.expect(step.number, layers)

    def _log(self, tensors: Iterable[Tagged], number: int, walltime: float | None = None) -> None:
        for tag, tensor in tensors:
            self._writer.add_histogram(tag, tensor, number, walltime=walltime)

    def _are_weights_finite(self) -> bool:
        weights = self._passes.outline.weights
        return are_finite([each.values() for _, each in weights if each.is_readable()])


def check_every(every: int) -> None:
    if every < 1:
        raise ValueError(f"every must be 1 or more: {every!r}")


def _in_order_of_use(weights: list[Named], arrived: list[Named]) -> list[Named]:
    """Gradients arrive from the output back. A weight that got none keeps its place."""
    trained = {name: weight for name, weight in reversed(arrived) if weight.is_readable()}
    in_order = iter(trained.items())
    return [next(in_order) if name in trained else (name, weight) for name, weight in weights]


def _copy(tensors: Iterable[Tagged]) -> list[Tagged]:
    return [(tag, _to_host(tensor)) for tag, tensor in tensors]


def _to_host(tensor: Any) -> Any:
    return tensor.detach().to("cpu", copy=True)

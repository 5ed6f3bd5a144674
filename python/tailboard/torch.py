"""Logs a PyTorch model's weights, activations and gradients, and the step where they go bad.

An ordinary step checks only the model's output and the gradients. A bad output is logged as the
forward pass ends, before the caller can have a loss to log. Bad gradients after a good output may
be a loss scaler probing its range, so they are held back until it is clear what came of them.
"""

from __future__ import annotations

import functools
import logging
import time
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import torch

from ._layers import Layers, Tagged, are_finite, dead_share, float_tensors, is_lazy
from ._updates import UpdateMeter
from ._values import to_step
from ._writer import Writer

__all__ = ["Watcher", "watch"]

# Three non-finite points make a series an error, and weights go bad a step after their gradients.
_LASTING_STEPS = 4
# A loss scaler halves its scale at each overflow, and is soon in range if it ever will be.
_MAX_OVERFLOWS = 100


def watch(
    model: torch.nn.Module,
    writer: Writer,
    every: int = 100,
    *,
    step: int | Callable[[], int] = 0,
    activations: bool = True,
) -> Watcher:
    """Logs `weights/…`, `activations/…` and `gradients/…` every `every` steps.

    With them go each layer's `grad_norm/…`, `update_ratio/…` and `dead_units/…`. It also logs the
    step that first goes non-finite, in the order that the layers ran. A step is a call of the model
    in training mode with gradients enabled. They count from `step`, which may instead be a function
    that gives your own count. `activations=False` leaves out activations and dead units.
    """
    if every < 1:
        raise ValueError(f"every must be 1 or more: {every!r}")
    return Watcher(model, writer, every, step, activations)


@dataclass
class _Step:
    number: int
    layers: Layers
    is_logged: bool
    is_running: bool = True
    is_bad: bool = False
    has_overflowed: bool = False
    gradients: list[Tagged] = field(default_factory=list)  # parameters, as their gradients came


@dataclass
class _Suspect:
    """Copies of a step whose gradients alone were non-finite."""

    number: int
    walltime: float
    layers: list[Tagged]
    gradients: list[Tagged]
    overflows: int = 1


class _Hook:
    """A hook that cannot raise or return a value, and is left out of copies of its model."""

    def __init__(self, writer: Writer, method: Callable[..., None], *leading: object) -> None:
        self._guard = writer._guard
        self._method = functools.partial(method, *leading)

    def __call__(self, *arguments: object) -> None:
        # In a compiled model a hook would split the graph, and so change the arithmetic.
        if torch.compiler.is_compiling() or torch.jit.is_tracing():
            return
        try:
            self._method(*arguments)
        except Exception as error:
            self._guard.report("watch", error)

    def __reduce__(self) -> tuple[Any, ...]:
        # A call that does nothing, from the standard library: a saved model loads without us.
        return functools.partial, (logging.getLogger(__name__).log, logging.NOTSET, "")


class Watcher:
    """What `watch` returns. It works until `close`, whether or not you keep it."""

    def __init__(
        self,
        model: torch.nn.Module,
        writer: Writer,
        every: int,
        step: int | Callable[[], int],
        activations: bool,
    ) -> None:
        self._model = getattr(
            model, "_orig_mod", model
        )  # torch.compile's wrapper stays out of tags
        self._writer = writer
        self._every = every
        self._count = step
        self._has_activations = activations

        self._modules = dict(self._model.named_modules())
        self._unhooked = list(self._model.named_parameters())
        self._overwritten: set[str] = set()
        self._step: _Step | None = None
        self._suspect: _Suspect | None = None
        self._last_logged: int | None = None
        self._bad_steps = 0  # in a row, before this one
        self._sees_forward = False
        self._masks_output = False
        self._meter = UpdateMeter(writer)

        self._layer_handles: list[Any] = []
        self._handles = [
            model.register_forward_pre_hook(_Hook(writer, self._before_model), with_kwargs=True),
            model.register_forward_hook(_Hook(writer, self._after_model)),
        ]
        self._hook_parameters()
        writer._output.before_close.append(weakref.WeakMethod(self.close))

    def close(self) -> None:
        """Takes the hooks off the model. Closing the writer does so too."""
        with self._writer._guard("watch"):
            _remove(self._handles)
            _remove(self._layer_handles)
            self._step = None
            if self._suspect:
                self._settle(has_done_harm=not self._are_weights_finite())
            self._meter.close()

    def __enter__(self) -> Watcher:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The forward pass

    def _before_model(self, model: Any, args: object, kwargs: object) -> None:
        if not (model.training and torch.is_grad_enabled()):
            # Transformer layers give up their fused inference kernels if they have any hook.
            _remove(self._layer_handles)
            if self._step:
                self._step.is_running = False
            return

        self._sees_forward = True
        step = self._begin_step()
        if self._has_activations:
            self._hook_layers()
            self._note(step, None, "activations/input", (args, kwargs))

    def _after_layer(self, name: str, module: Any, args: object, output: object) -> None:
        # Checkpointing runs layers again during the backward pass.
        if self._step and self._step.is_running:
            self._note(self._step, name, f"activations/{name}", output)

    def _after_model(self, model: Any, args: object, output: object) -> None:
        step = self._step
        if not step or not step.is_running:
            return

        step.is_running = False
        self._hook_parameters()
        if self._has_activations and type(model) is not torch.nn.Sequential:
            self._note(step, "", f"activations/{type(self._model).__name__}", output)

        outputs = list(float_tensors(output))
        if self._masks_output:
            outputs = [each.detach().clamp(min=0) for each in outputs]
        step.is_bad = step.is_bad or not are_finite(outputs)
        if step.is_logged or (step.is_bad and not self._bad_steps):
            self._log_layers(step)

    def _begin_step(self) -> _Step:
        self._meter.log()
        if self._step:
            self._step.layers.release()
            self._bad_steps = self._bad_steps + 1 if self._step.is_bad else 0
        is_harmed = self._suspect is not None and not self._are_weights_finite()
        if is_harmed:
            self._settle(has_done_harm=True)

        if callable(self._count):
            number = to_step(self._count())
        else:
            number, self._count = self._count, self._count + 1

        # The first step gives every series a finite point to have diverged from.
        is_due = self._last_logged is None or number % self._every == 0
        is_logged = (is_due and number != self._last_logged) or 0 < self._bad_steps < _LASTING_STEPS
        layers = Layers(self._modules, self._overwritten)
        self._step = _Step(number, layers, is_logged, is_bad=is_harmed)
        return self._step

    def _note(self, step: _Step, layer: str | None, tag: str, value: object) -> None:
        left_out = step.layers.add(layer, tag, value)
        if step.is_logged:
            self._log_outputs(step, [*step.layers.take(), *left_out])

    # The backward pass

    def _after_gradient(self, name: str, parameter: Any) -> None:
        # With a compiled model, or one whose parts are called directly, only this hook runs.
        if not self._sees_forward and not (self._step and self._step.gradients):
            self._begin_step().is_running = False
        if not self._step:
            return

        if not self._step.gradients:
            # Queued from the queue, it runs after DistributedDataParallel has averaged them.
            queue = torch.autograd.Variable._execution_engine.queue_callback
            queue(lambda: queue(_Hook(self._writer, self._after_backward)))
        self._step.gradients.append((name, parameter))

    def _after_backward(self) -> None:
        step = self._step
        if not step:
            return

        arrived, step.gradients = step.gradients, []
        gradients = [(f"gradients/{name}", p.grad) for name, p in arrived if p.grad is not None]
        is_finite = are_finite([gradient for _, gradient in gradients])

        # An output that stays non-finite and does no harm has -Inf as a mask.
        if step.is_bad and is_finite and self._bad_steps >= _LASTING_STEPS:
            self._masks_output = True

        if not is_finite and not step.is_bad and not self._bad_steps:
            self._hold_back(step, gradients)
        elif not step.has_overflowed:  # checkpointing can end one step's backward pass in parts
            step.is_bad = step.is_bad or not is_finite
            # A series that ended on its last bad point would look diverged for good.
            has_recovered = not step.is_bad and (self._bad_steps or self._suspect)
            if self._suspect:
                self._settle(has_done_harm=False)
            if step.is_logged or has_recovered:
                self._log_layers(step)
                self._log(gradients, step.number)
                if not self._has_activations and self._sees_forward:
                    self._expect_update(step, _in_order_of_use(step.layers.weights(), arrived))
        self._meter.after_backward()
        step.layers.release()

    def _hold_back(self, step: _Step, gradients: list[Tagged]) -> None:
        step.has_overflowed = True
        if not self._suspect:
            layers = _copy([*step.layers.take(), *step.layers.take_weights("")])
            self._suspect = _Suspect(step.number, time.time(), layers, _copy(gradients))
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

    # Shared by both

    def _log_layers(self, step: _Step) -> None:
        step.is_logged = True
        self._last_logged = step.number
        self._log_outputs(step, step.layers.take())
        self._log(step.layers.take_weights(""), step.number)
        self._expect_update(step, step.layers.weights())

    def _log_outputs(self, step: _Step, tensors: Iterable[Tagged]) -> None:
        for tag, tensor in tensors:
            self._writer.add_histogram(tag, tensor, step.number)
            if tag in step.layers.unit_axes:
                name = tag.replace("activations/", "dead_units/", 1)
                with self._writer._guard(name):
                    share = dead_share(tensor, step.layers.unit_axes[tag])
                    if share is not None:
                        self._writer.add_scalar(name, share, step.number)

    def _expect_update(self, step: _Step, weights: list[Tagged]) -> None:
        """The model's own weights go by the name of its class, as its output does."""
        root = type(self._model).__name__
        layers = [(name.rpartition(".")[0] or root, weight) for name, weight in weights]
        self._meter.expect(step.number, layers)

    def _log(self, tensors: Iterable[Tagged], number: int, walltime: float | None = None) -> None:
        for tag, tensor in tensors:
            self._writer.add_histogram(tag, tensor, number, walltime=walltime)

    def _are_weights_finite(self) -> bool:
        return are_finite([each for each in self._model.parameters() if not is_lazy(each)])

    def _hook_layers(self) -> None:
        if self._layer_handles:
            return
        for name, module in self._modules.items():
            # A Sequential's output is its last layer's, and TorchScript takes no Python hooks.
            is_plain = type(module) is not torch.nn.Sequential
            if name and is_plain and not isinstance(module, torch.jit.ScriptModule):
                hook = _Hook(self._writer, self._after_layer, name)
                self._layer_handles.append(module.register_forward_hook(hook))

    def _hook_parameters(self) -> None:
        """Frozen and lazy parameters can take a hook only once they are trained."""
        waiting = []
        for name, parameter in self._unhooked:
            if parameter.requires_grad and not is_lazy(parameter):
                hook = _Hook(self._writer, self._after_gradient, name)
                self._handles.append(parameter.register_post_accumulate_grad_hook(hook))
            else:
                waiting.append((name, parameter))
        self._unhooked = waiting


def _in_order_of_use(weights: list[Tagged], arrived: list[Tagged]) -> list[Tagged]:
    """Gradients arrive from the output back. A weight that got none keeps its place."""
    trained = dict(reversed(arrived))
    in_order = iter(trained.items())
    return [next(in_order) if name in trained else (name, weight) for name, weight in weights]


def _copy(tensors: Iterable[Tagged]) -> list[Tagged]:
    return [(tag, tensor.detach().to("cpu", copy=True)) for tag, tensor in tensors]


def _remove(handles: list[Any]) -> None:
    while handles:
        handles.pop().remove()

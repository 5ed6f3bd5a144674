"""Follows a PyTorch model's forward and backward passes, and owns the hooks that it takes.

A forward pass is a call of the model. Some training code, as in Lightning, calls only the model's
parts: then the pass lasts from the first such call until a weight's gradient arrives, or the
caller's count moves. Of some passes, as of a model that is compiled from outside, only the
gradients are seen.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import torch

from ._gradient_hooks import GradientHooks
from ._guard import Guard, Unloggable
from ._hooks import (
    Hook,
    call_after_backward,
    is_in_backward,
    is_training,
    kept_from_copies,
    remove,
    weakly,
)
from ._layers import float_tensors
from ._outline import Named, Outline, is_sequential


class Listener(Protocol):
    """What is told of the passes, in this order. A backward pass may be left out, or repeated."""

    def begin_forward(self, outline: Outline) -> None: ...

    def add_activation(self, layer: str | None, name: str, value: object) -> None: ...

    def check_output(self, output: object, may_be_masked: bool) -> None: ...

    def end_forward(self) -> None: ...

    def end_backward(self, arrived: list[Named]) -> None: ...

    def has_count_moved(self) -> bool:
        """Whether the caller's own count has changed since `begin_forward`."""


class Passes:
    """Hooks the model from now until `close`."""

    def __init__(self, model: Any, listener: Listener, guard: Guard, has_activations: bool) -> None:
        self._model = model
        self._listener = listener
        self._guard = guard
        self._has_activations = has_activations

        self.sees_forward = False  # of the latest pass: a call of the model or of its parts
        self._is_model_called = False
        self._is_in_forward = False
        self._calls: list[bool] = []  # of the model, under way: whether each is one of training
        self._part_calls = 0  # of training, under way
        self._awaits_backward = False
        self._is_updated = False  # since the latest pass began
        self._is_closed = False

        self._is_end_queued = False
        self._is_output_reached = False  # by this backward pass
        self._has_gradient = False
        self._arrived: list[Named] = []  # weights, as their gradients came

        self._model_handles: list[Any] = []
        self._part_handles: list[Any] = []
        self._layer_handles: list[Any] = []
        self._pass_handles: list[Any] = []  # on layers that cannot stay hooked

        self._read_model()
        if self.outline.can_stay_hooked(model):
            self._model_handles = self._hook_around(model, self._before_model, self._after_model)

    def close(self) -> None:
        remove(self._model_handles)
        self._unhook_members()
        self._is_in_forward = False
        self._is_closed = True

    def follow_changes(self) -> bool:
        """Moves the hooks if the model has new layers or weights, and says whether it had."""
        self._gradient_hooks.renew()
        if self.outline.is_current():
            return False
        self._unhook_members()
        self._read_model()
        return True

    def note_update(self) -> None:
        """An optimizer of the model's weights has stepped."""
        if not is_in_backward():
            self._forget_backward()  # it may have raised

        # Without an output to go by, what seems a new backward pass may be a checkpoint's.
        if not is_in_backward() or self._is_output_reached:
            self._is_updated = True

    # The forward pass

    def _before_model(self, model: Any, args: object, kwargs: object) -> None:
        if is_in_backward():
            return

        is_outermost = not any(self._calls)
        self._calls.append(is_training(model))
        if not self._calls[-1]:
            self._unhook_layers()
        elif is_outermost:
            # A part that was called first, such as an embedding, has begun this pass already.
            if self._is_model_called or not self._is_pass_of_parts_open():
                self._begin_forward()
            self.sees_forward = self._is_model_called = True
            remove(self._part_handles)
            self._listen_to_layers()
            self._add_activation(None, "input", (args, kwargs))

    def _after_model(self, model: Any, args: object, output: object) -> None:
        if not self._calls or is_in_backward():
            return

        was_training = self._calls.pop()
        if was_training and not any(self._calls):
            if not is_sequential(model):
                self._add_activation("", self.outline.class_name, output)
            self._await_backward(output)
            self._listener.check_output(output, may_be_masked=False)
            self.end_forward()
        elif self._calls[-1] if self._calls else self._part_calls:
            self._listen_to_layers()

    def _before_part(self, part: Any, args: object, kwargs: object) -> None:
        if is_in_backward():
            return
        if not is_training(self._model):
            self._unhook_layers()
            return

        if not self._is_pass_of_parts_open():
            self._begin_forward()
            self._add_activation(None, "input", (args, kwargs))
        self.sees_forward = True
        self._part_calls += 1
        self._listen_to_layers()

    def _after_part(self, part: Any, args: object, output: object) -> None:
        if not self._part_calls or is_in_backward():
            return
        if not is_training(self._model):
            self._listen_to_layers()  # for the rest of the part that called this one
            return

        self._part_calls -= 1
        self._await_backward(output)
        self._listener.check_output(_learned_from(part, output), may_be_masked=True)

    def _is_pass_of_parts_open(self) -> bool:
        if self._is_in_forward and self._listener.has_count_moved():
            self.end_forward()
        return self._is_in_forward

    def _after_layer(self, name: str, module: Any, args: object, output: object) -> None:
        if self._is_in_forward and not is_in_backward():
            self._add_activation(name, name, output)

    def _add_activation(self, layer: str | None, name: str, value: object) -> None:
        if self._has_activations:
            self._listener.add_activation(layer, name, value)

    def _await_backward(self, output: object) -> None:
        # Reentrant checkpointing nests backward passes, and only the outermost one's end counts.
        for tensor in float_tensors(output):
            if tensor.grad_fn is not None:
                tensor.grad_fn.register_prehook(self._hook(weakly(self._reach_output)))

    def _begin_forward(self) -> None:
        self.follow_changes()
        self._forget_backward()  # the last one may have raised
        self._is_updated = False
        self._listener.begin_forward(self.outline)
        self._is_in_forward = self._awaits_backward = True

    def end_forward(self) -> None:
        if self._is_in_forward:
            self._is_in_forward = False
            self._part_calls = 0
            remove(self._pass_handles)
            self._gradient_hooks.renew()
            self._listener.end_forward()

    # The backward pass

    def before_gradient(self) -> None:
        """Settles which forward pass the gradients of this backward pass belong to."""
        if self._has_gradient:
            return

        if self._is_forward_missed():
            self._begin_unseen_forward()
        self._has_gradient = True
        self._awaits_backward = False
        self._calls.clear()  # an interrupt leaves a call open
        self._queue_end()
        self.end_forward()

    def _is_forward_missed(self) -> bool:
        if self._awaits_backward or self._is_output_reached:
            return False
        return not self.sees_forward or self._is_updated or self._listener.has_count_moved()

    def _begin_unseen_forward(self) -> None:
        self._tell_of_unseen(
            "a step had no plain call of the model, or of a child of it, that watch could see"
            if self._model.training
            else "the model is trained in eval() mode"
        )
        self._begin_forward()
        self.sees_forward = self._is_in_forward = False
        if self._is_model_called:
            self._is_model_called = False
            self._hook_parts()

    def _reach_output(self, gradients: object) -> None:
        if not self._is_closed:  # a graph may outlive `close`
            self._is_output_reached = True
            self._queue_end()

    def _queue_end(self) -> None:
        if not self._is_end_queued:
            self._is_end_queued = True
            call_after_backward(self._hook(self._after_backward))

    def _after_gradient(self, key: int, leaf: Any) -> None:
        weights = self._gradient_hooks.by_leaf[key]
        self.before_gradient()
        self._arrived += reversed(weights)

    def _after_backward(self) -> None:
        arrived = list(dict.fromkeys(self._arrived))
        self._forget_backward()
        if arrived:
            self._listener.end_backward(arrived)

    def _forget_backward(self) -> None:
        self._is_end_queued = self._is_output_reached = self._has_gradient = False
        self._arrived = []

    # The hooks

    def _hook(self, method: Callable[..., None], *leading: object) -> Hook:
        return Hook(self._guard, method, *leading)

    def _hook_around(
        self, module: Any, before: Callable[..., None], after: Callable[..., None]
    ) -> list[Any]:
        return [
            kept_from_copies(
                module.register_forward_pre_hook(self._hook(before), with_kwargs=True)
            ),
            kept_from_copies(module.register_forward_hook(self._hook(after), always_call=True)),
        ]

    def _hook_for_leaf(self, key: int) -> Hook:
        # If the model itself can have no hook, these alone keep us alive.
        is_held = self.outline.can_stay_hooked(self._model)
        return self._hook(weakly(self._after_gradient) if is_held else self._after_gradient, key)

    def _read_model(self) -> None:
        self.outline = Outline(self._model)
        self._tell_of_limits()

        layers = list(self.outline.layers()) if self._has_activations else []
        self._lasting_layers = [each for each in layers if self.outline.can_stay_hooked(each[1])]
        self._passing_layers = [e for e in layers if not self.outline.can_stay_hooked(e[1])]

        self._gradient_hooks = GradientHooks(self.outline.weights, self._hook_for_leaf)
        self._gradient_hooks.renew()
        if not self._is_model_called:
            self._hook_parts()

    def _unhook_members(self) -> None:
        self._unhook_layers()
        remove(self._part_handles)
        self._gradient_hooks.close()

    def _unhook_layers(self) -> None:
        remove(self._layer_handles)
        remove(self._pass_handles)

    def _hook_parts(self) -> None:
        for part in self.outline.parts():
            self._part_handles += self._hook_around(part, self._before_part, self._after_part)

    def _listen_to_layers(self) -> None:
        for handles, layers in (
            (self._layer_handles, self._lasting_layers),
            (self._pass_handles, self._passing_layers),
        ):
            if not handles:
                for name, module in layers:
                    hook = self._hook(self._after_layer, name)
                    handles.append(kept_from_copies(module.register_forward_hook(hook)))

    def _tell_of_limits(self) -> None:
        if self.outline.has_compiled_layers:
            self._tell_of_unseen("a hook inside a compiled layer would change its arithmetic")
        if self.outline.why_weights_are_hidden:
            self._guard.report("weights", Unloggable(self.outline.why_weights_are_hidden))
        if any(weight.is_shard() for _, weight in self.outline.weights):
            self._guard.warn_once(
                "shards",
                "the model is sharded: weights, gradients and their norms are logged for this "
                "rank's shard alone",
            )

    def _tell_of_unseen(self, reason: str) -> None:
        if self._has_activations:
            advice = "Pass activations=False to do without"
            self._guard.report("activations", Unloggable(f"{reason}. {advice}"))


def _learned_from(part: Any, output: object) -> list[Any]:
    """Those of a part's outputs that gradients can flow through, unlike a mask or a score."""
    # Under a reentrant checkpoint no output has a graph yet.
    is_trained = not torch.is_grad_enabled() and any(p.requires_grad for p in part.parameters())
    return [each for each in float_tensors(output) if is_trained or each.grad_fn is not None]

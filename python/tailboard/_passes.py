"""Follows a PyTorch model's forward and backward passes, and owns the hooks that it takes.

A forward pass is a call of the model. Some training code, as in Lightning, calls only the model's
parts: then the pass lasts from the first such call until the backward pass. Of a model that is
compiled from outside, only the gradients are seen.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, Protocol

from ._guard import Guard, Unloggable
from ._hooks import Hook, call_after_backward, is_in_backward, is_training, remove
from ._layers import float_tensors
from ._outline import Named, Outline, is_sequential


class Listener(Protocol):
    """What is told of the passes, in this order. A backward pass may be left out, or repeated."""

    def begin_forward(self, outline: Outline) -> None: ...

    def add_activation(self, layer: str | None, name: str, value: object) -> None: ...

    def check_output(self, output: object) -> None: ...

    def end_forward(self) -> None: ...

    def end_backward(self, arrived: list[Named]) -> None: ...


class Passes:
    """Hooks the model from now until `close`."""

    def __init__(self, model: Any, listener: Listener, guard: Guard, has_activations: bool) -> None:
        self._model = model
        self._listener = listener
        self._guard = guard
        self._has_activations = has_activations

        self.sees_forward = False  # of the model or of its parts
        self._is_model_called = False
        self._is_in_forward = False
        self._depth = 0  # of the calls of the model that are under way
        self._is_end_queued = False
        self._arrived: list[Named] = []  # weights, as their gradients came

        self._model_handles: list[Any] = []
        self._part_handles: list[Any] = []
        self._layer_handles: list[Any] = []
        self._pass_handles: list[Any] = []  # on layers that cannot stay hooked
        self._weight_handles: list[Any] = []
        self._unhooked: list[list[Named]] = []  # those in one list share a leaf

        self._read_model()
        if self.outline.can_stay_hooked(model):
            before, after = self._hook(self._before_model), self._hook(self._after_model)
            self._model_handles = [
                model.register_forward_pre_hook(before, with_kwargs=True),
                model.register_forward_hook(after, always_call=True),
            ]

    def close(self) -> None:
        remove(self._model_handles)
        self._unhook_members()
        self._is_in_forward = False

    def follow_changes(self) -> bool:
        """Moves the hooks if the model has new layers or weights, and says whether it had."""
        if self.outline.is_current():
            self._hook_weights()
            return False
        self._read_model()
        return True

    # The forward pass

    def _before_model(self, model: Any, args: object, kwargs: object) -> None:
        if is_in_backward():
            return
        if not is_training(model):
            self._unhook_layers()
            self._depth = 0
            return

        self._depth += 1
        if self._depth > 1:
            return

        # A part that was called first, such as an embedding, has begun this pass already.
        if self._is_model_called or not self._is_in_forward:
            self._begin_forward()
        self.sees_forward = self._is_model_called = True
        remove(self._part_handles)
        self._listen_to_layers()
        self._add_activation(None, "input", (args, kwargs))

    def _after_model(self, model: Any, args: object, output: object) -> None:
        if not self._depth or is_in_backward():
            return

        self._depth -= 1
        if not self._depth:
            if not is_sequential(self.outline.modules[""]):
                self._add_activation("", self.outline.class_name, output)
            self._take_output(output)
            self._end_forward()

    def _before_part(self, part: Any, args: object, kwargs: object) -> None:
        if is_in_backward():
            return
        if not is_training(self._model):
            self._unhook_layers()
            return

        self.sees_forward = True
        if not self._is_in_forward:
            self._begin_forward()
            self._add_activation(None, "input", (args, kwargs))
        self._listen_to_layers()

    def _after_part(self, part: Any, args: object, output: object) -> None:
        if self._is_in_forward and is_training(self._model) and not is_in_backward():
            self._take_output(output)

    def _after_layer(self, name: str, module: Any, args: object, output: object) -> None:
        if self._is_in_forward and not is_in_backward():
            self._add_activation(name, name, output)

    def _add_activation(self, layer: str | None, name: str, value: object) -> None:
        if self._has_activations:
            self._listener.add_activation(layer, name, value)

    def _take_output(self, output: object) -> None:
        # Reentrant checkpointing nests backward passes, and only the outermost one's end counts.
        for tensor in float_tensors(output):
            if tensor.grad_fn is not None:
                tensor.grad_fn.register_prehook(self._hook(self._before_backward))
        self._listener.check_output(output)

    def _begin_forward(self) -> None:
        self.follow_changes()
        self._is_end_queued = False  # the last backward pass may have raised
        self._arrived = []
        self._listener.begin_forward(self.outline)
        self._is_in_forward = True

    def _end_forward(self) -> None:
        if self._is_in_forward:
            self._is_in_forward = False
            self._depth = 0
            remove(self._pass_handles)
            self._hook_weights()
            self._listener.end_forward()

    # The backward pass

    def _before_backward(self, gradients: object = None) -> None:
        if self._model_handles or self._weight_handles:  # a graph may outlive `close`
            if not self._is_end_queued:
                self._is_end_queued = True
                call_after_backward(self._hook(self._after_backward))
            self._end_forward()

    def _after_gradient(self, weights: list[Named], leaf: Any) -> None:
        if not self.sees_forward and not self._arrived:
            self._tell_of_unseen("watch sees no plain call of the model, or of a child of it")
            self._begin_forward()
            self._is_in_forward = False
        self._before_backward()
        self._arrived += reversed(weights)

    def _after_backward(self) -> None:
        arrived, self._arrived = list(dict.fromkeys(self._arrived)), []
        self._is_end_queued = False
        if arrived:
            self._listener.end_backward(arrived)

    # The hooks

    def _hook(self, method: Callable[..., None], *leading: object) -> Hook:
        return Hook(self._guard, method, *leading)

    def _read_model(self) -> None:
        self.outline = Outline(self._model)
        self._unhook_members()
        self._tell_of_limits()

        layers = list(self.outline.layers()) if self._has_activations else []
        self._lasting_layers = [each for each in layers if self.outline.can_stay_hooked(each[1])]
        self._passing_layers = [e for e in layers if not self.outline.can_stay_hooked(e[1])]

        by_leaf: defaultdict[int, list[Named]] = defaultdict(list)
        for name, weight in self.outline.weights:
            by_leaf[id(weight.leaf)].append((name, weight))
        self._unhooked = list(by_leaf.values())
        self._hook_weights()
        if not self._is_model_called:
            self._hook_parts()

    def _unhook_members(self) -> None:
        self._unhook_layers()
        remove(self._part_handles)
        remove(self._weight_handles)
        self._unhooked = []

    def _unhook_layers(self) -> None:
        remove(self._layer_handles)
        remove(self._pass_handles)

    def _hook_parts(self) -> None:
        before, after = self._hook(self._before_part), self._hook(self._after_part)
        for part in self.outline.parts():
            self._part_handles.append(part.register_forward_pre_hook(before, with_kwargs=True))
            self._part_handles.append(part.register_forward_hook(after))

    def _listen_to_layers(self) -> None:
        for handles, layers in (
            (self._layer_handles, self._lasting_layers),
            (self._pass_handles, self._passing_layers),
        ):
            if not handles:
                for name, module in layers:
                    hook = self._hook(self._after_layer, name)
                    handles.append(module.register_forward_hook(hook))

    def _hook_weights(self) -> None:
        """Frozen and lazy weights can take a hook only once they are trained."""
        waiting = []
        for weights in self._unhooked:
            weight = weights[0][1]
            if weight.leaf.requires_grad and not weight.is_lazy() and weight.leaf.is_leaf:
                hook = self._hook(self._after_gradient, weights)
                self._weight_handles.append(weight.leaf.register_post_accumulate_grad_hook(hook))
            else:
                waiting.append(weights)
        self._unhooked = waiting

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

"""Hooks that a PyTorch training cannot notice, and how they tell which pass they are in."""

from __future__ import annotations

import functools
import logging
from collections.abc import Callable
from typing import Any

import torch

from ._guard import Guard


class Hook:
    """A hook that cannot raise or return a value, and is left out of copies of its model."""

    def __init__(self, guard: Guard, method: Callable[..., None], *leading: object) -> None:
        self._guard = guard
        self._method = functools.partial(method, *leading)

    def __call__(self, *arguments: object) -> None:
        # In a compiled model a hook would split the graph, and so change the arithmetic.
        if torch.compiler.is_compiling() or torch.jit.is_tracing():
            return
        try:
            if (
                torch._C._are_functorch_transforms_active()
            ):  # as in vmap, where no value can be read
                return
            if torch._C._len_torch_dispatch_stack():
                # Selective checkpointing would keep our results, and replay them as the model's.
                with torch.utils._python_dispatch._disable_current_modes():
                    self._method(*arguments)
            else:
                self._method(*arguments)
        except Exception as error:
            self._guard.report("watch", error)

    def __reduce__(self) -> tuple[Any, ...]:
        # A call that does nothing, from the standard library: a saved model loads without us.
        return functools.partial, (logging.getLogger(__name__).log, logging.NOTSET, "")


def remove(handles: list[Any]) -> None:
    while handles:
        handles.pop().remove()


def is_in_backward() -> bool:
    """Checkpointing runs layers again there, and an optimizer may step there."""
    return bool(torch._C._current_graph_task_id() != -1)


def is_training(model: Any) -> bool:
    """Whether a call of the model now would be one that it learns from."""
    if not model.training or torch.is_inference_mode_enabled():
        return False

    # Reentrant checkpointing turns off both kinds of gradient, and `no_grad` only one.
    return bool(torch.is_grad_enabled() or not torch._C._is_fwd_grad_enabled())


def call_after_backward(hook: Hook) -> None:
    """Queued from the queue, it runs after DDP or FSDP has averaged the gradients."""
    queue = torch.autograd.Variable._execution_engine.queue_callback
    queue(lambda: queue(hook))

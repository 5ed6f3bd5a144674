"""Hooks that a PyTorch training cannot notice, and how they tell which pass they are in."""

from __future__ import annotations

import functools
import weakref
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import torch

from ._guard import Guard


class Hook:
    """A hook that cannot raise or return a value."""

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


def weakly(method: Callable[..., None]) -> Callable[..., None]:
    """The garbage collector cannot find a cycle that runs through autograd's hooks."""
    reference = weakref.WeakMethod(method)

    def call(*arguments: object) -> None:
        alive = reference()
        if alive:
            alive(*arguments)

    return call


def kept_from_copies(handle: Any) -> Any:
    """Takes the handle of a module's hook, and has `copy` and `pickle` leave that hook out.

    Even a hook that did nothing would keep a copy from being scripted. Both ask a table of hooks
    itself, and not its class, how to copy it.
    """
    for table in (handle.hooks_dict_ref, *handle.extra_dict_ref):
        table().__reduce_ex__ = functools.partial(_reduce_table, table, handle.hooks_dict_ref)
    return handle


def _reduce_table(table: Any, hooks: Any, protocol: int) -> tuple[Any, ...]:
    others = [each for each in table().items() if not isinstance(hooks().get(each[0]), Hook)]
    return OrderedDict, (), None, None, iter(others)


def remove(handles: list[Any]) -> None:
    while handles:
        handle = handles.pop()
        handle.remove()
        hooks = handle.hooks_dict_ref()
        if hooks is not None and not any(isinstance(each, Hook) for each in hooks.values()):
            for table in (hooks, *(each() for each in handle.extra_dict_ref)):
                getattr(table, "__dict__", {}).pop("__reduce_ex__", None)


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

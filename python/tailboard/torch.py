"""Logs a PyTorch model's weights, activations and gradients, and the step where they go bad."""

from __future__ import annotations

from collections.abc import Callable

import torch

from ._steps import Steps, check_every
from ._writer import Writer

__all__ = ["Watcher", "watch"]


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

    It never waits for another rank, so of a sharded model it logs this rank's shard.
    """
    if not isinstance(writer, Writer):
        raise TypeError(
            "watch(model, writer) needs tailboard's SummaryWriter or Writer as its writer, "
            f"and got a {type(writer).__module__}.{type(writer).__name__}"
        )
    check_every(every)
    return Watcher(model, writer, every, step, activations)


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
        self._steps = Steps(model, writer, every, step, activations)

    def close(self) -> None:
        """Takes the hooks off the model. Closing the writer does so too."""
        self._steps.close()

    def __enter__(self) -> Watcher:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

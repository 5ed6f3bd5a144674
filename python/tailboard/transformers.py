"""A callback for Hugging Face's Trainer that logs its metrics, and watches the model."""

from __future__ import annotations

import numbers
import os
from collections.abc import Mapping
from typing import Any

import transformers

from ._guard import Unloggable
from ._hooks import Hook, is_in_backward, is_training, kept_from_copies, remove
from ._training import TrainingLog, unused_folder
from ._values import to_number

__all__ = ["WatchCallback"]


class WatchCallback(transformers.TrainerCallback):  # type: ignore[misc]
    """Logs the Trainer's metrics, `train/batch_loss` and all that `watch` logs, on rank 0.

    `log_dir` is by default the Trainer's `output_dir`. `every` and `activations` are those of
    `watch`. Steps count from 1, as the Trainer's do.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None = None,
        every: int = 100,
        *,
        activations: bool = True,
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        self._log = TrainingLog(log_dir, every, activations, binary)
        self._handles: list[Any] = []
        self._trial_dir: str | None = None  # in a search for hyperparameters
        self._losses: list[float] = []  # of the batches that are accumulated into this step
        self._are_losses_shares = False

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_handles": []}

    def on_train_begin(self, args: Any, state: Any, control: object, **objects: Any) -> None:
        if not state.is_world_process_zero:
            return

        with self._log.guard("the training"):
            remove(self._handles)  # the Trainer does not tell of a training that raised
            self._trial_dir = None
            if state.is_hyper_param_search:
                self._trial_dir = unused_folder(self._folder(args), "trial_")
            self._log.open(self._folder(args), state.global_step + 1 if state.global_step else None)
            if self._log.writer:
                model = objects["model"]
                self._log.writer.add_text("args", args.to_json_string(), state.global_step)
                self._log.watch(model)
                hook = Hook(self._log.guard, self._after_model)
                handle = model.register_forward_hook(hook, with_kwargs=True)
                self._handles.append(kept_from_copies(handle))

    def on_step_begin(self, args: Any, state: Any, control: object, **objects: Any) -> None:
        self._log.step = state.global_step + 1
        self._losses = []

    def on_step_end(self, args: Any, state: Any, control: object, **objects: Any) -> None:
        """The Trainer's own `loss` is an average, which by default leaves out non-finite values."""
        if not self._log.writer:
            return

        with self._log.guard("train/batch_loss"):
            if not self._losses:
                raise Unloggable("the model is compiled, or does not return its loss")
            loss = sum(self._losses)
            if not self._are_losses_shares:
                loss /= len(self._losses)
            elif getattr(args, "average_tokens_across_devices", False):
                loss *= args.world_size
            self._log.writer.add_scalar("train/batch_loss", loss, self._log.step)

    def on_log(self, args: Any, state: Any, control: object, **objects: Any) -> None:
        if not state.is_world_process_zero:
            return

        is_alone = not self._log.writer  # an evaluation outside of training
        with self._log.guard("metrics"):
            if is_alone:
                self._log.open(self._folder(args))
            for name, value in (objects.get("logs") or {}).items():
                if self._log.writer and isinstance(value, numbers.Real):
                    self._log.writer.add_scalar(_tag(name), value, state.global_step)
        if is_alone:
            self._log.close()

    def on_train_end(self, args: Any, state: Any, control: object, **objects: Any) -> None:
        remove(self._handles)
        self._log.close()

    def _folder(self, args: Any) -> str:
        return self._trial_dir or self._log.log_dir or os.fspath(args.output_dir)

    def _after_model(self, model: Any, args: object, kwargs: Any, output: Any) -> None:
        if not is_training(model) or is_in_backward():
            return

        if isinstance(output, Mapping):
            output = output.get("loss")
        elif isinstance(output, tuple):
            output = output[0]
        if getattr(output, "ndim", None) == 0:
            self._losses.append(to_number(output))
            # A model that is told the size of the whole step returns this batch's share.
            self._are_losses_shares = kwargs.get("num_items_in_batch") is not None


def _tag(name: str) -> str:
    """As the Trainer names it for TensorBoard."""
    phase, _, rest = name.partition("_")
    return f"{phase}/{rest}" if phase in ("eval", "test") and rest else f"train/{name}"

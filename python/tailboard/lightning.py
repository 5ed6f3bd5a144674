"""A Lightning callback that logs the loss, and watches the model."""

from __future__ import annotations

import contextlib
import importlib
import os
from collections.abc import Mapping
from typing import Any

from ._guard import Unloggable
from ._training import TrainingLog, unused_folder
from ._values import to_number

__all__ = ["WatchCallback"]


def _make_base() -> Any:
    """Lightning comes as two packages, and each knows only its own kind of callback."""
    bases = []
    for package in ("lightning.pytorch", "pytorch_lightning"):
        with contextlib.suppress(ImportError):
            bases.append(importlib.import_module(package).Callback)
    if not bases:
        raise ModuleNotFoundError("tailboard.lightning needs lightning or pytorch_lightning")
    return type("Base", tuple(bases), {})


_Base = _make_base()


class WatchCallback(_Base):  # type: ignore[misc, valid-type]
    """Logs `batch_loss` at each `trainer.global_step`, and all that `watch` logs, on rank 0.

    `log_dir` is by default in or beside the folder of the trainer's logger. `every` and
    `activations` are those of `watch`.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None = None,
        every: int = 100,
        *,
        activations: bool = True,
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__()
        self._log = TrainingLog(log_dir, every, activations, binary)
        self._losses: list[float] = []  # of the batches that are accumulated into this step

    def on_train_start(self, trainer: Any, pl_module: Any) -> None:
        if trainer.is_global_zero and not trainer.fast_dev_run:
            with self._log.guard("the training"):
                self._losses = []
                folder = self._log.log_dir or _default_dir(trainer)
                self._log.open(folder, trainer.global_step or None)
                self._log.watch(_outermost(trainer, pl_module))

    def on_train_batch_start(
        self, trainer: Any, pl_module: Any, batch: object, batch_idx: int
    ) -> None:
        self._log.step = trainer.global_step

    def on_train_batch_end(
        self, trainer: Any, pl_module: Any, outputs: object, batch: object, batch_idx: int
    ) -> None:
        if not self._log.writer:
            return

        with self._log.guard("batch_loss"):
            loss = outputs.get("loss") if isinstance(outputs, Mapping) else outputs
            if loss is not None:
                self._losses.append(to_number(loss))
            elif not pl_module.automatic_optimization:
                raise Unloggable("training_step does not return it")

        if trainer.global_step != self._log.step and self._losses:
            # Where Lightning accumulates, it has divided each loss by the number of batches.
            count = 1 if pl_module.automatic_optimization else len(self._losses)
            self._log.writer.add_scalar("batch_loss", sum(self._losses) / count, self._log.step)
            self._losses = []

    def on_train_end(self, trainer: Any, pl_module: Any) -> None:
        self._log.close()

    def on_exception(self, trainer: Any, pl_module: Any, exception: BaseException) -> None:
        self._log.close()


def _default_dir(trainer: Any) -> str:
    """`trainer.log_dir` would wait for the other ranks."""
    folder = getattr(trainer.logger, "log_dir", None)
    if not folder or "://" in str(folder):
        root = "." if "://" in trainer.default_root_dir else trainer.default_root_dir
        return unused_folder(os.path.join(root, "lightning_logs"), "version_")

    # In a folder with an event file, tailboard would no longer read the CSVLogger's table.
    has_events = any(kind.__name__ == "TensorBoardLogger" for kind in type(trainer.logger).__mro__)
    return os.fspath(folder) if has_events else f"{os.path.normpath(folder)}_tailboard"


def _outermost(trainer: Any, pl_module: Any) -> Any:
    """Only FSDP1's wrapper knows where the weights are. DDP's would add `module.` to the tags."""
    return trainer.model if hasattr(trainer.model, "_fsdp_wrapped_module") else pl_module

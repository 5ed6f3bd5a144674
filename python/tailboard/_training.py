"""What the callbacks for Lightning and for Hugging Face's Trainer have in common."""

from __future__ import annotations

import itertools
import os
from typing import Any

from ._guard import Guard
from ._program import find_binary
from ._steps import check_every
from ._writer import Writer
from .torch import watch


class TrainingLog:
    """A writer and `watch`, from `open` until `close`. Only its construction can raise."""

    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None,
        every: int,
        activations: bool,
        binary: str | os.PathLike[str] | None,
    ) -> None:
        check_every(every)

        self.guard = Guard()
        self.writer: Writer | None = None
        self.log_dir = None if log_dir is None else os.fspath(log_dir)
        self.step = 0  # the one that is under way
        self._every = every
        self._activations = activations
        self._binary = find_binary(binary)

    def __reduce__(self) -> tuple[Any, ...]:
        """Frameworks copy their callbacks, and send them to other processes."""
        return TrainingLog, (self.log_dir, self._every, self._activations, self._binary)

    def open(self, folder: str, resumed_step: int | None = None) -> None:
        """`resumed_step` supersedes what an earlier attempt logged from that step on."""
        self.close()
        with self.guard(folder):
            self.writer = Writer(folder, purge_step=resumed_step, binary=self._binary)

    def watch(self, model: Any) -> None:
        if self.writer:
            with self.guard("watch"):
                watch(
                    model,
                    self.writer,
                    self._every,
                    step=lambda: self.step,
                    activations=self._activations,
                )

    def close(self) -> None:
        writer, self.writer = self.writer, None
        if writer:
            writer.close()


def unused_folder(parent: str, prefix: str) -> str:
    """The first of PREFIX0, PREFIX1 and so on that is not there yet."""
    folders = (os.path.join(parent, f"{prefix}{number}") for number in itertools.count())
    return next(each for each in folders if not os.path.exists(each))

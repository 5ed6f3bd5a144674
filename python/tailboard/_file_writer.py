"""A writer's `file_writer`, through which libraries log messages of their own making."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._guard import Unloggable

if TYPE_CHECKING:
    from ._writer import Writer


class FileWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.get_logdir = writer.get_logdir
        self.flush = writer.flush
        self.close = writer.close

    def add_summary(
        self, summary: Any, global_step: object = None, walltime: float | None = None
    ) -> None:
        """Logs a Summary message, or its bytes. The step is 0 unless it is given."""
        with self._writer._guard("add_summary"):
            packed = summary if isinstance(summary, bytes) else summary.SerializeToString()
            self._writer._send_packed(packed, 0 if global_step is None else global_step, walltime)

    def add_event(self, event: Any, step: object = None, walltime: float | None = None) -> None:
        """Logs an Event message that holds a summary."""
        with self._writer._guard("add_event"):
            if not event.HasField("summary"):
                raise Unloggable("tailboard logs only events that hold a summary")
            self.add_summary(event.summary, event.step if step is None else step, walltime)

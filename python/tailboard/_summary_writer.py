"""SummaryWriter: a Writer with the folders, tags, steps and pixels of PyTorch's."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping

from . import _images, _summaries
from ._values import Array, to_number, to_text
from ._writer import Writer

_GRID_COLUMNS = 8
_DEFAULT_MAX_BINS = 256  # the recorder's


class SummaryWriter(Writer):
    """Takes the place of PyTorch's or tensorboardX's SummaryWriter: change only the import.

    Where those two differ in what they write, this follows PyTorch.
    """

    def add_scalar(
        self,
        tag: str,
        scalar_value: object,
        global_step: object = None,
        walltime: float | None = None,
        new_style: bool | str = False,
        double_precision: bool | str = False,
        *,
        display_name: str = "",
        summary_description: str = "",
    ) -> None:
        """Logs one number: as float64 with both `new_style` and `double_precision`.

        Strings in those two places are tensorboardX's `display_name` and `summary_description`.
        """
        if new_style is True and double_precision is True:
            with self._guard(tag):
                number = float(to_number(scalar_value))
                value = _summaries.float64_scalar(number)
                self._send_value("_scalar", tag, value, global_step, walltime)
                self._hasten_nonfinite(number)
            return

        if isinstance(new_style, str):
            display_name = new_style
        if isinstance(double_precision, str):
            summary_description = double_precision
        words = {"display_name": display_name, "summary_description": summary_description}
        super().add_scalar(tag, scalar_value, global_step, walltime, False, False, **words)

    def add_text(
        self,
        tag: str,
        text_string: object,
        global_step: object = None,
        walltime: float | None = None,
    ) -> None:
        """Logs text as `tag/text_summary`."""
        with self._guard(tag):
            super().add_text(f"{to_text(tag)}/text_summary", text_string, global_step, walltime)

    def add_hparams(
        self,
        hparam_dict: Mapping[str, object],
        metric_dict: Mapping[str, object] | None = None,
        hparam_domain_discrete: object = None,
        run_name: str | None = None,
        global_step: object = None,
        *,
        name: str | None = None,
    ) -> None:
        """Logs a trial in the subfolder `run_name`, which by default is named after the time.

        tensorboardX's order works too: the name third, and the step fourth.
        """
        if isinstance(hparam_domain_discrete, str):
            name = hparam_domain_discrete
        name = name or str(time.time())
        super().add_hparams(hparam_dict, metric_dict, None, run_name, global_step, name=name)

    def _choose_folder(self, given: str | os.PathLike[str] | None, comment: str) -> str:
        return super()._choose_folder(given or None, comment)

    def _place_of_scalar(self, main_tag: str, key: object) -> tuple[str, str | None]:
        return main_tag, f"{main_tag.replace('/', '_')}_{key}"

    def _step_when_none_is_given(self, kind: str, tag: str) -> int:
        return 0

    def _bin_histogram(self, values: Array, bins: object, max_bins: int | None) -> bytes | None:
        if bins is None or (isinstance(bins, str) and bins == "tensorflow"):
            if not max_bins or max_bins >= _DEFAULT_MAX_BINS:
                return None
            bins = max_bins
        return _summaries.binned_histogram(values, bins, max_bins)

    def _arrange_batch(self, batch: Array) -> Array:
        return _images.to_colour_bytes(_images.to_grid(batch, _GRID_COLUMNS), white=1)

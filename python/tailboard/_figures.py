"""The norms of each layer's gradient and update, for any framework.

All is worked out on the host in float64, one tensor at a time. So the device needs no room for it,
and the square of a vanishing gradient is not rounded to zero.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ._values import Array, to_array

MAX_COPIED_VALUES = 1 << 26
MIN_SAMPLE = 1 << 16

Figure = tuple[str, float]  # a tag and its value


def sum_of_squares(tensor: Any) -> float:
    values = to_array(tensor).ravel()
    return float(np.einsum("i,i", values, values, dtype=np.float64))


def gradient_norms(squares: Iterable[tuple[str, float]]) -> Iterator[Figure]:
    """Takes each weight's layer, and the sum of the squares of its gradient."""
    totals: defaultdict[str, float] = defaultdict(float)
    for layer, each in squares:
        totals[layer] += each

    for layer, total in totals.items():
        if math.isfinite(total):
            yield f"grad_norm/{layer}", math.sqrt(total)


class Snapshot:
    """A copy of weights, each given with its layer. Of a large model it keeps an even sample."""

    def __init__(self, weights: Sequence[tuple[str, Any]]) -> None:
        self._weights = weights
        total = sum(math.prod(weight.shape) for _, weight in weights)
        self._thinning = math.ceil(total / MAX_COPIED_VALUES)
        self._copies = [self._sample(weight).copy() for _, weight in weights]

    def update_ratios(self) -> Iterator[Figure]:
        """The norm of each layer's change since the copy, over the norm of the copy."""
        changes: defaultdict[str, float] = defaultdict(float)
        sizes: defaultdict[str, float] = defaultdict(float)
        sampled = set()
        for (layer, weight), before in zip(self._weights, self._copies):
            scale = math.prod(weight.shape) / before.size if before.size else 1
            with np.errstate(all="ignore"):
                changes[layer] += scale * sum_of_squares(self._sample(weight) - before)
            sizes[layer] += scale * sum_of_squares(before)
            if scale > 1:
                sampled.add(layer)

        for layer, change in changes.items():
            # A sample may miss the few rows of an embedding that changed.
            is_known = change > 0 or layer not in sampled
            if is_known and sizes[layer] > 0 and math.isfinite(change + sizes[layer]):
                yield f"update_ratio/{layer}", math.sqrt(change) / math.sqrt(sizes[layer])

    def _sample(self, weight: Any) -> Array:
        values = to_array(weight).ravel()
        stride = max(1, min(self._thinning, values.size // MIN_SAMPLE))
        while stride > 1 and math.gcd(stride, values.size) > 1:  # or it would skip whole columns
            stride += 1
        return values[::stride]

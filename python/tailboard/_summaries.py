"""The values for which the recorder has no line of their own, as TensorFlow's messages.

Each public function gives the fields of a `Summary.Value` other than its tag. proto/event.proto and
proto/layout.proto name most of the field numbers.
"""

from __future__ import annotations

import io
import wave
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _protobuf as pb
from ._guard import Unloggable
from ._values import Array, to_array, to_number, to_numpy

LAYOUT_TAG = "custom_scalars__config__"

_SIMPLE_VALUE, _HISTOGRAM, _AUDIO, _TENSOR, _METADATA = 2, 5, 6, 8, 9  # of a Value
_NONFINITE = 20261  # of a Histogram
_DT_STRING = 7
_DTYPES = {
    **{"f2": 19, "f4": 1, "f8": 2, "c8": 8, "c16": 18, "b1": 10},
    **{"i1": 6, "i2": 5, "i4": 3, "i8": 9, "u1": 4, "u2": 17, "u4": 22, "u8": 23},
}
_MAX_ESTIMATED_BINS = 10_000
_MAX_THRESHOLDS = 127  # as in PyTorch and tensorboardX
_MAX_LEVEL = 2**15 - 1
_MAX_CHANNELS = 8


def with_tag(tag: str, value: bytes) -> bytes:
    """A Summary of that one value."""
    return pb.nested(1, pb.text(1, tag), value)


def _plugin(name: str, content: bytes = b"") -> bytes:
    return pb.nested(_METADATA, pb.nested(1, pb.text(1, name), pb.nested(2, content)))


def _numbers(array: Array) -> bytes:
    dtype = _DTYPES[array.dtype.str[1:]]
    shape = pb.nested(2, *(pb.nested(2, pb.count(1, size)) for size in array.shape))
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return pb.nested(_TENSOR, pb.count(1, dtype), shape, pb.nested(4, content))


def described_scalar(value: float, display_name: str, description: str) -> bytes:
    words = pb.text(2, display_name), pb.text(3, description)
    return pb.float32(_SIMPLE_VALUE, value) + pb.nested(_METADATA, *words)


def float64_scalar(value: float) -> bytes:
    return _plugin("scalars") + _numbers(np.array(value, np.float64))


def tensor(value: object) -> bytes:
    array = to_numpy(value)
    return _plugin("tensor") + _numbers(array if array.dtype.kind == "c" else to_array(array))


def raw_histogram(
    figures: Sequence[object], limits: object, counts: object, more: bytes = b""
) -> bytes:
    """`figures` are the min, the max, the count, the sum and the sum of squares."""
    edges, heights = to_array(limits).ravel(), to_array(counts).ravel()
    if edges.size != heights.size:
        raise Unloggable(f"it has {edges.size} bucket limits for {heights.size} counts")

    fields = [pb.float64(field, to_number(each)) for field, each in enumerate(figures, 1)]
    return pb.nested(_HISTOGRAM, *fields, pb.float64s(6, edges), pb.float64s(7, heights), more)


def _has_far_outliers(finite: Array) -> bool:
    """NumPy's rules take a bin's width from the middle half, and would then make billions."""
    if not finite.size:
        return False
    with np.errstate(all="ignore"):
        low, lower, upper, high = np.percentile(finite, [0, 25, 75, 100])
        width = 2 * (upper - lower) / np.cbrt(finite.size)
        return bool(width > 0 and high - low > _MAX_ESTIMATED_BINS * width)


def binned_histogram(values: Array, bins: Any, max_bins: int | None) -> bytes | None:
    """With the bins of `numpy.histogram`, or None if those do not suit the values.

    Like the recorder's, it counts the non-finite values.
    """
    finite = values[np.isfinite(values)].astype(np.float64)
    if isinstance(bins, str) and _has_far_outliers(finite):
        return None
    choice = bins if isinstance(bins, (int, str)) else to_numpy(bins)
    try:
        with np.errstate(all="ignore"):
            counts, edges = np.histogram(finite, choice)
    except (ValueError, IndexError):  # older NumPy raises the second for a range of no width
        return None
    starts = np.arange(0, counts.size, -(-counts.size // (max_bins or counts.size)))

    # Only a bucket's right edge is stored, so an empty bucket marks where the first begins.
    limits, heights = [*edges[starts], edges[-1]], [0, *np.add.reduceat(counts, starts)]
    ends = (finite.min(), finite.max()) if finite.size else (0, 0)
    with np.errstate(all="ignore"):
        sums = np.nan_to_num([finite.sum(), finite @ finite])

    masks = (np.isnan(values), np.isposinf(values), np.isneginf(values))
    others = (pb.count(field, int(mask.sum())) for field, mask in enumerate(masks, 1))
    figures = [*ends, finite.size, *sums]
    return raw_histogram(figures, limits, heights, pb.nested(_NONFINITE, *others))


def audio(samples: object, sample_rate: object) -> bytes:
    array = to_array(samples)
    frames = np.atleast_1d(array.squeeze())
    if frames.ndim == 1:
        frames = frames[:, np.newaxis]
    elif frames.shape[0] < frames.shape[1]:
        frames = frames.T
    if frames.ndim != 2 or not frames.size or frames.shape[1] > _MAX_CHANNELS:
        raise Unloggable(
            f"its shape is {array.shape}, and a clip needs samples in 1 to {_MAX_CHANNELS} channels"
        )

    if frames.dtype != np.int16:
        frames = np.nan_to_num(frames.astype(np.float64)).clip(-1, 1) * _MAX_LEVEL
    rate = round(to_number(sample_rate))
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((frames.shape[1], 2, rate, len(frames), "NONE", ""))
        sound.writeframes(frames.astype(np.int16).tobytes())

    sizes = pb.float32(1, rate), pb.count(2, frames.shape[1]), pb.count(3, len(frames))
    return pb.nested(_AUDIO, *sizes, pb.nested(4, file.getvalue()), pb.text(5, "audio/wav"))


def raw_pr_curve(rows: Iterable[object]) -> bytes:
    """True and false positives, true and false negatives, precision, and recall."""
    arrays = [to_array(row).ravel() for row in rows]
    sizes = [each.size for each in arrays]
    if len(set(sizes)) > 1 or not sizes[0]:
        raise Unloggable(f"its six lists need one length, above 0, and have {sizes}")
    return _plugin("pr_curves", pb.count(2, sizes[0])) + _numbers(np.array(arrays, np.float32))


def pr_curve(labels: object, predictions: object, thresholds: int, weights: object) -> bytes:
    truths, scores = to_array(labels).astype(np.float64), to_array(predictions)
    size = min(thresholds, _MAX_THRESHOLDS)
    if truths.size != scores.size:
        raise Unloggable(f"it has {truths.size} labels for {scores.size} predictions")
    if size < 2:
        raise Unloggable("it needs 2 thresholds or more")

    shares = to_array(1.0 if weights is None else weights)
    shares = shares.ravel() if shares.size == truths.size else np.broadcast_to(shares, truths.shape)
    with np.errstate(over="ignore"):
        places = np.floor(scores.ravel() * np.float32(size - 1))
    is_counted = (places >= 0) & (places < size)

    def passing_each_threshold(amounts: Array) -> Array:
        weighted = (amounts.ravel() * shares.ravel())[is_counted]
        counts = np.bincount(places[is_counted].astype(np.intp), weighted, size)
        return counts[::-1].cumsum(dtype=np.float64)[::-1]

    def ratio(part: Array, whole: Array) -> Array:
        return np.asarray(part / np.where(whole > 0, whole, 1))

    hits, alarms = passing_each_threshold(truths), passing_each_threshold(1 - truths)
    counts = [hits, alarms, alarms[0] - alarms, hits[0] - hits]
    return raw_pr_curve([*counts, ratio(hits, hits + alarms), ratio(hits, hits[0])])


def layout(categories: Mapping[str, Mapping[str, Sequence[Any]]]) -> bytes:
    packed = b"".join(
        pb.nested(2, pb.text(1, title), *(_chart(name, *each) for name, each in charts.items()))
        for title, charts in categories.items()
    )
    strings = pb.nested(_TENSOR, pb.count(1, _DT_STRING), pb.nested(2), pb.nested(8, packed))
    return _plugin("custom_scalars") + strings


def _chart(title: str, kind: str, tags: Sequence[str]) -> bytes:
    if kind != "Margin":
        return pb.nested(2, pb.text(1, title), pb.nested(2, *(pb.text(1, tag) for tag in tags)))
    if len(tags) != 3:
        raise Unloggable(f"the margin chart {title!r} needs 3 tags: the value, lower and upper")
    margin = pb.nested(1, *(pb.text(field, tag) for field, tag in enumerate(tags, 1)))
    return pb.nested(2, pb.text(1, title), pb.nested(3, margin))

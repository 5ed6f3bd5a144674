"""Makes one picture, height by width by channels, of a batch, of figures, or with boxes on it."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._guard import Unloggable
from ._values import Array, to_array

_WHITE = 255
_RED = (255, 0, 0, 255)
_LINE_PIXELS = 2


def to_batch(value: object, dataformats: str) -> Array:
    """Images by height by width by channels."""
    array = to_array(value)
    axes = dataformats.upper()
    if isinstance(value, (list, tuple)) and "N" not in axes and array.ndim == len(axes) + 1:
        axes = "N" + axes
    if sorted(axes) not in map(sorted, ("HW", "CHW", "NHW", "NCHW")) or len(axes) != array.ndim:
        raise Unloggable(f"its shape {array.shape} does not fit dataformats={dataformats!r}")

    for axis in "NC":
        if axis not in axes:
            array, axes = array[np.newaxis], axis + axes
    array = array.transpose([axes.index(axis) for axis in "NHWC"])

    _, height, width, channels = array.shape
    if not array.size or channels > 4:
        raise Unloggable(
            f"as {dataformats!r} it is {width} by {height} pixels with {channels} channels, "
            "and an image needs pixels with 1 to 4. dataformats= names the axes, as in 'HWC'"
        )
    return array.astype(np.float32) if array.dtype.kind == "b" else array


def to_grid(batch: Array, max_columns: int) -> Array:
    count, height, width, channels = batch.shape
    columns = min(count, max_columns)
    if count % columns:
        batch = np.pad(batch, [(0, -count % columns), (0, 0), (0, 0), (0, 0)])

    rows = batch.reshape(-1, columns, height, width, channels).swapaxes(1, 2)
    return rows.reshape(-1, columns * width, channels)


def to_colour_bytes(image: Array, white: int) -> Array:
    """RGB or RGBA from 0 to 255, of an image in which `white` is the brightest value."""
    if image.dtype != np.uint8:
        with np.errstate(over="ignore"):
            levels = image.astype(np.float32) * (_WHITE / white)
        image = np.nan_to_num(levels).clip(0, _WHITE).astype(np.uint8)
    channels = image.shape[2]
    return image[..., [0, 0, 0, 1][: channels + 2]] if channels < 3 else image


def render_figures(figures: Any, closes: bool) -> Array:
    """A batch of RGB images, from one of Matplotlib's figures or a list of them."""
    figures = figures if isinstance(figures, (list, tuple)) else [figures]
    if not figures or not all(hasattr(each, "set_canvas") for each in figures):
        raise Unloggable("it needs a figure of Matplotlib's, or a list of them")

    images = [_render(each, closes) for each in figures]
    height, width = np.max([each.shape[:2] for each in images], axis=0)
    batch = np.full((len(images), height, width, 3), _WHITE, np.uint8)
    for place, image in zip(batch, images):
        place[: image.shape[0], : image.shape[1]] = image
    return batch


def _render(figure: Any, closes: bool) -> Array:
    own_canvas = figure.canvas
    try:
        canvas = importlib.import_module("matplotlib.backends.backend_agg").FigureCanvasAgg(figure)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3]
    finally:
        figure.set_canvas(own_canvas)
        pyplot = sys.modules.get("matplotlib.pyplot")
        if closes and pyplot:
            pyplot.close(figure)


def to_boxes(value: object) -> Array:
    """A row for each box: its left, top, right and bottom, in pixels."""
    boxes = to_array(value)
    if not boxes.size:
        return np.zeros((0, 4))
    if boxes.ndim not in (1, 2) or boxes.shape[-1] < 4:
        raise Unloggable(f"its boxes have shape {boxes.shape}, and each needs 4 numbers")
    return np.atleast_2d(boxes)[:, :4].astype(np.float64)


def draw_boxes(image: Array, boxes: Array) -> Array:
    """Takes RGB or RGBA bytes. A box with a NaN is left out."""
    image = image.copy()
    reach = max(image.shape) + _LINE_PIXELS
    for box in boxes[~np.isnan(boxes).any(axis=1)].clip(-reach, reach).astype(int):
        (left, right), (top, bottom) = sorted(box[::2]), sorted(box[1::2])
        sides = [(x, x, top, bottom) for x in (left, right)]
        for x0, x1, y0, y1 in sides + [(left, right, y, y) for y in (top, bottom)]:
            image[_stroke(y0, y1), _stroke(x0, x1)] = _RED[: image.shape[2]]
    return image


def _stroke(first: int, last: int) -> slice:
    return slice(max(first, 0), max(last + _LINE_PIXELS, 0))


def draw_labels(image: Array, boxes: Array, labels: str | Sequence[object]) -> Array:
    """Writes each label inside its box's top left corner."""
    labels = [labels] if isinstance(labels, str) else labels
    if len(labels) != len(boxes):
        raise Unloggable(f"there are {len(labels)} labels for {len(boxes)} boxes")
    try:
        picture = importlib.import_module("PIL.Image").fromarray(image)
        pen = importlib.import_module("PIL.ImageDraw").Draw(picture)
    except ImportError:
        raise Unloggable("writing on an image needs the package Pillow") from None

    for box, label in zip(boxes, labels):
        corner = tuple(box[:2].clip(0, max(image.shape)) + _LINE_PIXELS)
        if np.isfinite(box).all():
            pen.rectangle(pen.textbbox(corner, str(label)), fill="red")
            pen.text(corner, str(label), fill="white")
    return np.asarray(picture)


def rescale(image: Array, factor: float) -> Array:
    """Each new pixel is the nearest old one."""
    for axis in (0, 1):
        size = int(image.shape[axis] * factor)
        if size < 1:
            raise Unloggable(f"rescale={factor} leaves no pixels")
        image = image.take(np.arange(size) * image.shape[axis] // size, axis)
    return image

"""What one forward pass of a PyTorch model produced, in the order that it ran."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from ._outline import Named, Outline
from ._weights import Weight, has_values, local

MAX_HELD_BYTES = 256 << 20
_MAX_CALLS = 8  # a recurrent cell would otherwise get a tag for each of its time steps

_WITHOUT_UNITS = ("LogSoftmax", "MultiheadAttention", "Softmax", "Softmax2d", "Softmin")
_NEVER_DEAD = ("LogSigmoid", "Sigmoid", "Softplus", "Softsign", "Tanh")  # no range of input gives 0

Tagged = tuple[str, Any]


class _Output(NamedTuple):
    layer: str | None  # None for the model's input
    tag: str
    tensor: Any  # None if there was no room for it
    version: int


class Layers:
    """Holds the layers' outputs by reference, which costs no arithmetic until they are wanted.

    An output that a later operation changes in place must be copied instead. `overwritten` has
    the tags of those, and each pass adds to it for the next.
    """

    def __init__(self, outline: Outline, overwritten: set[str]) -> None:
        self._outline = outline
        self._overwritten = overwritten
        self._outputs: list[_Output] = []
        self._taken = 0
        self._taken_weights: dict[Weight, str] = {}
        self._calls: dict[str, int] = {}
        self._held_bytes = 0
        self._has_culprit = False
        self._unit_axis = -1
        self.unit_axes: dict[str, int] = {}  # by the tag of each activation layer's output
        self.untrained: set[str] = set()  # tags of outputs with no weight or gradient, as a mask

    def add(self, layer: str | None, tag: str, value: object) -> list[Tagged]:
        """Notes a layer's output. Returns the part of it for which there was no room."""
        call = self._calls[tag] = self._calls.get(tag, 0) + 1
        if call > 1:
            tag += f":{call}" if call <= _MAX_CALLS else ":later"

        # An output's shape does not say where its units are, but the layer that made them does.
        module = self._outline.modules.get(layer or "")
        if isinstance(module, torch.nn.modules.conv._ConvNd):
            self._unit_axis = 1
        elif isinstance(module, (torch.nn.Linear, torch.nn.Embedding, torch.nn.RNNBase)):
            self._unit_axis = -1
        elif isinstance(module, _activation_types()) and layer:
            self.unit_axes[tag] = self._unit_axis

        left_out = []
        outputs = list(float_tensors(value))
        for index, output in enumerate(outputs):
            name = f"{tag}/{index}" if len(outputs) > 1 else tag
            if not output.requires_grad and (layer is None or not self._outline.has_weights(layer)):
                self.untrained.add(name)

            tensor = local(output)
            size = tensor.numel() * tensor.element_size()
            held = None
            if call <= _MAX_CALLS and self._held_bytes + size <= MAX_HELD_BYTES:
                self._held_bytes += size
                held = tensor.detach().clone() if name in self._overwritten else tensor.detach()
            elif not self._has_culprit and not are_finite([tensor]):
                self._has_culprit = True
                held = tensor.detach().clone()
            elif call <= _MAX_CALLS:
                left_out.append((name, tensor))
            else:
                continue
            self._outputs.append(_Output(layer, name, held, _version(held)))
        return left_out

    def take(self) -> Iterator[Tagged]:
        """What has not been taken yet: each layer's weights, and then its output."""
        outputs, self._taken = self._outputs[self._taken :], len(self._outputs)
        for output in outputs:
            if output.layer is not None:
                yield from self.take_weights(output.layer)
            is_intact = output.tensor is not None and _version(output.tensor) == output.version
            if is_intact and has_values(output.tensor):
                yield output.tag, output.tensor

    def take_weights(self, layer: str) -> Iterator[Tagged]:
        """Those not yet taken that could have shaped the layer's output: its parents' too."""
        for name, weight in self._outline.weights_behind(layer):
            if weight not in self._taken_weights and weight.is_readable():
                self._taken_weights[weight] = name
                yield f"weights/{name}", weight.values()

    def weights(self) -> list[Named]:
        """Those taken so far, in the order that their layers ran."""
        return [(name, weight) for weight, name in self._taken_weights.items()]

    def release(self) -> None:
        outputs, self._outputs = self._outputs, []
        for output in outputs:
            if _version(output.tensor) != output.version:
                self._overwritten.add(output.tag)


@functools.cache
def _activation_types() -> tuple[type, ...]:
    names = torch.nn.modules.activation.__all__
    left_out = _WITHOUT_UNITS + _NEVER_DEAD
    return tuple(getattr(torch.nn, name) for name in names if name not in left_out)


def _version(tensor: Any) -> int:
    """The count of its changes in place, which is not kept in inference mode."""
    return 0 if tensor is None or tensor.is_inference() else int(tensor._version)


def float_tensors(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        if value.is_floating_point() and not value.is_nested and has_values(local(value)):
            yield value
    elif isinstance(value, (tuple, list, Mapping)):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from float_tensors(item)


def dead_share(output: Any, unit_axis: int) -> float | None:
    """The share of units that are zero throughout a batch, if it is a finite one."""
    if output.dim() < 2 or not output.numel() or not are_finite([output]):
        return None

    others = [axis for axis in range(output.dim()) if axis != unit_axis % output.dim()]
    is_dead = (output.detach().amax(others) == 0) & (output.detach().amin(others) == 0)
    return int(is_dead.sum()) / len(is_dead)


def are_finite(tensors: Sequence[Any]) -> bool:
    """A sum is the cheapest pass that keeps a NaN or an infinity, and waits for a device once."""
    totals: dict[Any, Any] = {}
    for tensor in tensors:
        total = tensor.detach().sum(dtype=torch.float32 if tensor.dtype == torch.float16 else None)
        totals[total.device] = totals[total.device] + total if total.device in totals else total
    if all(math.isfinite(abs(total.item())) for total in totals.values()):
        return True

    # Finite values can overflow a sum.
    return all(bool(tensor.detach().to_dense().isfinite().all()) for tensor in tensors)

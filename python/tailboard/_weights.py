"""The part of a PyTorch weight that this process holds, however the model is sharded.

Nothing here gathers a weight. That takes every rank, and the others may not be watching. While a
layer runs, FSDP puts whole weights in it and then frees them, so the lasting shards are taken from
FSDP's own records.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import torch

from ._values import is_freed

Slot = tuple[int, str]  # the id of a module, and the name of a parameter in it


class Weight:
    """An ordinary parameter, or a DTensor as FSDP2 and tensor parallelism make them."""

    def __init__(self, parameter: Any) -> None:
        self.parameter = parameter  # what an optimizer holds
        self.leaf = parameter  # what the backward pass gives a gradient to

    def values(self) -> Any:
        """Not a copy: it follows the updates."""
        return local(self.parameter)

    def gradient(self) -> Any:
        """None if there is none."""
        return local(self.parameter.grad) if self.parameter.is_leaf else None

    def is_lazy(self) -> bool:
        return isinstance(self.parameter, torch.nn.parameter.UninitializedParameter)

    def is_readable(self) -> bool:
        return not self.is_lazy() and has_values(self.values())

    def is_shard(self) -> bool:
        return not self.is_lazy() and self.values().numel() < self.parameter.numel()


class FlatWeight(Weight):
    """FSDP1 joins a unit's weights into one flat parameter, and gives each rank a stretch of it."""

    def __init__(self, flat: Any, index: int) -> None:
        super().__init__(flat._params[index] if flat._params else flat)
        self.leaf = flat
        place = flat._shard_param_infos[index]
        start, size = (place.offset_in_shard, place.numel_in_shard) if place.in_shard else (0, 0)
        self._stretch = slice(start, start + size)
        self._is_shard: bool = size < flat._numels[index]

    def values(self) -> Any:
        return getattr(self.leaf, "_local_shard", self.leaf).detach()[self._stretch]

    def gradient(self) -> Any:
        # Under no_sync it is not yet reduced to this rank's stretch.
        gradient = self.leaf.grad
        if gradient is None or gradient.shape != self.leaf._sharded_size:
            return None
        return gradient[self._stretch] if self.parameter is self.leaf else self.parameter.grad

    def is_shard(self) -> bool:
        return self._is_shard


def local(tensor: Any) -> Any:
    """An operation on a DTensor itself may wait for the other ranks."""
    return getattr(tensor, "_local_tensor", tensor)


def has_values(tensor: Any) -> bool:
    return bool(tensor.numel()) and not is_freed(torch, tensor)


def find_sharded(modules: Iterable[Any]) -> dict[Slot, Weight]:
    found: dict[Slot, Weight] = {}
    for module in modules:
        found.update(_of_fsdp1(module))
        found.update(_of_fsdp2(module))
    return found


def _of_fsdp1(module: Any) -> Iterator[tuple[Slot, Weight]]:
    flat = getattr(module, "_flat_param", None)
    if flat is not None:
        for index, place in enumerate(flat._param_infos):
            yield (id(place.module), place.param_name), FlatWeight(flat, index)


def _of_fsdp2(module: Any) -> Iterator[tuple[Slot, Weight]]:
    if not hasattr(type(module), "_get_fsdp_state"):
        return

    state = module._get_fsdp_state()
    has_several = hasattr(state, "_fsdp_param_groups")  # older versions have one at most
    for group in state._fsdp_param_groups if has_several else [state._fsdp_param_group]:
        for each in group.fsdp_params if group else []:
            weight, place = Weight(each.sharded_param), each._module_info
            yield (id(place.module), place.param_name), weight
            for sharer, name in zip(place.shared_modules, place.shared_param_names):
                yield (id(sharer), name), weight

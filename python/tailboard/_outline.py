"""The layers and weights of a PyTorch model, by the names that they have in tags."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import torch

from ._weights import Weight, find_sharded

_WRAPPED = ("_checkpoint_wrapped_module", "_fsdp_wrapped_module")
_INSIDE_FSDP = "FSDP holds them. Give watch the FSDP wrapper, and not the model inside it"

Named = tuple[str, Weight]


class Outline:
    """The model as it was when this was made. A wrapper and what it wraps have one name."""

    def __init__(self, model: Any) -> None:
        root = getattr(model, "_orig_mod", model)  # torch.compile's wrapper stays out of tags
        named = [(_plain_name(name), module) for name, module in root.named_modules()]
        every_module = [module for _, module in named]

        self.modules: dict[str, Any] = dict(named)
        self.weights: list[Named] = []  # a tied weight is here once, by its first name
        self.has_compiled_layers = any(map(_is_compiled, [model, *every_module]))
        self.why_weights_are_hidden = ""
        self.class_name: str = _plain_type(self.modules[""]).__name__

        self._own: defaultdict[str, list[Named]] = defaultdict(list)
        self._within: defaultdict[str, list[Named]] = defaultdict(list)
        self._by_parameter: defaultdict[int, list[Weight]] = defaultdict(list)  # by its id
        self._find_weights(named)
        # With any hook in it, such a layer gives up its fused inference kernel, and rounds anew.
        self._fusable = [m for m in every_module if isinstance(m, torch.nn.TransformerEncoderLayer)]
        self._within_fusable = {id(m) for each in self._fusable for m in each.modules()}
        # A metric's value may be NaN in a healthy training.
        self._in_metrics = {
            id(m) for each in every_module if _is_metric(each) for m in each.modules()
        }
        self._tables = [table for m in every_module for table in (m._modules, m._parameters)]
        self._members = self._list_members()
        self._modes = [each.training for each in self._fusable]

    def is_current(self) -> bool:
        """Loading with `assign=True`, sharding and adding adapters all replace members."""
        members = self._list_members()
        return (
            len(members) == len(self._members)
            and all(now is then or _is_lent(now) for now, then in zip(members, self._members))
            and self._modes == [each.training for each in self._fusable]
        )

    def weights_behind(self, layer: str) -> Iterator[Named]:
        """Those that could have shaped the layer's output: its parents' own too."""
        for parent in _parents(layer):
            yield from self._own[parent]
        yield from self._within[layer]

    def has_weights(self, layer: str) -> bool:
        return bool(self._within[layer])

    def weights_of(self, optimizer: Any) -> Iterator[Weight]:
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                yield from self._by_parameter.get(id(parameter), [])

    def layers(self) -> Iterator[tuple[str, Any]]:
        """Those whose outputs can be logged in training. A Sequential's is its last layer's."""
        fused = {id(m) for each in self._fusable if not each.training for m in each.modules()}
        left_out = fused | self._in_metrics
        for name, module in self.modules.items():
            if name and not (id(module) in left_out or _is_script(module) or is_sequential(module)):
                yield name, module

    def parts(self) -> Iterator[Any]:
        """What a training step may call in place of the model: its children, and those in lists."""
        for name, module in self.modules.items():
            outer = (self.modules[each] for each in _parents(name)[1:])
            is_part = name and not any(map(_has_forward, outer))
            if is_part and id(module) not in self._in_metrics and self.can_stay_hooked(module):
                yield module

    def can_stay_hooked(self, module: Any) -> bool:
        """Whether it may have a hook when no training pass is under way."""
        return id(module) not in self._within_fusable and not _is_script(module)

    def _list_members(self) -> list[Any]:
        return [member for table in self._tables for member in table.values()]

    def _find_weights(self, named: list[tuple[str, Any]]) -> None:
        sharded: defaultdict[int, dict[str, Weight]] = defaultdict(dict)
        try:
            for (owner, key), weight in find_sharded(module for _, module in named).items():
                sharded[owner][key] = weight
        except AttributeError as error:
            self.why_weights_are_hidden = f"this version of FSDP is unknown to tailboard: {error}"
            return

        plain: dict[int, Weight] = {}
        first_names: dict[Weight, str] = {}
        for layer, module in named:
            own = sharded[id(module)]
            for key, parameter in module._parameters.items():
                if getattr(parameter, "_fsdp_flattened", False):
                    if not any(sharded.values()):
                        self.why_weights_are_hidden = _INSIDE_FSDP
                elif parameter is not None and key not in own:
                    own[key] = plain.setdefault(id(parameter), Weight(parameter))

            for key, weight in own.items():
                name = f"{layer}.{key}" if layer else key
                first_names.setdefault(weight, name)
                self._own[layer].append((name, weight))
                for each in (*_parents(layer), layer):
                    self._within[each].append((name, weight))

        for weight, name in first_names.items():
            self.weights.append((name, weight))
            self._by_parameter[id(weight.parameter)].append(weight)


def is_sequential(module: Any) -> bool:
    return _plain_type(module) is torch.nn.Sequential


def _is_lent(member: Any) -> bool:
    """`functional_call` and FSDP1 put plain tensors in the place of weights for one pass."""
    return isinstance(member, torch.Tensor) and not isinstance(member, torch.nn.Parameter)


def _plain_name(name: str) -> str:
    return ".".join(each for each in name.split(".") if each not in _WRAPPED)


def _plain_type(module: Any) -> type:
    """FSDP2 gives a module a class of its own making."""
    kind: type = type(module)
    return kind.__bases__[-1] if hasattr(kind, "_get_fsdp_state") else kind


def _parents(layer: str) -> list[str]:
    """From the model itself, whose name is empty, inward."""
    path = layer.split(".") if layer else []
    return [".".join(path[:depth]) for depth in range(len(path))]


def _has_forward(module: Any) -> bool:
    return _is_script(module) or type(module).forward is not torch.nn.Module.forward


def _is_metric(module: Any) -> bool:
    return any(kind.__module__.startswith("torchmetrics.") for kind in type(module).__mro__)


def _is_script(module: Any) -> bool:
    """TorchScript takes no Python hooks."""
    return isinstance(module, torch.jit.ScriptModule)


def _is_compiled(module: Any) -> bool:
    is_wrapper = "_orig_mod" in module._modules
    return is_wrapper or _is_script(module) or module._compiled_call_impl is not None

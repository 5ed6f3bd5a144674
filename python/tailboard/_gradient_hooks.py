"""Keeps a hook on each weight of a PyTorch model, which runs as its gradient arrives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ._hooks import Hook, remove
from ._outline import Named


class GradientHooks:
    """Each hook is made from a key to `by_leaf`. One that held its weight would never be freed."""

    def __init__(self, weights: list[Named], make_hook: Callable[[int], Hook]) -> None:
        self.by_leaf: defaultdict[int, list[Named]] = defaultdict(list)
        for name, weight in weights:
            self.by_leaf[id(weight.leaf)].append((name, weight))

        self._make_hook = make_hook
        self._handles: list[Any] = []
        self._attributes: dict[int, dict[str, Any]] = {}  # of each leaf that is hooked

    def renew(self) -> None:
        """Frozen and lazy weights can take a hook only once they are trained."""
        for key, weights in self.by_leaf.items():
            weight = weights[0][1]
            leaf = weight.leaf
            if key not in self._attributes:
                if leaf.requires_grad and not weight.is_lazy() and leaf.is_leaf:
                    hook = self._make_hook(key)
                    self._handles.append(leaf.register_post_accumulate_grad_hook(hook))
                    self._attributes[key] = vars(leaf)
            elif self._attributes[key] is not vars(leaf):
                # `swap_tensors` has swapped its attributes, and cut its hooks off from autograd.
                leaf._post_accumulate_grad_hooks = leaf._post_accumulate_grad_hooks
                self._attributes[key] = vars(leaf)

    def close(self) -> None:
        remove(self._handles)
        self.by_leaf.clear()

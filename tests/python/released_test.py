"""A call that a release's Python package took is still taken. tests/releases has the recordings."""

import inspect
import subprocess
import sys
from inspect import Parameter
from pathlib import Path

import pytest

import tailboard

RELEASES = Path(__file__).parent.parent / "releases"
BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)

# A method that only warns that it is unsupported is free to get real parameters.
PLACEHOLDER = "(self, *args, **kwargs)"


def parse(text):
    """Each name's signature, or None if it is no function or promises no parameters."""
    found = {}
    for line in text.splitlines():
        name, _, parameters = line.removesuffix(PLACEHOLDER).partition("(")
        function = parameters and eval(f"lambda {parameters[:-1]}: None")
        found[name] = inspect.signature(function) if function else None
    return found


def changes(old, new):
    """What would break a call that the `old` signature took."""
    now = new.parameters
    places = [name for name, each in now.items() if each.kind in BY_PLACE]

    for place, (name, was) in enumerate(old.parameters.items()):
        if was.kind in VARIADIC:
            if all(each.kind != was.kind for each in now.values()):
                yield f"{was} is gone"
        elif name not in now or (was.kind in BY_NAME and now[name].kind not in BY_NAME):
            yield f"{name} is gone"
        elif was.kind in BY_PLACE and places[place : place + 1] != [name]:
            yield f"{name} has moved"
        elif was.default is not was.empty and now[name].default != was.default:
            yield f"{name} lost its default"

    for name, each in now.items():
        if name not in old.parameters and each.default is each.empty and each.kind not in VARIADIC:
            yield f"{name} is new and required"


def breaks(recorded, current):
    now = parse(current)
    for name, old in parse(recorded).items():
        if name not in now or (old and not now[name]):
            yield f"{name} is gone"
        elif old:
            yield from (f"{name}: {change}" for change in changes(old, now[name]))


@pytest.mark.parametrize("version", sorted(p.parent.name for p in RELEASES.glob("*/python.txt")))
def test_the_package_takes_the_calls_of_a_release(version):
    folder = Path(tailboard.__file__).parent.parent
    command = [sys.executable, "-B", RELEASES / "signatures.py", folder]
    current = subprocess.check_output(command, text=True)

    assert list(breaks((RELEASES / version / "python.txt").read_text(), current)) == []


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ("f(a=0, b=1, c=2, new=3, *, more=4, **rest)\ng()", []),
        ("g(a, b=1, *, c=2, **rest)", ["f is gone"]),
        ("f(a, b=1, **rest)", ["f: c is gone"]),
        ("f(a, b=1, *, c=2)", ["f: **rest is gone"]),
        ("f(a, new=0, b=1, *, c=2, **rest)", ["f: b has moved"]),
        ("f(a, b=5, *, c=2, **rest)", ["f: b lost its default"]),
        ("f(a, b=1, *, c=2, new, **rest)", ["f: new is new and required"]),
    ],
)
def test_a_signature_may_only_grow(current, expected):
    assert list(breaks("f(a, b=1, *, c=2, **rest)", current)) == expected

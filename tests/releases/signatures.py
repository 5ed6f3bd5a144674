"""Prints the public names of the package in a folder, with their parameters: signatures.py DIR."""

import importlib
import inspect
import pkgutil
import sys
from unittest import mock

LITERALS = (type(None), bool, int, float, str)
PUBLIC_DUNDERS = ("__init__", "__enter__", "__exit__")


def stub_frameworks():
    """Signatures need no framework, but the modules that have them import one."""
    keras = mock.MagicMock()
    keras.callbacks.Callback = object
    transformers = mock.MagicMock(TrainerCallback=object)
    sys.modules.update(keras=keras, torch=mock.MagicMock(), transformers=transformers)
    sys.modules["pytorch_lightning"] = mock.MagicMock(Callback=object)


def describe(name, member):
    if not inspect.isfunction(member):
        return name

    def plain(parameter):
        default = parameter.default
        is_spelled = default is parameter.empty or isinstance(default, LITERALS)
        return parameter.replace(annotation=parameter.empty, default=default if is_spelled else ...)

    parameters = inspect.signature(member).parameters.values()
    return f"{name}{inspect.Signature([plain(each) for each in parameters])}"


def members_of(owner):
    """A class's own and those of its bases in the package, so that a method is free to move."""
    bases = [base for base in owner.__mro__ if base.__module__.split(".")[0] == "tailboard"]
    names = {name for base in bases for name in vars(base)}
    return sorted(name for name in names if not name.startswith("_") or name in PUBLIC_DUNDERS)


def public_modules():
    package = importlib.import_module("tailboard")
    yield package

    for each in pkgutil.iter_modules(package.__path__):
        try:
            if not each.name.startswith("_"):
                yield importlib.import_module(f"tailboard.{each.name}")
        except ImportError as error:
            print(f"{each.name} is left out until stub_frameworks helps: {error}", file=sys.stderr)


def main(folder):
    sys.path.insert(0, folder)
    stub_frameworks()

    for module in public_modules():
        for name in getattr(module, "__all__", []):
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            print(describe(path, value))
            for member in members_of(value) if inspect.isclass(value) else []:
                print(describe(f"{path}.{member}", getattr(value, member)))


if __name__ == "__main__":
    main(*sys.argv[1:])

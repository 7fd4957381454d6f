"""Imports a part of the package when one of its names is first used."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from kybos import _fork


def adopt(public: Iterable[object]) -> None:
    """Pickles and tracebacks then name classes as users do, wherever they move."""
    for value in public:
        if isinstance(value, type) and value.__module__.startswith("kybos."):
            value.__module__ = "kybos"


def load_on_demand(
    package: dict[str, Any],
    modules: Mapping[str, Sequence[str]],
    others: Mapping[str, tuple[str, str | None]],
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`.

    `modules` has the public names of each private module, and `others` says for any
    other name which module it is, or which attribute of one.
    """
    homes = {name: home for home, names in modules.items() for name in names}

    def find(name: str) -> object:
        if name in homes:
            with _fork.delay:
                module = importlib.import_module(f"kybos.{homes[name]}")
            found = {each: getattr(module, each) for each in modules[homes[name]]}
            adopt(found.values())
            package.update(found)
            return found[name]
        if name not in others:
            raise AttributeError(f"module 'kybos' has no attribute {name!r}")
        path, attribute = others[name]
        with _fork.delay:
            module = importlib.import_module(path)
        return getattr(module, attribute) if attribute else module

    return find, lambda: sorted({*package, *homes, *others})

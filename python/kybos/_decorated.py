"""What `@kernel` and `@vectorize` have in common."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, Literal, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from kybos._definitions import remember
from kybos._layouts import read_records
from kybos._types import as_default_float

Precision: TypeAlias = Literal["exact", "fast"]


def meanings_of(function: Callable[..., Any]) -> dict[str, Any]:
    """What the parameters' annotations meant at the `def`, where that is known."""
    kept = function.__dict__["_kybos_annotations"]
    return {name: meaning for name, (_, meaning) in kept.items() if name != "return"}


def _look_up(module: str, qualified_name: str) -> object:
    found: object = sys.modules.get(module)
    for name in qualified_name.split("."):
        found = getattr(found, name, None)
    return found


class Decorated:
    """Stands in for a function."""

    __name__: str
    __qualname__: str
    __wrapped__: Callable[..., Any]
    __call__: Callable[..., Any]

    def __init__(
        self,
        function: Callable[..., Any],
        precision: Precision,
        default_float: DTypeLike | None,
    ) -> None:
        remember(function)
        read_records(function)
        if precision not in ("exact", "fast"):
            raise ValueError(f"precision must be 'exact' or 'fast', not {precision!r}")
        functools.update_wrapper(self, function, updated=())
        self._precision = precision
        self._default_float = as_default_float(default_float)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Pickles by name, as for a function, unless the name is the function's."""
        is_named = _look_up(self.__module__, self.__qualname__) is self
        return self.__qualname__ if is_named else self._reduce_by_value()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        reduced = self.__reduce__()
        # Before protocol 4, a dotted name is pickled by pickling its owner.
        is_in_script = isinstance(reduced, str) and self.__module__ == "__main__"
        return (self._restore, ()) if is_in_script and int(protocol) >= 4 else reduced

    @functools.cached_property
    def _restore(self) -> Callable[[], object]:
        """A function of the script, which gives this object.

        Only a function can follow the pickler's own rule: `pickle` sends it by name,
        and cloudpickle sends it by value, with all that the kernel reads.
        """
        (kind, arguments), name = self._reduce_by_value(), self.__qualname__

        def restore() -> object:
            found = _look_up("__main__", name)
            is_here = getattr(found, "__wrapped__", None) is arguments[0]
            return found if is_here else kind(*arguments)

        restore.__module__, restore.__qualname__ = "__main__", f"{name}._restore"
        return restore

    def _reduce_by_value(self) -> tuple[Any, ...]:
        chosen = (self._default_float,) if self._default_float else ()
        return type(self), (self.__wrapped__, self._precision, *chosen)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.__module__}.{self.__qualname__}>"

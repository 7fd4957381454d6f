"""What `@kernel` and `@vectorize` have in common."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from numpy.typing import DTypeLike

from kybos._definitions import remember
from kybos._types import as_default_float

Precision: TypeAlias = Literal["exact", "fast"]


def meanings_of(function: Callable[..., Any]) -> dict[str, Any]:
    """What the parameters' annotations meant at the `def`, where that is known."""
    kept = function.__dict__["_kybos_annotations"]
    return {name: meaning for name, (_, meaning) in kept.items() if name != "return"}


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
        if precision not in ("exact", "fast"):
            raise ValueError(f"precision must be 'exact' or 'fast', not {precision!r}")
        functools.update_wrapper(self, function, updated=())
        self._precision = precision
        self._default_float = as_default_float(default_float)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Pickles by name, as for a function, unless the name is the function's."""
        found: object = sys.modules.get(self.__module__)
        for name in self.__qualname__.split("."):
            found = getattr(found, name, None)
        return self.__qualname__ if found is self else self._reduce_by_value()

    def _reduce_by_value(self) -> tuple[Any, ...]:
        chosen = (self._default_float,) if self._default_float else ()
        return type(self), (self.__wrapped__, self._precision, *chosen)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.__module__}.{self.__qualname__}>"

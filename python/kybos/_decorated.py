"""What `@kernel` and `@vectorize` have in common."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

from kybos._types import remember_source

Precision: TypeAlias = Literal["exact", "fast"]


class Decorated(Protocol):
    """Stands in for a function."""

    __qualname__: str
    __wrapped__: Callable[..., Any]
    _precision: Precision

    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...


def stand_in(
    decorated: Decorated, function: Callable[..., Any], precision: Precision
) -> None:
    remember_source(function)
    if precision not in ("exact", "fast"):
        raise ValueError(f"precision must be 'exact' or 'fast', not {precision!r}")
    functools.update_wrapper(decorated, function, updated=())
    decorated._precision = precision


def reduce(decorated: Decorated) -> str | tuple[Any, ...]:
    """Pickles by name, as for a function, unless the name is the function's."""
    found: object = sys.modules.get(decorated.__module__)
    for name in decorated.__qualname__.split("."):
        found = getattr(found, name, None)
    if found is decorated:
        return decorated.__qualname__
    return type(decorated), (decorated.__wrapped__, decorated._precision)


def show(decorated: Decorated) -> str:
    kind = type(decorated).__name__
    return f"<{kind} {decorated.__module__}.{decorated.__qualname__}>"

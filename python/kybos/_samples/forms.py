"""The form of a kernel's result: a number or an array, or a tuple or record of forms.

In a form, each number or array is `None`. They are its *leaves*, depth first.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from kybos._records import build, field_names, is_record


def parts_of(value: Any) -> list[Any] | None:
    """None for a leaf."""
    if is_record(kind := type(value)):
        return [getattr(value, name) for name in field_names(kind)]
    return list(value) if isinstance(value, tuple) else None


def leaves_of(value: Any) -> list[Any]:
    parts = parts_of(value)
    return [value] if parts is None else [x for y in parts for x in leaves_of(y)]


def fill(form: Any, leaves: Iterable[Any]) -> Any:
    def rebuild(value: Any, rest: Iterator[Any]) -> Any:
        if (parts := parts_of(value)) is None:
            return next(rest)
        return build(type(value), [rebuild(part, rest) for part in parts])

    return rebuild(form, iter(leaves))


def index_in(length: int, key: Any, noun: str) -> int:
    """A negative one counts from the end."""
    if isinstance(key, bool) or not hasattr(key, "__index__"):
        raise TypeError(f"expected an integer for the {noun}, not {key!r}")
    if not -length <= (index := operator.index(key)) < length:
        raise IndexError(f"the sample has no {noun} {index}; it has {length:,}")
    return index % length


def find(form: Any, key: int | str) -> tuple[Any, int]:
    """A part's form and the number of leaves before it. A name may have dots."""
    before = 0
    for step in key.split(".") if isinstance(key, str) else [key]:
        names = field_names(type(form)) if is_record(type(form)) else ()
        parts = parts_of(form) or []
        if not isinstance(step, str):
            index = index_in(len(parts), step, "result")
        elif step in names:
            index = names.index(step)
        else:
            choice = f"choose from {', '.join(names)}" if names else "give its number"
            raise KeyError(f"the sample has no result named {key!r}; {choice}")
        before += sum(len(leaves_of(part)) for part in parts[:index])
        form = parts[index]
    return form, before


def part_of(value: Any, key: int | str) -> Any:
    """What `Sample.result(key)` chooses of one item's result."""
    return value[key] if parts_of(value) is None else find(value, key)[0]

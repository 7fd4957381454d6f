"""Takes a launch's records and tuples apart, into the leaves that `_layouts` names."""

from __future__ import annotations

import functools
import itertools
import numbers
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kybos._complex import ComplexParts, part_type
from kybos._layouts import column_name, dtype_of, join, parts_of
from kybos._records import is_record
from kybos._types import ArrayAnnotation

Flattener: TypeAlias = Callable[[Any], list[Any]]
"""Gives a value's leaves, or raises a TypeError that starts with the part at fault."""


def is_composite(meaning: Any) -> bool:
    is_array = isinstance(meaning, ArrayAnnotation)
    return parts_of(meaning.dtype if is_array else meaning) is not None


def flattener(meaning: Any, path: str) -> Flattener:
    if not is_composite(meaning):
        return lambda value: [value]
    if isinstance(meaning, ArrayAnnotation) and part_type(meaning.dtype):
        return functools.partial(_split_complex, meaning.dtype, path)
    if isinstance(meaning, ArrayAnnotation):
        return _for_array(meaning.dtype, meaning.rank, path)
    parts = parts_of(meaning) or {}
    inner = {key: flattener(part, join(path, key)) for key, part in parts.items()}

    def flatten(value: Any) -> list[Any]:
        _check_form(meaning, len(parts), value, path)
        return [x for key, split in inner.items() for x in split(_part(value, key))]

    return flatten


def _part(value: Any, key: str | int) -> Any:
    return value[key] if isinstance(key, int) else getattr(value, key)


def _describe(value: Any) -> str:
    if type(value) in (tuple, list):
        return f"a {type(value).__name__} of {len(value)}"
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}"
    return type(value).__name__


def _check_form(meaning: Any, count: int, value: Any, path: str) -> None:
    given = type(value)
    if given is meaning:
        return
    if part_type(meaning):
        if not isinstance(value, numbers.Complex | ComplexParts):
            raise TypeError(
                f"`{path}` must be a complex number, not {_describe(value)}"
            )
    elif not is_record(meaning):
        if not isinstance(value, tuple | list) or len(value) != count:
            raise TypeError(
                f"`{path}` must be a tuple of {count}, not {_describe(value)}"
            )
    else:
        name = meaning.__name__
        remedy = f"write `{name}(...)`"
        if issubclass(given, meaning):
            remedy = (
                f"the kernel would run {name}'s methods, so annotate the parameter "
                "with the subclass"
            )
        elif given.__name__ == name:
            remedy = "the class has been defined twice, so define the kernel again too"
        raise TypeError(
            f"`{path}` must be of the class {name}, not {_describe(value)}; {remedy}"
        )


def _split_complex(dtype: np.dtype[Any], path: str, value: Any) -> list[Any]:
    """Takes a complex array, or the complex result that `map` gives."""
    is_complex = isinstance(value, np.ndarray) and value.dtype.type is dtype.type
    if not is_complex and not isinstance(value, ComplexParts):
        raise TypeError(
            f"`{path}` must be a NumPy array of {dtype}, not {_describe(value)}; "
            f"convert it with `np.asarray({path}, np.{dtype})`"
        )
    return [value.real, value.imag]


def _for_array(kind: type, rank: int, path: str) -> Flattener:
    """Takes a structured array, or the record of arrays that `map` gives."""
    columns, arrays = _for_columns(kind, path), flattener(kind, path)

    def flatten(value: Any) -> list[Any]:
        if isinstance(value, np.ndarray) and value.dtype.names is not None:
            if value.ndim != rank:
                raise TypeError(f"`{path}` must have rank {rank}, not {value.ndim}")
            return columns(value)
        if not is_record(type(value)):
            raise TypeError(
                f"`{path}` must be a structured array with the fields of "
                f"{kind.__name__}, not {_describe(value)}; make one with "
                f"`np.array(records, {dtype_of(kind)})`"
            )
        leaves = arrays(value)
        shapes = {tuple(getattr(leaf, "shape", ())) for leaf in leaves}
        if len(shapes) > 1:
            raise ValueError(
                f"`{path}` must hold arrays of one shape, not of "
                + " and ".join(map(str, sorted(shapes)))
            )
        return leaves

    return flatten


def _for_columns(meaning: Any, path: str) -> Flattener:
    if (parts := parts_of(meaning)) is None:
        return lambda column: [column]
    inner = {key: _for_columns(part, join(path, key)) for key, part in parts.items()}

    def column(table: NDArray[Any], key: str | int) -> Any:
        if column_name(key) in (table.dtype.names or ()):
            return table[column_name(key)]
        # NumPy's own way to write a field of several numbers is ("pos", "f8", 3).
        if isinstance(key, int) and table.shape[-1:] == (len(parts),):
            return table[..., key]
        raise TypeError(
            f"`{path}` has no field `{column_name(key)}`; its dtype is {table.dtype}"
        )

    return lambda table: [
        leaf for key, split in inner.items() for leaf in split(column(table, key))
    ]


def align(
    leaves: list[Any], arrays: Iterable[int], written: list[bool], paths: list[str]
) -> Callable[[], None]:
    """Puts copies in place of unaligned arrays, such as a packed array's columns.

    `arrays` has the places of the leaves that are arrays. The function that this
    gives copies back what the kernel wrote.
    """
    hosts = {x: leaves[x] for x in arrays if isinstance(leaves[x], np.ndarray)}
    copies: dict[object, NDArray[Any]] = {}
    for place, column in hosts.items():
        if column.flags.aligned and not any(
            x % column.itemsize for x in column.strides
        ):
            continue
        # A column that is passed twice is still one array.
        where = column.ctypes.data, column.shape, column.strides, column.dtype
        if where not in copies:
            copies[where] = column.copy()
        leaves[place] = copies[where].view()
        leaves[place].flags.writeable = column.flags.writeable

    outputs = [place for place in hosts if written[place]] if copies else []
    for place, other in itertools.product(outputs, hosts):
        is_parted = not np.may_share_memory(leaves[place], leaves[other])
        if is_parted and np.shares_memory(hosts[place], hosts[other]):
            raise ValueError(
                f"`{paths[place]}` is written, and overlaps `{paths[other]}` in a "
                "packed array; pass a copy of one, or give the dtype `align=True`"
            )

    def write_back() -> None:
        for place in outputs:
            if leaves[place] is not hosts[place]:
                hosts[place][...] = leaves[place]

    return write_back

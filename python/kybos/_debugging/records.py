"""Arrays of records, whose elements are instances of their class."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from kybos._complex import ComplexParts, part_type
from kybos._layouts import leaves_of, parts_of
from kybos._records import build, is_record
from kybos._samples import forms
from kybos._types import ArrayAnnotation


class Records:
    def __init__(self, columns: Any) -> None:
        self._columns = columns
        """A record of arrays."""
        self._leaves = forms.leaves_of(columns)
        self.shape, self.size = self._leaves[0].shape, self._leaves[0].size

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getattr__(self, name: str) -> Any:
        column = getattr(self._columns, name)
        return column if isinstance(column, np.ndarray) else Records(column)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return self.__getattr__(index)
        leaves = [column[index] for column in self._leaves]
        chosen = forms.fill(self._columns, leaves)
        return Records(chosen) if leaves[0].ndim else chosen

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, str):
            self[index][...] = value
            return
        leaves = value._leaves if isinstance(value, Records) else forms.leaves_of(value)
        for column, leaf in zip(self._leaves, leaves, strict=True):
            column[index] = leaf

    def __repr__(self) -> str:
        return f"Records({self._columns!r})"

    def copy(self) -> Records:
        return Records(forms.fill(self._columns, (x.copy() for x in self._leaves)))


def joined(value: Any) -> Any:
    """With NumPy's complex numbers in place of the parts that a launch gives."""
    if isinstance(value, ComplexParts):
        return np.asarray(value)[()]
    parts = forms.parts_of(value)
    return value if parts is None else build(type(value), map(joined, parts))


def real_leaves(value: Any) -> Iterator[Any]:
    for leaf in forms.leaves_of(value):
        yield from (np.real(leaf), np.imag(leaf)) if np.iscomplexobj(leaf) else [leaf]


def assemble(meaning: Any, flat: Iterator[Any]) -> Any:
    """A value of an annotation, from its numbers and arrays."""
    if isinstance(meaning, ArrayAnnotation) and is_record(meaning.dtype):
        return Records(assemble(meaning.dtype, flat))
    if part_type(meaning.dtype if isinstance(meaning, ArrayAnnotation) else meaning):
        return joined(ComplexParts(next(flat), next(flat)))
    if (parts := parts_of(meaning)) is None:
        return next(flat)
    kind = meaning if is_record(meaning) else tuple
    return build(kind, [assemble(part, flat) for part in parts.values()])


def zeros(shape: Any, dtype: Any = float) -> Any:
    if not is_record(dtype):
        return np.zeros(shape, dtype)
    meaning = ArrayAnnotation(dtype)
    return assemble(
        meaning, (np.zeros(shape, x.dtype) for _, x in leaves_of(meaning, ""))
    )

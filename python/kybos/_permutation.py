"""A shuffle of any length that takes no memory."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kybos import _native
from kybos._native import Array
from kybos._operands import read, refuse_missing

_CHUNK = 4096


class Permutation:
    """A random order of `range(n)`, which is computed and not stored.

    It is the order of `Generator(seed).permutation(n)`. `p[i]` is an integer. A slice,
    or an array of indices, gives an i64 `Array` on the current device.

    Args:
        n: The number of elements, which is below 2**63.
        seed: An integer in [0, 2**64).

    Example:
        >>> p = kb.Permutation(10**12, seed=7)
        >>> p.index(p[123])
        123
    """

    def __init__(self, n: SupportsIndex, seed: SupportsIndex) -> None:
        self._core = _native.PermutationCore(n, seed)
        self._range = range(n)
        self._seed = operator.index(seed)

    @property
    def seed(self) -> int:
        """The seed that it was made with."""
        return self._seed

    def __len__(self) -> int:
        return len(self._range)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return self._slice(self._range[key])
        if not _is_one(key):
            return _look_up(self._core.at_each, key, IndexError)
        index = operator.index(key)
        if not -len(self) <= index < len(self):
            raise IndexError(
                f"index {index} is out of range for a permutation of {len(self)}"
            )
        return self._core.at(index)

    def index(self, value: Any) -> Any:
        """The position of an element, which undoes indexing.

        Args:
            value: An element, or an array of them.
        """
        if not _is_one(value):
            return _look_up(self._core.index_each, value, ValueError)
        if operator.index(value) not in self._range:
            raise ValueError(f"{value} is not in a permutation of {len(self)}")
        return self._core.index(operator.index(value))

    def __contains__(self, value: Any) -> bool:
        # A range would compare anything but an int with all of its elements.
        try:
            return bool(int(value) == value) and int(value) in self._range
        except (TypeError, ValueError, OverflowError):
            return False

    def __iter__(self) -> Iterator[int]:
        for first in range(0, len(self), _CHUNK):
            chunk = np.arange(first, min(first + _CHUNK, len(self)), dtype=np.int64)
            self._core.at_each(chunk)
            yield from chunk.tolist()

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Permutation is not stored, so NumPy needs a copy")
        return np.asarray(
            self._core.slice(0, len(self), 1, _native.host_queue()), dtype
        )

    def _slice(self, indices: range) -> Array:
        # The step of a single element may be of any size.
        step = indices.step if len(indices) > 1 else 1
        return self._core.slice(indices.start, len(indices), step)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Permutation):
            return NotImplemented
        return (len(self), self._seed) == (len(other), other._seed)

    def __hash__(self) -> int:
        return hash((len(self), self._seed))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (len(self), self._seed)

    def __repr__(self) -> str:
        return f"Permutation({len(self)}, seed={self._seed})"


def _is_one(key: Any) -> bool:
    if isinstance(key, np.ndarray):
        refuse_missing(key)
    return not isinstance(key, list | range) and getattr(key, "ndim", 0) == 0


def _look_up(
    in_place: Callable[[NDArray[np.int64]], None],
    keys: Any,
    out_of_range: type[Exception],
) -> Array:
    given = read(keys)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"a Permutation takes integers, not {given.dtype}")
    if given.size and given.dtype.kind == "u" and given.max() >= 2**63:
        raise out_of_range(f"{given.max()} is out of range for any permutation")
    found = given.astype(np.int64, order="C")
    in_place(found)
    device = keys.device if isinstance(keys, Array) else None
    return _native.asarray(found, device=device)

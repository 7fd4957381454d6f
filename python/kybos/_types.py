"""The names that kernels are written with."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    NewType,
    NoReturn,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

import numpy as np
from numpy.typing import DTypeLike

from kybos._annotations import without_alias
from kybos._definitions import remember
from kybos._records import is_record

if TYPE_CHECKING:
    # A kernel mixes its numbers with Python's, as in `total = 0.0` and `total += x`.
    f16: TypeAlias = float
    f32: TypeAlias = float
    f64: TypeAlias = float
    i8: TypeAlias = int
    i16: TypeAlias = int
    i32: TypeAlias = int
    i64: TypeAlias = int
    u8: TypeAlias = int
    u16: TypeAlias = int
    u32: TypeAlias = int
    u64: TypeAlias = int
    Index: TypeAlias = int
    """Annotates the kernel parameter that the launch sets to the item, an i64."""
else:
    # Being NumPy's own scalar types, these are dtypes and casts outside kernels too.
    f16, f32, f64 = np.float16, np.float32, np.float64
    i8, i16, i32, i64 = np.int8, np.int16, np.int32, np.int64
    u8, u16, u32, u64 = np.uint8, np.uint16, np.uint32, np.uint64
    Index = NewType("Index", int)

_Function = TypeVar("_Function", bound=Callable[..., Any])


class CompileError(Exception):
    """A kernel is not valid. The message shows where, and what to write."""


class PrecisionWarning(UserWarning):
    """A kernel draws in f32 without saying so, where that may spoil its result."""


def as_default_float(dtype: DTypeLike | None) -> type | None:
    """Checks a `default_float=`, and gives `f32`, `f64` or None."""
    if dtype is None:
        return None
    with contextlib.suppress(TypeError):
        if (chosen := np.dtype(without_alias(dtype))) in (f32, f64):
            return f32 if chosen == f32 else f64
    raise ValueError(f"default_float must be kb.f32 or kb.f64, not {dtype!r}")


def _is_literal(annotation: object) -> bool:
    return get_origin(annotation) is Literal


@dataclasses.dataclass(frozen=True)
class ArrayAnnotation:
    """What `kb.Array[kb.f32]` and `kb.Array[kb.f32, 2]` evaluate to."""

    dtype: Any
    """A NumPy dtype, or the class of a record."""
    rank: int = 1

    @classmethod
    def from_subscript(cls, subscript: Any) -> ArrayAnnotation:
        """Reads what `Array.__class_getitem__` is given."""
        given = subscript if isinstance(subscript, tuple) else (subscript, 1)
        parts = tuple(map(without_alias, given))
        # A type checker takes a number only as `Literal[2]`.
        if len(parts) == 2 and _is_literal(parts[1]):
            parts = (parts[0], *get_args(parts[1]))
        if len(parts) != 2 or parts[0] is None or type(parts[1]) is not int:
            raise TypeError(
                "write kb.Array[dtype] or kb.Array[dtype, rank], "
                "such as kb.Array[kb.f32, 2]"
            )
        return cls(parts[0] if is_record(parts[0]) else np.dtype(parts[0]), parts[1])

    def __repr__(self) -> str:
        return f"Array[{getattr(self.dtype, '__name__', self.dtype)}, {self.rank}]"


def only_in_kernels(name: str) -> NoReturn:
    raise TypeError(f"{name} works only in a kernel, or in a helper that one calls")


def local(n: int | tuple[int, ...], dtype: DTypeLike) -> Any:
    """A zeroed array of the item's own. Its size or shape must be constant.

    Args:
        n: The number of elements, or a shape.
        dtype: The type of the elements.

    Example:
        >>> @kb.kernel
        ... def one_hot(i: kb.Index):
        ...     row = kb.local(2, kb.i32)
        ...     row[i] = 1
        ...     return row
        >>> one_hot.map(2).tolist()
        [[1, 0], [0, 1]]
    """
    only_in_kernels("kb.local")


def atomic_add(a: Any, j: Any, x: Any) -> None:
    """Adds `x` to `a[j]`, an integer that other items may be adding to as well.

    Args:
        a: An array argument of i32, i64, u32 or u64. For floats, use a `Tally`.
        j: An index, or a tuple with one for each axis.
        x: The integer to add.

    Example:
        >>> @kb.kernel
        ... def count(i: kb.Index, bins: kb.Array[kb.i64]):
        ...     kb.atomic_add(bins, i % 2, 1)
        >>> bins = np.zeros(2, np.int64)
        >>> done = count.launch(5, bins)
        >>> bins.tolist()
        [3, 2]
    """
    only_in_kernels("kb.atomic_add")


def bitcast(x: Any, dtype: DTypeLike) -> Any:
    """In a kernel, the number of that type whose bits are those of `x`.

    Args:
        x: A number.
        dtype: A type with as many bits.

    Example:
        >>> @kb.kernel
        ... def bits_of(x: kb.f32):
        ...     return kb.bitcast(x, kb.u32)
        >>> hex(bits_of.sum(1, 1.0))
        '0x3f800000'
    """
    source, target = np.asarray(x), np.dtype(without_alias(dtype))
    if source.itemsize != target.itemsize:
        raise TypeError(
            f"kb.bitcast needs types of one size, not {source.dtype} and {target}"
        )
    return source.view(target)[()]


def func(function: _Function) -> _Function:
    """Lets kernels call a function. Python can still call it too.

    Args:
        function: The helper. It needs no annotations, as it is compiled for the types
            of its arguments.

    Example:
        >>> @kb.func
        ... def square(x):
        ...     return x * x
        >>> square(3)
        9
    """
    remember(function)
    function.__dict__["_kybos_helper"] = True
    return function

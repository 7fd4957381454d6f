"""The names that kernels are written with."""

from __future__ import annotations

import dataclasses
import inspect
import linecache
from collections.abc import Callable
from types import CodeType, GenericAlias, ModuleType
from typing import (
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

# Being NumPy's own scalar types, these are dtypes and casts outside kernels too.
f32: TypeAlias = np.float32
f64: TypeAlias = np.float64
i8: TypeAlias = np.int8
i32: TypeAlias = np.int32
i64: TypeAlias = np.int64
u8: TypeAlias = np.uint8
u32: TypeAlias = np.uint32
u64: TypeAlias = np.uint64

Index = NewType("Index", int)
"""Annotates the kernel parameter that the launch sets to the item, an i64."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


class CompileError(Exception):
    """A kernel is not valid. The message shows where, and what to write."""


def _is_literal(annotation: object) -> bool:
    return get_origin(annotation) is Literal


@dataclasses.dataclass(frozen=True)
class ArrayAnnotation:
    """What `kb.Array[kb.f32]` and `kb.Array[kb.f32, 2]` evaluate to."""

    dtype: np.dtype[Any]
    rank: int = 1

    @classmethod
    def from_subscript(cls, subscript: Any) -> ArrayAnnotation:
        """Reads what `Array.__class_getitem__` is given."""
        parts = subscript if isinstance(subscript, tuple) else (subscript, 1)
        # A type checker takes a number only as `Literal[2]`.
        if len(parts) == 2 and _is_literal(parts[1]):
            parts = (parts[0], *get_args(parts[1]))
        if len(parts) != 2 or parts[0] is None or type(parts[1]) is not int:
            raise TypeError(
                "write kb.Array[dtype] or kb.Array[dtype, rank], "
                "such as kb.Array[kb.f32, 2]"
            )
        return cls(np.dtype(parts[0]), parts[1])

    def __repr__(self) -> str:
        return f"Array[{self.dtype}, {self.rank}]"


def only_in_kernels(name: str) -> NoReturn:
    raise TypeError(f"{name} works only in a kernel, or in a helper that one calls")


def local(n: int | tuple[int, ...], dtype: DTypeLike) -> Any:
    """A zeroed array of the item's own. Its size or shape must be constant."""
    only_in_kernels("kb.local")


def atomic_add(a: Any, j: Any, x: Any) -> None:
    """Adds `x` to `a[j]`, an integer that other items may be adding to as well."""
    only_in_kernels("kb.atomic_add")


def may_be_in_annotation(value: object) -> bool:
    """Whether it is of a kind that a kernel's annotations are made of."""
    kinds = (type, np.dtype, ArrayAnnotation, GenericAlias, ModuleType, NewType, int)
    return isinstance(value, kinds) or value is Literal or _is_literal(value)


def _types_in_scope(code: CodeType) -> dict[str, Any]:
    """The locals around a nested `def` that its postponed annotations may name."""
    frame = inspect.currentframe()
    while frame and not any(code is constant for constant in frame.f_code.co_consts):
        frame = frame.f_back
    if frame is None or frame.f_locals is frame.f_globals:
        return {}
    return {
        name: value
        for name, value in frame.f_locals.items()
        if may_be_in_annotation(value)
    }


def remember_source(function: Callable[..., Any]) -> None:
    """Keeps the text of a function's file, which may be edited before it compiles.

    Every decorator that leads to the front end calls this.
    """
    code = getattr(function, "__code__", None)
    if code is None or not hasattr(function, "__globals__"):
        raise TypeError(f"expected a function written with `def`, not {function!r}")
    if function.__dict__.get("_kybos_source", [None])[0] is code:
        return
    linecache.checkcache(code.co_filename)
    lines = linecache.getlines(code.co_filename, function.__globals__)
    function.__dict__["_kybos_source"] = (code, lines)
    function.__dict__["_kybos_scope"] = _types_in_scope(code)


def func(function: _Function) -> _Function:
    """Lets kernels call a function. Python can still call it too."""
    remember_source(function)
    function.__dict__["_kybos_helper"] = True
    return function

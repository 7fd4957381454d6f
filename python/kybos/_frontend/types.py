"""The types of numbers, and the type in which two of them meet."""

from __future__ import annotations

import enum
import functools
import importlib
from typing import Any

import numpy as np

from kybos._annotations import without_alias
from kybos._frontend.errors import Mismatch, Refusal


class Firmness(enum.IntEnum):
    """Of two integers or two floats that meet, the firmer gives the type."""

    WEAK = enum.auto()
    """A Python number's."""
    OPEN = enum.auto()
    """In the solver, that of a variable that counts as a Python number so far."""
    UNKNOWN = enum.auto()
    """In the solver, that of a typed value of which only the kind is known."""
    FIRM = enum.auto()


class Type:
    """A scalar type. Each has one instance."""

    def __init__(
        self, name: str, kind: str, bits: int, firmness: Firmness = Firmness.FIRM
    ) -> None:
        self.name = name
        self.kind = kind
        """As in NumPy: b, i, u or f."""
        self.bits = bits
        self.firmness = firmness
        self.is_firm = firmness is Firmness.FIRM
        self.is_weak = firmness <= Firmness.OPEN
        self.is_float = kind == "f"
        self.is_integer = kind in "iu"
        self.mlir = name if name == "bf16" else f"{'f' if self.is_float else 'i'}{bits}"
        self.size = max(bits // 8, 1)
        self.is_half = self.is_float and bits == 16
        """Whether it is only for storage: no number in a kernel has such a type."""

    def __repr__(self) -> str:
        return self.name

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        if self is BF16:
            scalar: type[np.generic] = importlib.import_module("ml_dtypes").bfloat16
            return np.dtype(scalar)
        return np.dtype(f"{self.kind}{self.size}")

    @property
    def loaded(self) -> Type:
        """The type of a number that is read from an array of this type."""
        return F32 if self.is_half else self

    @property
    def phrase(self) -> str:
        """For messages, such as "an f32"."""
        return f"{'an' if self.name[0] in 'if' else 'a'} {self.name}"

    @property
    def cast(self) -> str:
        """How a kernel spells a cast to this type."""
        return "bool" if self is BOOL else f"kb.{self.settled.name}"

    @property
    def settled(self) -> Type:
        """The type of a Python number that has met no other."""
        return self if self.is_firm else F64 if self.is_float else I64

    def holds(self, number: int) -> bool:
        lowest = -(1 << self.bits - 1) if self.kind == "i" else 0
        return lowest <= number < lowest + (1 << self.bits)


BOOL = Type("bool", "b", 1)
I8, I16, I32, I64 = (Type(f"i{bits}", "i", bits) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Type(f"u{bits}", "u", bits) for bits in (8, 16, 32, 64))
F32, F64 = (Type(f"f{bits}", "f", bits) for bits in (32, 64))
F16, BF16 = (Type(name, "f", 16) for name in ("f16", "bf16"))
WEAK_INT = Type("Python int", "i", 64, Firmness.WEAK)
WEAK_FLOAT = Type("Python float", "f", 64, Firmness.WEAK)
OPEN_INT = Type("integer", "i", 64, Firmness.OPEN)
OPEN_FLOAT = Type("float", "f", 64, Firmness.OPEN)
UNKNOWN_INT = Type("integer", "i", 64, Firmness.UNKNOWN)
UNKNOWN_FLOAT = Type("float", "f", 64, Firmness.UNKNOWN)

BY_NAME = {x.name: x for x in (BOOL, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64)}
_BY_DTYPE = {type_.dtype: type_ for type_ in (*BY_NAME.values(), F16)}
_INTEGERS = {x.firmness: x for x in (WEAK_INT, OPEN_INT)}
_FLOATS = {x.firmness: x for x in (WEAK_FLOAT, OPEN_FLOAT, UNKNOWN_FLOAT, F64)}
LARGEST_I64 = 2**63 - 1


def type_of_dtype(dtype: Any) -> Type:
    """Reads anything that NumPy takes for a dtype, or an alias of that."""
    try:
        dtype = without_alias(dtype)
        if dtype is not None:
            dtype = np.dtype(dtype)
            return _BY_DTYPE.get(dtype) or {"bfloat16": BF16}[dtype.name]
    except (TypeError, ValueError, KeyError, NameError):
        pass
    names = ", ".join(type_.cast for type_ in (*BY_NAME.values(), F16, BF16))
    raise Refusal(f"kernels have no type {dtype}; use one of {names}")


def float_for(type_: Type) -> Type:
    """The type in which a float function of this type is computed."""
    return type_ if type_.is_float else _FLOATS[type_.firmness]


def integer_for(type_: Type) -> Type:
    """The type of a number of this type once it is rounded to a whole number."""
    return type_ if type_.is_integer else _INTEGERS.get(type_.firmness, I64)


def promote(first: Type, second: Type) -> Type:
    """The table of docs/language.md."""
    if first is second:
        return first
    if second.firmness < first.firmness:
        first, second = second, first
    if not second.is_firm:
        return float_for(second) if first.is_float else second
    if not first.is_firm:
        if second.is_float or (second.is_integer and first.is_integer):
            return second
        # An integer does not say which float a variable is, nor a bool which integer.
        return first.settled if first.firmness is Firmness.WEAK else first
    if BOOL in (first, second):
        return second if first is BOOL else first
    if first.is_float != second.is_float:
        return first if first.is_float else second
    wider = first if first.bits >= second.bits else second
    if first.is_float or first.kind != second.kind:
        raise Mismatch(
            f"{' and '.join(sorted([first.name, second.name]))} do not mix; "
            f"cast one of them, as in `{wider.cast}(...)`"
        )
    return wider


def promote_all(*types: Type) -> Type:
    """Typed floats go first, so that a Python float cannot widen the others."""
    result, *rest = sorted(types, key=lambda x: (-x.firmness, not x.is_float))
    for type_ in rest:
        result = promote(result, type_)
    return result


def converts_to(source: Type, target: Type) -> bool:
    """Whether no cast is needed: only where the two would meet in `target`."""
    if target.is_half:
        return True
    try:
        return promote(source, target) is target
    except Mismatch:
        return False

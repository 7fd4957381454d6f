"""The types and operators of docs/language.md, on single values.

A type is a NumPy scalar type, `int` or `float` for a Python number, or a tuple of
types. Typed floats are held as NumPy scalars, and all else as Python's own.
"""

import math
import operator

import numpy as np

BOOL = np.bool_
i8, i16, i32, i64 = SIGNED = np.int8, np.int16, np.int32, np.int64
u8, u16, u32, u64 = UNSIGNED = np.uint8, np.uint16, np.uint32, np.uint64
f32, f64 = FLOATS = np.float32, np.float64
INTEGERS = SIGNED + UNSIGNED
TYPES = (BOOL, *INTEGERS, *FLOATS)
PYTHON_NUMBERS = {int: i64, float: f64}
"""With the type of one that meets nothing."""
NUMBERS = {*TYPES, *PYTHON_NUMBERS}

BITS = {T: 8 * np.dtype(T).itemsize for T in TYPES}
VALUES = {T: range(np.iinfo(T).min, np.iinfo(T).max + 1) for T in INTEGERS}
NAMES = {T: f"kb.{np.dtype(T).kind}{BITS[T]}" for T in TYPES} | {BOOL: "bool"}


class Refused(Exception):
    """The program is not valid, or uses something that the model lacks."""


class Failure(Exception):
    """A failed check. The innermost statement fills in the line."""

    def __init__(self, kind):
        self.kind, self.line = kind, None


def meet(a, b):
    if a == b:
        return a
    if type(a) is type(b) is tuple and len(a) == len(b):
        return tuple(map(meet, a, b))
    if not {a, b} <= NUMBERS:
        raise Refused(f"{a} with {b}")
    for x, y in (a, b), (b, a):
        if (x, y) == (float, int):
            return float
        if x in FLOATS and y not in FLOATS or x in INTEGERS and y in (BOOL, int):
            return x
        if x is float and y in (BOOL, *INTEGERS):
            return f64
        if (x, y) == (BOOL, int):
            return i64
    if {a, b} <= set(SIGNED) or {a, b} <= set(UNSIGNED):
        return max(a, b, key=BITS.get)
    raise Refused(f"{a} with {b}")


def settled(T):
    return tuple(map(settled, T)) if type(T) is tuple else PYTHON_NUMBERS.get(T, T)


def wrap(x, T):
    return (x - VALUES[T].start) % 2 ** BITS[T] + VALUES[T].start


def convert(x, T):
    """What a value becomes, without a cast, where it meets the type `T`."""
    if type(T) is tuple:
        return tuple(map(convert, x, T))
    if T in INTEGERS:
        if int(x) not in VALUES[T]:
            raise Failure(ValueError)
        return int(x)
    if T in FLOATS:
        # NumPy would round a Python int twice, by way of f64.
        return (i64 if x < 0 else u64)(x).astype(T) if type(x) is int else T(x)
    return T(x) if T in PYTHON_NUMBERS else x


def cast(x, T):
    if T is BOOL:
        return bool(x != 0)
    if T in INTEGERS and isinstance(x, int):
        return wrap(x, T)
    if T in INTEGERS and not math.isfinite(x):
        raise Failure(ValueError)
    return convert(x, T)


def has_subnormal(x):
    if type(x) is np.ndarray:
        return any(map(has_subnormal, x.flat))
    return type(x) in FLOATS and 0 < abs(x) < np.finfo(type(x)).tiny


def least(x, y):
    if x != x or y != y:
        return x + y
    return min(x, y, key=lambda z: (z, math.copysign(1, z)))


def greatest(x, y):
    return -least(-x, -y)


COMPARISONS = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
}
ON_BOOLS = {
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "min": min,
    "max": max,
}
_ON_NUMBERS = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul}
ON_INTEGERS = {
    **ON_BOOLS,
    **_ON_NUMBERS,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "Pow": lambda x, y: pow(x, y, 2**64),
}
ON_FLOATS = {
    **_ON_NUMBERS,
    "Div": np.divide,
    "FloorDiv": np.floor_divide,
    "Mod": np.remainder,
    "min": least,
    "max": greatest,
}
SMALL_POWERS = {
    0: lambda x: type(x)(1),
    1: lambda x: x,
    2: lambda x: x * x,
    3: lambda x: (x * x) * x,
    4: lambda x: (x * x) * (x * x),
    -1: lambda x: 1 / x,
}


def on_integers(name, T, x, y):
    if name in ("FloorDiv", "Mod") and y == 0:
        raise Failure(ZeroDivisionError)
    if name == "Pow" and y < 0:
        raise Failure(ValueError)
    if name in ("LShift", "RShift") and not 0 <= y < BITS[T]:
        y = BITS[T]
    return wrap(ON_INTEGERS[name](x, y), T)

"""The kernels behind an Array's operators. NumPy chooses their types."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kybos import _native
from kybos._array_methods import COMPARISONS
from kybos._native import Array
from kybos._sample import Sample
from kybos._types import f64, func, u64
from kybos._vectorize import Vectorized

_FORMULAS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: lambda x, y: x + y,
    np.subtract: lambda x, y: x - y,
    np.multiply: lambda x, y: x * y,
    np.divide: lambda x, y: x / y,
    np.floor_divide: lambda x, y: x // y,
    np.remainder: lambda x, y: x % y,
    np.power: lambda x, y: x**y,
    np.bitwise_and: lambda x, y: x & y,
    np.bitwise_or: lambda x, y: x | y,
    np.bitwise_xor: lambda x, y: x ^ y,
    np.left_shift: lambda x, y: x << y,
    np.right_shift: lambda x, y: x >> y,
    np.less: lambda x, y: x < y,
    np.less_equal: lambda x, y: x <= y,
    np.greater: lambda x, y: x > y,
    np.greater_equal: lambda x, y: x >= y,
    np.negative: lambda x: -x,
    np.positive: lambda x: x,
    np.absolute: lambda x: abs(x),
    np.invert: lambda x: ~x,
    np.logical_not: lambda x: not x,
    np.square: lambda x: x * x,
    np.sqrt: lambda x: math.sqrt(x),
    np.reciprocal: lambda x: 1 / x,
}
# As in NumPy, these powers of floats are rounded correctly.
_POWERS: dict[float, np.ufunc] = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal}


@functools.cache
def _kernel(ufunc: np.ufunc, *names: str) -> Vectorized:
    """Casts each operand to its type, and the result to the last type."""
    types = [np.dtype(name).type for name in names]
    formula, first, second, result = func(_FORMULAS[ufunc]), types[0], *types[-2:]

    def unary(x: Any) -> Any:
        return result(formula(first(x)))

    def binary(x: Any, y: Any) -> Any:
        return result(formula(first(x), second(y)))

    def signed_with_unsigned(x: Any, y: Any) -> Any:
        if x < 0 or y < 0:
            return formula(y < 0, x < 0)
        return formula(u64(x), u64(y))

    chosen: Callable[..., Any] = binary if first is second else signed_with_unsigned
    chosen = unary if ufunc.nin == 1 else chosen
    # Without this, a 16-bit float would come out as an f32.
    chosen.__annotations__["return"] = result
    return Vectorized(chosen)


def _kind_of(operand: Array | float) -> Any:
    if isinstance(operand, Array):
        return operand.dtype
    if isinstance(operand, bool):
        return np.dtype(bool)
    return int if isinstance(operand, int) else float


def _as_number(number: float, dtype: np.dtype[Any]) -> Any:
    """Raises OverflowError for an int that does not fit, as NumPy does."""
    return _native.call_in_default_float_modes(lambda: dtype.type(number).item())


def _is_beyond(operand: Array | float, dtype: np.dtype[Any]) -> bool:
    if not isinstance(operand, int) or dtype.kind not in "iu":
        return False
    return not np.iinfo(dtype).min <= operand <= np.iinfo(dtype).max


def apply(ufunc: np.ufunc, *operands: Any) -> Array:
    *inputs, output = ufunc.resolve_dtypes((*map(_kind_of, operands), None))
    last = operands[-1]
    if ufunc is np.invert and output.kind == "b":
        ufunc = np.logical_not
    elif ufunc is np.power and output.kind == "f" and not isinstance(last, Array):
        if last in _POWERS:
            ufunc, operands, inputs = _POWERS[last], operands[:1], inputs[:1]
    elif ufunc in COMPARISONS.values() and _is_beyond(last, inputs[1]):
        # Every element is on the same side of it.
        inputs = [np.dtype(f64)] * 2
        operands = operands[0], math.inf if last > 0 else -math.inf
    passed = [
        x if isinstance(x, Array) else _as_number(x, dtype)
        for x, dtype in zip(operands, inputs, strict=True)
    ]
    types = (dtype.name for dtype in (*inputs, output))
    result: Array = _kernel(ufunc, *types)(*passed)
    return result


@functools.cache
def _cast(name: str) -> Vectorized:
    cast = np.dtype(name).type
    return Vectorized(lambda x: cast(x))


def update(ufunc: np.ufunc, array: Array, other: Array | float) -> Array:
    """`array += other` and the like. The result is complete before it is stored."""
    ufunc.resolve_dtypes((array.dtype, _kind_of(other), array.dtype))
    result = apply(ufunc, array, other)
    if result.shape != array.shape:
        raise ValueError(
            f"a result of shape {result.shape} cannot update an array of shape "
            f"{array.shape}"
        )
    is_cast = result.dtype != array.dtype
    array[...] = _cast(array.dtype.name)(result) if is_cast else result
    return array


_ELEMENT = Vectorized(lambda x: x)


def reduce(name: str, array: Array) -> Any:
    kernel, _, passed = _ELEMENT._prepare((array,), {})
    if name == "sum":
        return kernel.sum(array.size, *passed)
    if name == "mean":
        return kernel.mean(array.size, *passed).value
    if array.size == 0:
        raise ValueError(f"an array of no elements has no {name}")
    extreme = getattr(Sample(kernel, array.size, passed, {}, copies=False), name)()
    # With a NumPy scalar, `x - x.min()` would leave the device.
    return _native.call_in_default_float_modes(extreme.item)

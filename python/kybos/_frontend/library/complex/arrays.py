"""Complex arrays, on which a function works through the two real ones."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from kybos._complex import part_type
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, indexing, registry
from kybos._frontend.library.complex import numbers
from kybos._frontend.library.registry import attribute, complex_form, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import iterables
from kybos._frontend.routine import Array
from kybos._frontend.values import (
    NONE,
    Complex,
    ComplexArray,
    Static,
    Value,
    complex_of,
    is_none,
)
from kybos._types import local

_LINEAR = (
    "array asarray copy sum mean cumsum diff trace transpose reshape ravel flip roll "
    "concatenate stack hstack vstack column_stack tile repeat diag tril triu"
)
_REAL_VALUED = "zeros empty ones eye identity zeros_like empty_like ones_like"
_BILINEAR = "matmul dot inner outer convolve"
_METHODS = "sum mean cumsum trace transpose reshape ravel repeat dot"


def _split(code: Recorder, value: Value) -> tuple[Value, ...]:
    """The two parts of a number, an array or nested tuples of those."""
    if isinstance(value, tuple):
        pairs = [_split(code, x) for x in value]
        return tuple(x[0] for x in pairs), tuple(x[1] for x in pairs)
    if isinstance(value, Array):
        return value, code.apply(np.zeros_like, value)
    return (value if isinstance(value, Complex) else numbers.make(code, value)).parts


def _part_dtype(dtype: Value) -> Value:
    if is_none(dtype):
        return dtype
    if not isinstance(dtype, Static) or not (part := part_type(dtype.value)):
        raise Refusal(
            "a real `dtype` would drop the imaginary part; take `.real` first, or "
            "write `complex` or `np.complex64`"
        )
    return Static(part)


def _by_parts(
    target: Any, linear_in: int | None, code: Recorder, *args: Value, **named: Value
) -> Value:
    """A function that is linear in no argument has real values, as `np.ones` does."""
    entry = registry.find_function(target)
    assert entry
    bound = registry.signature_of(entry.implementation).bind(*args, **named)
    given = bound.arguments
    if "dtype" in given:
        given["dtype"] = _part_dtype(given["dtype"])
    data = None if linear_in is None else list(given)[linear_in]
    if data != "a" and "a" in given:
        # It is only the model of a `_like` function.
        given["a"] = numbers.real_part(code, given["a"])

    def apply(**part: Value) -> Value:
        given.update(part)
        result: Value = entry.implementation(code, *bound.args, **bound.kwargs)
        return result

    if data is None:
        return complex_of(*_split(code, apply()))
    return complex_of(*(apply(**{data: x}) for x in _split(code, given[data])))


for _targets, _linear_in in (
    ([getattr(np, name) for name in _LINEAR.split()], 0),
    ([np.full], 1),
    ([local, *(getattr(np, name) for name in _REAL_VALUED.split())], None),
):
    for _target in _targets:
        complex_form(_target)(functools.partial(_by_parts, _target, _linear_in))


def _product(
    target: Any, code: Recorder, a: Value, b: Value, *args: Value, **named: Value
) -> Value:
    left, right = (code.apply(np.array, x) if type(x) is tuple else x for x in (a, b))

    def times(x: Value, y: Value) -> Value:
        return code.apply(target, x, y, *args, **named)

    if isinstance(left, Complex) and isinstance(right, Complex):
        real = times(left.real, right.real), times(left.imag, right.imag)
        imag = times(left.real, right.imag), times(left.imag, right.real)
        return complex_of(code.operate(ast.Sub, *real), code.operate(ast.Add, *imag))
    if isinstance(left, Complex):
        return complex_of(*(times(part, right) for part in left.parts))
    return complex_of(*(times(left, part) for part in _split(code, right)))


for _name in _BILINEAR.split():
    complex_form(getattr(np, _name))(functools.partial(_product, getattr(np, _name)))


@complex_form(np.vdot)
def _vdot(code: Recorder, a: Value, b: Value, /) -> Value:
    return _product(np.vdot, code, code.apply(np.conjugate, a), b)


@complex_form(np.linalg.norm)
def _norm(code: Recorder, x: Value, *args: Value, **named: Value) -> Value:
    entry = registry.find_function(np.linalg.norm)
    assert entry
    norm: Value = entry.implementation(code, code.apply(np.abs, x), *args, **named)
    return norm


def _as_method(target: Any) -> Callable[..., Value]:
    return lambda code, z, /, *args, **named: code.apply(target, z, *args, **named)


for _name in _METHODS.split():
    method(ComplexArray, _name)(_as_method(getattr(np, _name)))
method(ComplexArray, "__matmul__")(_as_method(np.matmul))
method(ComplexArray, "__rmatmul__")(lambda code, z, x: code.apply(np.matmul, x, z))
method(Complex, "astype")(lambda code, z, /, dtype: code.apply(np.array, z, dtype))
attribute(ComplexArray, "T")(lambda code, z: code.apply(np.transpose, z))
method(ComplexArray, "__len__")(lambda code, z: arrays.length(code, z.real))
attribute(ComplexArray, "shape")(lambda code, z: arrays.extents(code, z.real))
attribute(ComplexArray, "size")(lambda code, z: arrays.size_of(code, z.real))
attribute(ComplexArray, "ndim")(lambda code, z: code.apply(np.ndim, z.real))


@method(ComplexArray, "copy")
def _copy(code: Recorder, z: ComplexArray, /) -> Value:
    return complex_of(*(code.call_method(part, "copy") for part in z.parts))


@attribute(ComplexArray, "dtype")
def _dtype(code: Recorder, z: ComplexArray) -> Value:
    if z.real.type is None:
        raise Refusal(
            "this array's type is worked out later; write `complex` or `np.complex64`"
        )
    return Static(np.result_type(z.real.type.dtype, np.complex64))


@method(ComplexArray, "__getitem__")
def _get(code: Recorder, z: ComplexArray, index: Value) -> Value:
    return complex_of(*(iterables.item_at(code, part, index) for part in z.parts))


@method(ComplexArray, "__setitem__")
def _set(code: Recorder, z: ComplexArray, index: Value, value: Value) -> Value:
    is_real = not isinstance(value, Complex | tuple)
    parts = (value, numbers.ZERO) if is_real else _split(code, value)
    for target, part in zip((z.real, z.imag), parts, strict=True):
        indexing.store(code, target, index, part)
    return NONE


@method(ComplexArray, "update_item")
def _update(
    code: Recorder,
    z: ComplexArray,
    index: Value,
    op: type[ast.operator],
    operand: Callable[[], Value],
) -> None:
    old = (indexing.load_for_update(code, x, index) for x in (z.real, z.imag))
    _set(code, z, index, code.operate(op, complex_of(*old), operand()))

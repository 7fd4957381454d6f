"""Polynomials, convolutions and integrals of sequences."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, typed_like
from kybos._frontend.library.numpy.lanes import LAST
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Literal
from kybos._frontend.values import NONE, Static, Value, as_number, is_none
from kybos._types import func

_FULL, _UNIT = Static("full"), Literal(1.0)


@func
def _horner(coefficients: Any, x: Any) -> Any:
    y = 0
    for coefficient in coefficients:
        y = y * x + coefficient
    return y


@function(np.polyval)
def _polyval(code: Recorder, p: Value, x: Value) -> Value:
    def at(number: Value) -> Value:
        if not isinstance(p, tuple):
            vector = lanes.require_rank(lanes.array_of(code, p), [1], "polyval")
            return code.call(_horner, vector, number)
        # In an array, Python's numbers would be f64, and could not meet an f32.
        y: Value = lanes.ZERO
        for coefficient in p:
            product = code.operate(ast.Mult, y, number)
            y = code.operate(ast.Add, product, as_number(coefficient))
        return y

    result: Value = elementwise.elementwise(code, at, x)
    return result


@func
def _convolution(a: Any, v: Any, first: Any, result: Any) -> Any:
    for k in range(first, first + len(result)):
        total = 0
        for j in range(max(k + 1 - len(v), 0), min(k + 1, len(a))):
            total += a[j] * v[k - j]
        result[k - first] = typed_like(total, result)
    return result


@func
def _full(a: Any, v: Any) -> Any:
    return _convolution(a, v, 0, np.full(len(a) + len(v) - 1, typed_like(0, a, v)))


@func
def _same(a: Any, v: Any) -> Any:
    result = np.full(max(len(a), len(v)), typed_like(0, a, v))
    return _convolution(a, v, (min(len(a), len(v)) - 1) // 2, result)


@func
def _valid(a: Any, v: Any) -> Any:
    shorter = min(len(a), len(v))
    result = np.full(max(len(a), len(v)) - shorter + 1, typed_like(0, a, v))
    return _convolution(a, v, shorter - 1, result)


_MODES = {"full": _full, "same": _same, "valid": _valid}


@function(np.convolve)
def _convolve(code: Recorder, a: Value, v: Value, mode: Value = _FULL) -> Value:
    if not isinstance(mode, Static) or mode.value not in tuple(_MODES):
        raise Refusal('`mode` must be the constant "full", "same" or "valid"')
    arrays = [lanes.require_elements(code, x, NONE, "convolve") for x in (a, v)]
    vectors = [lanes.require_rank(x, [1], "convolve") for x in arrays]
    return code.call(_MODES[mode.value], *vectors)


@func
def _area(y: Any, x: Any, dx: Any) -> Any:
    if x is not None and len(x) != len(y):
        raise ValueError(f"`x` has {len(x)} elements, and `y` has {len(y)}")
    area = 0.0
    for j in range(1, len(y)):
        width = floated(dx, y, dx) if x is None else floated(x[j], x, y) - x[j - 1]
        area += width * (typed_like(y[j], width) + y[j - 1]) / 2
    return area


@function(np.trapezoid)
def _trapezoid(
    code: Recorder, y: Value, x: Value = NONE, dx: Value = _UNIT, axis: Value = LAST
) -> Value:
    if not is_none(x):
        x = lanes.require_rank(lanes.array_of(code, x), [1], "trapezoid")
    return lanes.reduce(code, _area, y, axis, lanes.FALSE, x, as_number(dx))

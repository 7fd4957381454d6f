"""Products of vectors and matrices, and norms."""

from __future__ import annotations

import ast
import math
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise, sizes, views
from kybos._frontend.library.arrays import extent, extents
from kybos._frontend.library.numpy import lanes
from kybos._frontend.library.numpy.conversions import floated, widened
from kybos._frontend.library.numpy.lanes import FALSE
from kybos._frontend.library.numpy.reductions import total
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import NONE, Record, Slice, Static, Value, is_none
from kybos._types import func


@func
def _inner(a: Any, b: Any) -> Any:
    result = 0
    if len(a) > 0:
        result = a[0] * b[0]
    for j in range(1, len(a)):
        result += a[j] * b[j]
    return result


@function(np.matmul)
def _matmul(code: Recorder, x1: Value, x2: Value, /) -> Value:
    if isinstance(x1, Term) or isinstance(x2, Term):
        raise Refusal("`@` takes two arrays; to scale one by a number, write `*`")
    left, right = (
        lanes.require_rank(elementwise.as_array(code, x), (1, 2), "@") for x in (x1, x2)
    )
    *rows, length = extents(code, left)
    height, *columns = extents(code, right)
    message = "the rows of a product's left side have {} elements, and the columns "
    sizes.require_same(code, length, height, message + "of its right side have {}")

    def element(*index: Term) -> Value:
        row = views.subscript(code, left, index[: len(rows)])
        column = views.subscript(code, right, (Slice(), *index[len(rows) :]))
        return code.call(_inner, row, column)

    result: Value = elementwise.tabulate(code, [*rows, *columns], element)
    return result


def _is_operand(value: Value) -> bool:
    """Another record may have its own `@`."""
    return not isinstance(value, Record) or issubclass(value.kind, tuple | list)


@method(Array, "__matmul__")
def _times(code: Recorder, a: Value, b: Value) -> Value:
    return code.apply(np.matmul, a, b) if _is_operand(b) else Static(NotImplemented)


@method(Array, "__rmatmul__")
def _reflected_times(code: Recorder, a: Value, b: Value) -> Value:
    return _matmul(code, b, a) if _is_operand(b) else Static(NotImplemented)


@method(Array, "dot")
def _dot_method(code: Recorder, a: Value, b: Value) -> Value:
    return code.apply(np.dot, a, b)


@function(np.dot)
def _dot(code: Recorder, a: Value, b: Value) -> Value:
    if isinstance(a, Term) or isinstance(b, Term):
        return code.apply(np.multiply, a, b)
    return _matmul(code, a, b)


@function(np.inner)
def _inner_product(code: Recorder, a: Value, b: Value, /) -> Value:
    return _dot(code, a, b if isinstance(b, Term) else code.apply(np.transpose, b))


@function(np.vdot)
def _vdot(code: Recorder, a: Value, b: Value, /) -> Value:
    return _matmul(code, lanes.flat(code, a), lanes.flat(code, b))


@function(np.outer)
def _outer(code: Recorder, a: Value, b: Value) -> Value:
    column = lanes.cut(code, lanes.flat(code, a), 1, NONE)
    return code.operate(ast.Mult, column, lanes.flat(code, b))


@func
def _crossed(a: Any, b: Any) -> Any:
    return np.array(
        (
            a[1] * b[2] - a[2] * b[1],
            a[2] * b[0] - a[0] * b[2],
            a[0] * b[1] - a[1] * b[0],
        )
    )


@function(np.cross)
def _cross(code: Recorder, a: Value, b: Value) -> Value:
    pair = [lanes.require_rank(lanes.array_of(code, x), [1], "cross") for x in (a, b)]
    for vector in pair:
        message = "`cross` takes vectors of 3 elements, not {}"
        sizes.require_same(code, extent(code, vector, 0), Literal(3), message)
    return code.call(_crossed, *pair)


@func
def _diagonal_sum(a: Any) -> Any:
    result = 0
    for j in range(min(a.shape)):
        result += widened(a[j, j])
    return result


@function(np.trace)
@method(Array, "trace")
def _trace(code: Recorder, a: Value) -> Value:
    matrix = lanes.require_rank(lanes.array_of(code, a), [2], "trace")
    return code.call(_diagonal_sum, matrix)


@func
def _square(x: Any) -> Any:
    return floated(x) ** 2


@func
def _magnitude(x: Any) -> Any:
    return abs(floated(x))


@func
def _length(a: Any) -> Any:
    return math.sqrt(total(a, _square))


@func
def _taxicab_length(a: Any) -> Any:
    return total(a, _magnitude)


@func
def _largest_magnitude(a: Any) -> Any:
    result = 0.0
    for j in range(len(a)):
        result = max(result, _magnitude(a[j]))
    return result


_NORMS = {1: _taxicab_length, 2: _length, math.inf: _largest_magnitude}


@function(np.linalg.norm)
def _norm(
    code: Recorder,
    x: Value,
    ord: Value = NONE,
    axis: Value = NONE,
    keepdims: Value = FALSE,
) -> Value:
    array = lanes.array_of(code, x)
    if is_none(ord):
        return lanes.reduce(code, _length, array, axis, keepdims)
    is_of_vectors = len(array.shape) == 1 or not is_none(axis)
    if not is_of_vectors or not isinstance(ord, Literal) or ord.value not in _NORMS:
        raise Refusal(
            "in a kernel, `ord` is the constant 1, 2 or `np.inf`, for a vector or "
            "along an axis; leave it out for the root of the sum of all squares"
        )
    return lanes.reduce(code, _NORMS[ord.value], array, axis, keepdims)

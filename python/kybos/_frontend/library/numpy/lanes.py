"""What `axis=` and `keepdims=` mean."""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Callable, Hashable, Sequence

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise, operators, sizes, views
from kybos._frontend.library.arrays import View, extent, extents
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import NONE, Slice, Value, is_none, known_integer

FALSE, TRUE = Literal(False), Literal(True)
ZERO, LAST = Literal(0), Literal(-1)


class _Flat(View):
    """The elements in row-major order, where an extent is not a constant."""

    def __init__(self, base: Array) -> None:
        self.take_base(base)
        self.shape = (None,)

    @property
    def form(self) -> Hashable:
        return ()

    # The library reads only indices that are in range.
    def locate(self, code: Recorder, index: list[Term], is_safe: bool) -> list[Term]:
        (rest,) = index
        places: list[Term] = []
        for size in reversed(extents(code, self.base)[1:]):
            places.insert(0, operators.binary(code, ast.Mod, rest, size))
            rest = operators.binary(code, ast.FloorDiv, rest, size)
        return [rest, *places]

    def measure(self, code: Recorder, axis: int) -> Term:
        multiply = functools.partial(operators.binary, code, ast.Mult)
        return functools.reduce(multiply, extents(code, self.base))

    def capacity(self, code: Recorder, axis: int) -> int | None:
        return math.prod(size.capacity for size in sizes.sizes_of(code, self.base))


def array_of(code: Recorder, value: Value) -> Array:
    """A number counts as an array of one element."""
    array = elementwise.as_array(code, (value,) if isinstance(value, Term) else value)
    return array if array.shape else views.subscript(code, array, NONE)


def flat(code: Recorder, value: Value) -> Array:
    array = array_of(code, value)
    if None in array.shape and len(array.shape) > 1:
        return _Flat(array)
    return elementwise.flattened(code, array)


def constant(value: Value, name: str) -> int:
    if isinstance(value, Literal) and isinstance(value.value, bool):
        return value.value
    if (known := known_integer(value)) is None:
        raise Refusal(f"`{name}` must be a constant; write its value in the call")
    return known


def axis_of(array: Array, axis: Value) -> int:
    if isinstance(axis, tuple):
        raise Refusal("`axis` takes one axis here; call the function once for each")
    rank, number = len(array.shape), constant(axis, "axis")
    if not -rank <= number < rank:
        raise Refusal(
            f"this array has no axis {number}; give one from {-rank} to {rank - 1}"
        )
    return number % rank


def cut(code: Recorder, array: Array, axis: int, part: Value) -> Array:
    """The view `array[:, ..., part]`, where the part applies to an axis."""
    return views.subscript(code, array, (*[Slice()] * axis, part))


def as_matrix(code: Recorder, array: Array, axis: int) -> Array:
    """A vector gets a second axis, of one element, in that place."""
    return array if array.shape[1:] else cut(code, array, axis, NONE)


def over(
    code: Recorder,
    a: Value,
    axis: Value,
    function: Callable[[Array], Value],
    growth: int | None = None,
) -> Value:
    """Applies a function to each lane of an axis, or to all elements as one lane."""
    if is_none(axis):
        return function(flat(code, a))
    array = array_of(code, a)
    result: Value = elementwise.along(
        code, array, axis_of(array, axis), function, growth
    )
    return result


def reduce(
    code: Recorder,
    helper: object,
    a: Value,
    axis: Value,
    keepdims: Value,
    *options: Value,
) -> Value:
    """Gives the number `helper(lane, *options)` for each lane."""
    array = array_of(code, a)
    result = over(code, array, axis, lambda lane: code.call(helper, lane, *options))
    if not constant(keepdims, "keepdims") or isinstance(a, Term):
        return result
    if isinstance(result, Array):
        return cut(code, result, axis_of(array, axis), NONE)
    return views.subscript(code, array_of(code, result), (NONE,) * len(array.shape[1:]))


def require_elements(code: Recorder, a: Value, axis: Value, name: str) -> Array:
    array = array_of(code, a)
    axes = range(len(array.shape)) if is_none(axis) else [axis_of(array, axis)]
    message = f"`{name}` needs an element, and this array is empty"
    for number in axes:
        if array.shape[number] == 0:
            raise Refusal(message)
        if array.shape[number] is None:
            holds = operators.compare(code, ast.Gt, extent(code, array, number), ZERO)
            sizes.require(code, holds, message)
    return array


def require_rank(array: Array, ranks: Sequence[int], name: str) -> Array:
    if len(array.shape) not in ranks:
        raise Refusal(
            f"`{name}` takes arrays of rank {' or '.join(map(str, ranks))} in a "
            f"kernel, not {len(array.shape)}; loop over the first axis"
        )
    return array

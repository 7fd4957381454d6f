"""Loops over the elements of arrays, of which all operations on whole arrays are made.

Each runs in row-major order, and makes its result before the next starts.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kybos._frontend.emit.conversions import cast, fitted
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, sizes, views
from kybos._frontend.library.arrays import Element, extents
from kybos._frontend.library.sizes import Size, require_same
from kybos._frontend.limits import MAX_SMALL_ARRAY
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import (
    Array,
    Assigned,
    Block,
    Constant,
    Extent,
    Literal,
    Read,
    Term,
    typed_term,
)
from kybos._frontend.types import F64, I64, Firmness, Type, promote_all
from kybos._frontend.values import (
    Complex,
    ComplexArray,
    Slice,
    Value,
    as_number,
    complex_of,
    describe,
    leaves,
    parts_of,
    refuse_complex,
)

__all__ = ["require_same"]

_MAX_TYPE_DEPTH = 8


def for_each(
    code: Recorder, shape: Sequence[Term], body: Callable[..., object], *index: Term
) -> None:
    """Calls `body` with each index, as its arguments."""
    if len(index) == len(shape):
        body(*index)
    else:
        size = shape[len(index)]
        limit = None
        if isinstance(size, Extent) and isinstance(size.array, arrays.View):
            limit = size.array.limit(size.axis)
        code.repeat(size, lambda j: for_each(code, shape, body, *index, j), limit)


def _stored_type(*types: Type) -> Type:
    type_ = promote_all(*types)
    return type_.settled if type_.firmness is Firmness.WEAK else type_


def _type_now(term: Term, depth: int = 0) -> Type | None:
    """A term's type, if that plainly depends on nothing that comes later."""
    is_plain = type(term) in (Term, Read, Assigned) and depth < _MAX_TYPE_DEPTH
    if term.type or not is_plain or not term.inputs:
        return term.type
    found = [_type_now(x, depth + 1) for x in term.inputs]
    types = [type_ for type_ in found if type_]
    if len(types) < len(found):
        return None
    if isinstance(term, Read | Assigned):
        return types[0] if types[0].is_firm else None
    try:
        return term.rule(*types)
    except Refusal:
        # The solver has the better message.
        return None


def element_of(code: Recorder, *numbers: Term) -> Term:
    """A term of the type that an array of these numbers has."""
    element = code.term(_stored_type, numbers)
    type_ = _type_now(element)
    return typed_term(type_) if type_ else element


def _room(code: Recorder, element: Term, shape: Sequence[Size]) -> Array:
    room = tuple(max(size.capacity, 1) for size in shape)
    array = Array(element, room, code.target_name, "local")
    array.is_zeroed = False
    return array


def new_array(
    code: Recorder, element: Term, shape: sizes.Shape, is_zeroed: bool = True
) -> Array:
    wanted = sizes.sizes_from(code, shape)
    array = _room(code, element, wanted)
    array.is_zeroed = is_zeroed
    return views.prefix(arrays.allocate(code, array), wanted)


def tabulate(
    code: Recorder,
    shape: sizes.Shape,
    function: Callable[..., Value],
    element: Term | None = None,
    stacked: Sequence[Size] | None = None,
) -> Value:
    """A new array of `function(*index)`, or a tuple of arrays if that gives a tuple.

    Complex values give a complex array. Arrays are stacked, and their shape must be
    fixed, or else be given as `stacked`. With `element`, numbers are cast to its type.
    """
    outer = sizes.sizes_from(code, shape)
    if not outer:
        return function()
    results: list[tuple[Array, list[Size]]] = []
    value: Value = ()

    def body(*index: Term) -> None:
        nonlocal value
        value = function(*index)
        for part in parts_of(value) if isinstance(value, tuple | Complex) else [value]:
            inner: Sequence[Size] = ()
            if isinstance(part, Array):
                inner = stacked or list(map(sizes.fixed, sizes.fixed_shape(code, part)))
            own = part.element if isinstance(part, Array) else as_number(part)
            whole = sizes.sizes_from(code, [*outer, *inner])
            array = _room(code, element or element_of(code, own), whole)
            results.append((array, whole))
            if isinstance(part, Array):
                rest = [views.first_of(n, x) for n, x in enumerate(inner, len(index))]
                row = views.Window(array, [*index, *[0] * len(inner)], rest)
                fill(code, row, part, casts=True)
            else:
                Element(code, array, index).store(part, casts=True)

    # The arrays come first, but only the loops' bodies say what they are.
    loops: Block = []
    with code.at_end_of(loops):
        for_each(code, [size.length for size in outer], body)
    made = tuple(views.prefix(arrays.allocate(code, x), whole) for x, whole in results)
    code.block.extend(loops)
    if isinstance(value, Complex):
        return complex_of(*made)
    return made if isinstance(value, tuple) else made[0]


def reader(code: Recorder, value: Value, shape: Sequence[Term]) -> Callable[..., Value]:
    """Gives a value's element at an index, once it is broadcast to a shape."""
    if isinstance(value, ComplexArray):
        parts = [reader(code, part, shape) for part in value.parts]
        return lambda *index: Complex(*(read(*index) for read in parts))
    if not isinstance(value, Array):
        return lambda *index: value
    view = views.broadcast(code, value, shape)
    return lambda *index: Element(code, view, index, is_safe=True).load()


def _emit_longer(builder: Builder, _: Type, first: Number, second: Number) -> Scalar:
    one, other = cast(builder, first, I64), cast(builder, second, I64)
    is_single = builder.compare("eq", one, builder.constant(I64, 1))
    return builder.select(is_single, other, one)


def common_shape(code: Recorder, operands: Sequence[Array]) -> list[Size]:
    """What they broadcast to, if they can. `reader` checks that."""
    shapes = [sizes.sizes_of(code, operand)[::-1] for operand in operands]
    common = []
    for axis in range(max(map(len, shapes))):
        given = [x[axis] for x in shapes if axis < len(x)]
        wide = [x for x in given if not (x.is_fixed and x.capacity == 1)] or given
        size = next((x for x in wide if x.is_fixed), wide[0])
        for other in [] if size.is_fixed else wide[1:]:
            length = code.compute(I64, _emit_longer, size.length, other.length)
            size = Size(length, max(size.capacity, other.capacity))
        common.append(size)
    return common[::-1]


def elementwise(code: Recorder, function: Callable[..., Value], *values: Value) -> Any:
    """Maps a function of numbers over broadcast arrays. A tuple counts as an array."""
    operands = [code.apply(np.array, x) if isinstance(x, tuple) else x for x in values]
    models = [x.real if isinstance(x, Complex) else x for x in operands]
    whole = [x for x in models if isinstance(x, Array)]
    if not whole:
        return function(*operands)
    shape = common_shape(code, whole)
    readers = [reader(code, x, [size.length for size in shape]) for x in operands]
    return tabulate(code, shape, lambda *j: function(*(read(*j) for read in readers)))


def fill(code: Recorder, target: Array, value: Value, casts: bool = False) -> None:
    """Stores a broadcast value, which must not overlap the target, in each element."""
    shape = extents(code, target)
    read = reader(code, value, shape)

    def store(*index: Term) -> None:
        number = read(*index)
        Element(code, target, index, is_safe=True).store(number, casts)

    for_each(code, shape, store)


def copy(code: Recorder, array: Array, element: Term | None = None) -> Array:
    """With `element`, each is cast to its type."""
    result = new_array(code, element or array.element, extents(code, array), False)

    def store(*index: Term) -> None:
        number = Element(code, array, index, is_safe=True).load()
        Element(code, result, index, is_safe=True).store(number, casts=True)

    for_each(code, extents(code, array), store)
    return result


def _common_shape(code: Recorder, first: list[Size], second: list[Size]) -> list[Size]:
    pairs = list(zip(first, second, strict=False))
    fixed = [(x.capacity, y.capacity) for x, y in pairs if x.is_fixed and y.is_fixed]
    if len(first) != len(second) or any(x != y for x, y in fixed):
        raise Refusal("the rows of an array must have one shape; pad the shorter ones")
    for x, y in pairs:
        message = "the rows of an array have {} and {} elements"
        sizes.require_same(code, x.length, y.length, message)
    return [x if x.is_fixed else y for x, y in pairs]


def _nested_shape(code: Recorder, value: Value) -> list[Size]:
    if isinstance(value, Array):
        return sizes.sizes_of(code, value)
    if not isinstance(value, tuple):
        as_number(value)
        return []
    shape, *others = [_nested_shape(code, part) for part in value] or [[]]
    for other in others:
        shape = _common_shape(code, shape, other)
    return [sizes.fixed(len(value)), *shape]


def _entries(value: Value, index: tuple[int, ...] = ()) -> list[tuple[Value, Value]]:
    """Each number or array in nested tuples, with its index."""
    if not isinstance(value, tuple):
        return [(tuple(map(Literal, index)), value)]
    return [x for n, part in enumerate(value) for x in _entries(part, (*index, n))]


def build(
    code: Recorder, value: Value, element: Term | None = None, casts: bool = True
) -> Array:
    """A new array of a number, an array, or nested tuples of those."""
    if isinstance(value, Array):
        return copy(code, value, element)
    shape, entries = _nested_shape(code, value), _entries(value)
    own = [x.element if isinstance(x, Array) else as_number(x) for _, x in entries]
    element = element or (element_of(code, *own) if own else typed_term(F64))
    constants = [x.value for _, x in leaves(value) if isinstance(x, Literal | Constant)]
    type_ = element.type
    is_plain = casts and type_ and not type_.is_half
    if type_ and is_plain and len(entries) == len(constants) > MAX_SMALL_ARRAY:
        if type_.kind != "b":
            constants = [fitted(number, type_) for number in constants]
        data = np.array(constants, type_.dtype).reshape([x.capacity for x in shape])
        return copy(code, Array(type_, data.shape, code.target_name, "table", data))
    array = new_array(code, element, shape, is_zeroed=False)
    for index, part in entries:
        if isinstance(part, Array):
            fill(code, views.subscript(code, array, index), part, casts)
        else:
            Element(code, array, index).store(part, casts)
    return array


def as_array(code: Recorder, value: Value) -> Array:
    if isinstance(value, Complex):
        raise refuse_complex(value)
    if not isinstance(value, Array | tuple | Term):
        raise Refusal(f"expected an array, not {describe(value)}")
    return views.unlisted(value) if isinstance(value, Array) else build(code, value)


def flattened(code: Recorder, array: Array) -> Array:
    """A view of one axis, in row-major order."""
    return array if len(array.shape) == 1 else views.reshaped(code, array, [-1])


def flat_copy(code: Recorder, array: Array) -> Array:
    """Unlike a view, it can be made of axes whose lengths differ among items."""
    shape = sizes.sizes_of(code, array)
    if len(shape) < 2 or all(size.is_fixed for size in shape):
        return copy(code, flattened(code, array))
    length = shape[0].length
    for size in shape[1:]:
        length = as_number(code.operate(ast.Mult, length, size.length))

    def element(place: Value) -> Value:
        index = []
        for size in reversed(shape[1:]):
            index.append(as_number(code.operate(ast.Mod, place, size.length)))
            place = code.operate(ast.FloorDiv, place, size.length)
        return Element(code, array, (as_number(place), *reversed(index))).load()

    capacity = math.prod(size.capacity for size in shape)
    result = tabulate(code, [Size(length, capacity)], element)
    assert isinstance(result, Array)
    return result


def along(
    code: Recorder,
    array: Array,
    axis: int,
    function: Callable[[Array], Value],
    growth: int | None = None,
) -> Value:
    """Calls a function on each lane of an axis. It gives a number, or a new lane.

    A new lane is `growth` times as long as the old one, or else of a fixed length.
    """
    rank = len(array.shape)
    if not -rank <= axis < rank:
        raise Refusal(f"{describe(array)} has no axis {axis}; give one below {rank}")
    axis %= rank
    others = [size for n, size in enumerate(extents(code, array)) if n != axis]

    def lane(*index: Term) -> Value:
        cut: tuple[Value, ...] = (*index[:axis], Slice(), *index[axis:])
        return function(views.subscript(code, array, cut))

    stacked = None
    if others and growth is not None:
        length, capacity = sizes.size_from(code, arrays.extent(code, array, axis))
        grown = code.operate(ast.Mult, length, Literal(growth))
        stacked = [Size(as_number(grown), capacity * growth)]
    result = tabulate(code, others, lane, stacked=stacked)
    if not isinstance(result, Array) or len(result.shape) != rank:
        return result
    return views.transposed(
        code, result, [*range(axis), rank - 1, *range(axis, rank - 1)]
    )

"""Writes out a short loop over a small local array.

An array whose every index is a constant is kept in registers by a later pass.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ranges import Range
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.routine import Exit, Loop, steps_in
from kybos._frontend.types import I64

if TYPE_CHECKING:
    from kybos._frontend.emit.functions import Function

_MAX_ITERATIONS = 9
_MAX_STEPS = 600


def is_unrolled(loop: Loop, numbers: Range) -> bool:
    assert loop.counter
    constants = numbers.constants
    if not constants or constants[_MAX_ITERATIONS:] or loop.orelse:
        return False
    return (
        loop.counter.number.indexes_small_array
        and len(constants) * len(list(steps_in(loop.body))) <= _MAX_STEPS
    )


def _settle(function: Function, loop: Loop) -> None:
    """Gives the variables the types that they have at the start of an iteration."""
    flow, solution = function.flow, function.solution
    for slot, term in loop.carried.items():
        value = flow.variables[slot]
        if term and term not in solution.conflicts and isinstance(value, Number):
            number = cast(function.builder, value, solution.type_of(term))
            # Unrolling must not change which updates count as the item's own.
            flow.variables[slot] = Scalar(number.type, number.ssa)
            flow.touched.append(slot)


def write_unrolled(function: Function, loop: Loop, numbers: Range) -> None:
    assert loop.counter and numbers.constants
    builder, flow, counter = function.builder, function.flow, loop.counter.number

    def iterate(number: int) -> None:
        _settle(function, loop)
        function.values[counter] = builder.constant(I64, number)
        function.write(loop.body)
        flow.resume()

    builder.loop_depth += 1
    for number in numbers.constants:
        flow.go_on(functools.partial(iterate, number))
    builder.loop_depth -= 1
    flow.go_on(lambda: _settle(function, loop))
    if Exit.BREAK in flow.paths:
        flow.paths[Exit.CONTINUE] = flow.paths.pop(Exit.BREAK)
        flow.resume()

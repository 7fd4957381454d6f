"""Turns a `range` into a counter that goes up by one."""

from __future__ import annotations

from kybos._frontend.emit.conversions import cast, position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar, Span, known_integer
from kybos._frontend.errors import Refusal
from kybos._frontend.routine import Literal
from kybos._frontend.types import I32, I64, LARGEST_I64, U64


class Range:
    """The counter runs over [first, end), and `at` gives the range's number."""

    def __init__(self, builder: Builder, arguments: list[Number]) -> None:
        self._builder = builder
        given: list[Number] = (
            [Literal(0), *arguments] if len(arguments) == 1 else arguments
        )
        bounds = [self._bound(number) for number in [*given, Literal(1)][:3]]
        self._start, self._stop, self._step = bounds
        known = [number for number in map(known_integer, bounds) if number is not None]
        if known_integer(self._step) == 0:
            raise Refusal("the step of a `range` cannot be 0")
        numbers = range(*known) if len(known) == 3 else None
        self.constants = numbers
        """The range, if it is known now."""
        self._span = None
        if numbers:
            self._span = Span(0, *sorted((numbers[0], numbers[-1])))

        self._is_unit = known_integer(self._step) == 1
        if not self._is_unit:
            self.first = builder.constant(I64, 0)
            if numbers is None:
                self.end = self.length()
            else:
                self.end = builder.constant(I64, len(numbers[:LARGEST_I64]))
        elif numbers is None and all(map(_is_i32, given[:2])):
            # A GPU counts faster in 32 bits.
            self.first, self.end = (cast(builder, number, I32) for number in given[:2])
        else:
            self.first, self.end = self._start, self._stop
        self.one = builder.constant(self.first.type, 1)

    def _bound(self, number: Number) -> Scalar:
        builder = self._builder
        if isinstance(number, Scalar) and number.type is U64:
            fits = builder.compare("sge", number, builder.constant(U64, 0))
            builder.check(fits, "value", "an argument of `range` does not fit in i64")
        bound = position(builder, number, "an argument of `range`")
        known = known_integer(bound)
        return bound if known is None else builder.constant(I64, known)

    def length(self) -> Scalar:
        """Computed in unsigned arithmetic, so that nothing overflows."""
        builder, start, stop, step = self._builder, self._start, self._stop, self._step
        zero, one = builder.constant(I64, 0), builder.constant(I64, 1)
        is_moving = builder.compare("ne", step, zero)
        builder.check(is_moving, "value", "the step of a `range` cannot be 0")
        rises = builder.compare("sgt", step, zero)
        low, high = (
            builder.select(rises, start, stop),
            builder.select(rises, stop, start),
        )
        gap = builder.apply("arith.subi", builder.apply("arith.subi", high, low), one)
        steps = builder.apply("arith.divui", gap, builder.apply("math.absi", step))
        count = builder.apply("arith.addi", steps, one)
        count = builder.apply("arith.minui", count, builder.constant(I64, LARGEST_I64))
        return builder.select(builder.compare("slt", low, high), count, zero)

    def at(self, counter: Scalar) -> Scalar:
        builder = self._builder
        number = cast(builder, counter, I64)
        if not self._is_unit:
            offset = builder.apply("arith.muli", number, self._step)
            number = builder.apply("arith.addi", self._start, offset)
        return Scalar(I64, number.ssa, self._span)


def _is_i32(number: Number) -> bool:
    if isinstance(number, Literal):
        return I32.holds(int(number.value))
    return number.type is I32

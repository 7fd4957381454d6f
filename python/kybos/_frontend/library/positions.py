"""The arithmetic of indices and slices, with Python's rules at the ends of an axis."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from kybos._frontend.emit.conversions import cast, position
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.ranges import Range
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators, sizes
from kybos._frontend.library.arrays import View, constant_of, extent
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply, Array, Carried, Extent, Literal, Merged, Term
from kybos._frontend.types import BOOL, I64, Type
from kybos._frontend.values import known_integer

MISMATCH = "axes of {} and {} elements cannot be broadcast together"


def checked(code: Recorder, array: Array, axis: int, index: Term) -> int | Term:
    """An index as it counts from the start. One out of range fails the launch."""
    size, known = array.shape[axis], known_integer(index)
    if size is not None and known is not None and -size <= known < size:
        constant_of(code, index, "an index")
        return known % size
    name = array.name.replace("{", "{{").replace("}", "}}")
    owner = f"{'a view of ' if isinstance(array, View) else ''}`{name}`"
    message = f"index {{}} is out of range for axis {axis} of {owner} (size {{}})"

    def emit(builder: Builder, _: Type, number: Number, limit: Scalar) -> Scalar:
        given = position(builder, number, "an index")
        span = given.span if given.span and given.span.low >= 0 else None
        if span and not span.stride and size is not None and span.high < size:
            return given
        place, fits = builder.fresh(), Scalar(BOOL, builder.fresh())
        text = f"kybos.position {given.ssa}, {limit.ssa}"
        builder.emit(text, results=[place, fits.ssa])
        builder.check(fits, "index", message, given, limit)
        return Scalar(I64, place, span)

    return code.compute(I64, emit, index, extent(code, array, axis))


def clamped(
    code: Recorder, size: Term, bounds: Sequence[Term | None]
) -> tuple[Term, Term, Term]:
    """The first index, the length and the step of a slice, as in `slice.indices`."""

    def emit(
        builder: Builder, _: Type, limit: Scalar, *numbers: Number
    ) -> list[Scalar]:
        apply, select = builder.apply, builder.select
        given = iter([position(builder, x, "a bound of a slice") for x in numbers])
        first, last, step = (next(given) if bound else None for bound in bounds)
        zero, one = builder.constant(I64, 0), builder.constant(I64, 1)
        low, high = ends = zero, limit
        if step:
            is_moving = builder.compare("ne", step, zero)
            builder.check(is_moving, "value", "the step of a slice cannot be 0")
            falls = builder.compare("slt", step, zero)
            low, high = (
                apply("arith.subi", x, cast(builder, falls, I64)) for x in ends
            )
            ends = select(falls, high, low), select(falls, low, high)

        def clamp(bound: Scalar) -> Scalar:
            from_end = apply("arith.maxsi", apply("arith.addi", bound, limit), low)
            is_negative = builder.compare("slt", bound, zero)
            return select(is_negative, from_end, apply("arith.minsi", bound, high))

        start, stop = (
            clamp(first) if first else ends[0],
            clamp(last) if last else ends[1],
        )
        if step:
            return [start, Range(builder, [start, stop, step]).length(), step]
        # A start that clamping has moved has no elements after it.
        if first and first.span and first.span.low >= 0 and first.span.stride:
            start = Scalar(I64, start.ssa, first.span)
        return [
            start,
            apply("arith.maxsi", apply("arith.subi", stop, start), zero),
            one,
        ]

    operands = [size, *filter(None, bounds)]
    results = code.term(I64), code.term(I64), code.term(I64)
    for result in results:
        result.sources = operands
    code.add(Apply(emit, operands, results))
    return results


def come_from_extents(bounds: Sequence[Term]) -> bool:
    """Whether they may be constants once the kernel is specialised further."""
    pending, has_extent = list(bounds), False
    seen = set(pending)
    for term in pending:
        is_open = isinstance(term, Extent) and not term.sources
        has_extent |= is_open
        if term.known or is_open:
            continue
        following = term.sources or term.inputs
        if not following or isinstance(term, Merged | Carried):
            return False
        pending += [x for x in following if x not in seen]
        seen.update(following)
    return has_extent


def broadcast_step(code: Recorder, own: Term, size: Term) -> Term:
    """0 for an axis of one element, and 1 for one of the size that is wanted."""
    if own.known and size.known:
        raise Refusal(
            MISMATCH.format(own.known.value, size.known.value)
            + "; give them one size, or add an axis with `None`"
        )
    is_single = operators.compare(code, ast.Eq, own, Literal(1))
    is_same = operators.compare(code, ast.Eq, own, size)
    fits = operators.binary(code, ast.BitOr, is_single, is_same)
    sizes.require(code, fits, MISMATCH, own, size)
    return operators.cast(code, operators.negate(code, is_single), I64)

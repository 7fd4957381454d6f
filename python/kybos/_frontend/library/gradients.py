"""`kb.stop_gradient` and `kb.smooth_step`.

Library code that compares floats, yet is continuous in them, compares what
`stop_gradient` gives.
"""

from __future__ import annotations

import math
from typing import Any

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.library.elementwise import elementwise
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Literal
from kybos._frontend.types import F64, I64, Type
from kybos._frontend.values import Record, Value, as_number
from kybos._jumps import smooth_step, stop_gradient
from kybos._types import func


def _emit_stop(builder: Builder, type_: Type, number: Number) -> Scalar:
    x = cast(builder, number, type_)
    return builder.apply("kybos.stop_gradient", x) if type_.is_float else x


@function(stop_gradient)
def _stop_gradient(code: Recorder, x: Value) -> Value:
    def stop(value: Value) -> Value:
        if isinstance(number := as_number(value), Literal):
            return number
        return code.compute(lambda type_: type_, _emit_stop, number)

    if isinstance(x, tuple):
        parts = [_stop_gradient(code, part) for part in x]
        return Record.of(parts, x.kind) if isinstance(x, Record) else tuple(parts)
    result: Value = elementwise(code, stop, x)
    return result


@func
def at_an_edge(x: Any) -> Any:
    """0, with a derivative that is not finite if `x` has any.

    It stands for a term that a sampler leaves out while `x` is at the edge of its
    domain, and that a derivative would need.
    """
    return math.sqrt(x - stop_gradient(x))


def scored(index: int, log_chance: Any) -> int:
    """An index that was drawn with that chance, whose score a gradient then adds."""
    return index


def _emit_scored(builder: Builder, _: Type, index: Number, chance: Number) -> Scalar:
    k, x = cast(builder, index, I64), cast(builder, chance, F64)
    return builder.value(I64, f"kybos.scored {k.ssa}, {x.ssa} : i64, f64")


@function(scored)
def _scored(code: Recorder, index: Value, log_chance: Value) -> Value:
    return code.compute(I64, _emit_scored, as_number(index), as_number(log_chance))


@function(smooth_step, elementwise=True)
@func
def _smooth_step(x: Any, width: Any) -> Any:
    if not stop_gradient(width) > 0:
        raise ValueError("smooth_step: `width` must be positive")
    t = min(max(x / width + 0.5, 0.0), 1.0)
    return t * t * (3 - 2 * t)

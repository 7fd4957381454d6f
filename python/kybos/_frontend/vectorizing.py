"""The kernel of a `@vectorize` function, which gives it one element of each array."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from kybos._frontend import interface
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, operators
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import functions as resolution
from kybos._frontend.resolve import statements
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.helpers import call_helper
from kybos._frontend.routine import Array, Term
from kybos._frontend.source import Source
from kybos._frontend.types import BOOL, I64, WEAK_FLOAT, WEAK_INT, Type, type_of_dtype
from kybos._frontend.values import Value, as_number
from kybos._rng import Rng

_PYTHON_NUMBERS = {bool: BOOL, int: WEAK_INT, float: WEAK_FLOAT}


def passed(source: Source, operands: Sequence[Any]) -> dict[str, Any]:
    """The operands that a launch passes, by their parameters' names."""
    pairs = zip(source.parameters, operands, strict=True)
    return {node.arg: x for node, x in pairs if not isinstance(x, int) and x is not Rng}


def _load_elements(
    code: Recorder, item: Term, arguments: dict[str, Value]
) -> dict[str, Value]:
    def apply(op: str, *operands: Term) -> Term:
        return code.compute(
            I64, lambda builder, _, *x: builder.apply(op, *x), *operands
        )

    operands = {name: x for name, x in arguments.items() if isinstance(x, Array)}
    index: tuple[Value, ...] = ()
    first = next(iter(operands.values()), None)
    if first and first.shape:
        for axis in range(len(first.shape) - 1, 0, -1):
            extent = arrays.extent(code, first, axis)
            outer = apply("arith.divui", item, extent)
            start = apply("arith.muli", outer, extent)
            index, item = (apply("arith.subi", item, start), *index), outer
        index = (item, *index)
    return arguments | {
        name: arrays.Element(code, array, index).load()
        for name, array in operands.items()
    }


def resolve(
    frame: Frame, parameters: interface.Parameters, operands: Sequence[Any], rank: int
) -> resolution.Resolved:
    code, source = frame.code, frame.source
    arguments: dict[str, Value] = {}
    with resolution.placing_faults(frame):
        for node, operand in zip(source.parameters, operands, strict=True):
            code.place, name = node, node.arg
            if isinstance(operand, int):
                arguments[name] = operators.literal(operand)
            elif operand is Rng:
                arguments[name] = parameters.add_annotated(name, Rng)
            else:
                kind: Type | Array
                if isinstance(operand, type) and operand in _PYTHON_NUMBERS:
                    kind = _PYTHON_NUMBERS[operand]
                else:
                    type_ = type_of_dtype(operand)
                    kind = Array(type_, (None,) * rank, name, "argument")
                arguments[name] = parameters.add_passed(name, kind)
        code.place = source.tree
        item = as_number(parameters.add(interface.ITEM))
        elements = _load_elements(code, item, arguments)
        result = call_helper(frame, source.function, elements)
        parts = result if isinstance(result, tuple) else (result,)
        if not parts or not all(isinstance(part, Term) for part in parts):
            raise Refusal(
                "a vectorized function must return a real number, or a tuple of them"
            )
        is_tuple = isinstance(result, tuple)
        statements.hand_back(frame, tuple(parts) if is_tuple else result)
        return resolution.finish(frame)

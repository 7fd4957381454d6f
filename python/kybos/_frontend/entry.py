"""Wraps a function's body in a kernel."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kybos._frontend import arrays, hints
from kybos._frontend.conversions import cast
from kybos._frontend.errors import Refusal
from kybos._frontend.functions import Body, Fatal, Program
from kybos._frontend.ir import quote, symbol_for, typed_list
from kybos._frontend.source import Source
from kybos._frontend.values import (
    BOOL,
    I64,
    WEAK_FLOAT,
    WEAK_INT,
    Array,
    Number,
    Scalar,
    Span,
    Static,
    Stream,
    Value,
    describe,
    type_of_dtype,
)
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, CompileError, Index

RESERVED_NAMES = ("generator", "device", "across", "progress", "options")

_ITEM = Scalar(I64, "%item", Span(1, 0, 0))
_STREAM = Stream("%rng")
_PYTHON_NUMBERS = {bool: BOOL, int: WEAK_INT, float: WEAK_FLOAT}


@dataclasses.dataclass(frozen=True)
class Translation:
    """A module that holds one kernel."""

    text: str
    name: str
    """The kernel's symbol, which may differ from the function's name."""
    signature: inspect.Signature
    """What a launch passes, in the kernel's order: no `Index` and no `Rng`."""
    returns_tuple: bool
    is_stale: Callable[[], bool]
    """Whether a captured constant or helper has changed. Cheap enough per call."""


def translate_kernel(
    function: Callable[..., Any], precision: str = "exact"
) -> Translation:
    """Translates a function whose parameters are all annotated."""
    program = Program()
    source = program.source_of(function)
    arguments: dict[str, Value] = {}
    passed: list[inspect.Parameter] = []
    parameters = source.signature.parameters
    for node in source.parameters:
        try:
            annotation = hints.annotation_of(function, node.arg)
            value = _kernel_parameter(node.arg, annotation, f"%arg{len(passed)}")
            if value in arguments.values():
                raise Refusal(f"a kernel has one kb.{annotation.__name__} at most")
        except Refusal as refusal:
            raise source.error(node, str(refusal)) from None
        arguments[node.arg] = value
        if value not in (_ITEM, _STREAM):
            passed.append(parameters[node.arg].replace(annotation=annotation))
    signature = inspect.Signature(passed)
    return _translate(
        program, source, precision, signature, arguments, lambda x: x.run(arguments, [])
    )


def translate_elementwise(
    function: Callable[..., Any],
    operands: Sequence[np.dtype[Any] | type],
    rank: int,
    precision: str = "exact",
) -> Translation:
    """Translates a scalar function to a kernel over broadcast arrays.

    There is one operand for each of the function's parameters. A dtype stands
    for an array of `rank` axes, and all arrays must already be broadcast to one
    shape. `bool`, `int` or `float` stands for a Python number, which is passed
    as a scalar. Item i returns element i of the result, in row-major order.
    Each axis after the first costs a division, so merge axes where possible.
    """
    program = Program()
    source = program.source_of(function)
    arguments: dict[str, Value] = {}
    for node, operand in zip(source.parameters, operands, strict=True):
        ssa = f"%arg{len(arguments)}"
        if isinstance(operand, type) and operand in _PYTHON_NUMBERS:
            arguments[node.arg] = Scalar(_PYTHON_NUMBERS[operand], ssa)
            continue
        try:
            type_ = type_of_dtype(operand)
        except Refusal as refusal:
            raise source.error(node, str(refusal)) from None
        arguments[node.arg] = Array(ssa, type_, (None,) * rank, node.arg, "argument")

    def run(body: Body) -> None:
        body.result = body.call_helper(function, _load_elements(body, arguments))
        parts = body.result if isinstance(body.result, tuple) else (body.result,)
        if not parts or not all(isinstance(part, Number) for part in parts):
            raise Refusal(
                "a vectorized function must return a number, or a tuple of them"
            )

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in arguments])
    return _translate(program, source, precision, signature, arguments, run)


def _kernel_parameter(name: str, annotation: Any, ssa: str) -> Value:
    if name in RESERVED_NAMES:
        raise Refusal(f"a launch has its own `{name}=`; rename this parameter")
    if annotation is Index:
        return _ITEM
    if annotation is Rng:
        return _STREAM
    if type_ := hints.scalar_type(annotation):
        return Scalar(type_, ssa)
    if not isinstance(annotation, ArrayAnnotation):
        raise Refusal(
            f"`{name}` needs a kernel type; annotate it with one such as `float`, "
            "`kb.f32`, `kb.Array[kb.f32]`, `kb.Index` or `kb.Rng`"
        )
    if not 0 <= annotation.rank <= arrays.MAX_RANK:
        raise Refusal(f"an array has 0 to {arrays.MAX_RANK} axes")
    shape = (None,) * annotation.rank
    return Array(ssa, type_of_dtype(annotation.dtype), shape, name, "argument")


def _load_elements(body: Body, arguments: dict[str, Value]) -> dict[str, Value]:
    builder = body.builder
    operands = {name: x for name, x in arguments.items() if isinstance(x, Array)}
    index: tuple[Value, ...] = ()
    first = next(iter(operands.values()), None)
    if first and first.shape:
        rest = _ITEM
        for axis in range(len(first.shape) - 1, 0, -1):
            extent = arrays.extent(builder, first, axis)
            outer = builder.apply("arith.divui", rest, extent)
            start = builder.apply("arith.muli", outer, extent)
            index, rest = (builder.apply("arith.subi", rest, start), *index), outer
        index = (rest, *index)
    return arguments | {
        name: arrays.Element(builder, array, index).load()
        for name, array in operands.items()
    }


def _results(body: Body) -> list[Scalar | Array]:
    result = body.result
    if isinstance(result, Static) and result.value is None:
        return []
    body.node = body.last_return or body.node
    results: list[Scalar | Array] = []
    for part in result if isinstance(result, tuple) and result else (result,):
        if isinstance(part, Number):
            results.append(cast(body.builder, part, part.type.settled))
        elif (
            isinstance(part, Array) and part.storage == "local" and len(part.shape) == 1
        ):
            results.append(part)
        else:
            raise Refusal(
                f"a kernel cannot return {describe(part)}; return a number, a local "
                "array with one axis, or a flat tuple of those"
            )
    body.node = body.source.tree
    return results


def _declared_type(value: Scalar | Array) -> str:
    return value.mlir + (" {kybos.unsigned}" if value.type.kind == "u" else "")


def _translate(
    program: Program,
    source: Source,
    precision: str,
    signature: inspect.Signature,
    arguments: dict[str, Value],
    run: Callable[[Body], None],
) -> Translation:
    try:
        body = program.settle(source, run)
    except (Fatal, CompileError) as error:
        # The user's code is at fault, so the translator's own frames are noise.
        raise CompileError(str(error)) from None
    builder = body.builder
    try:
        results = _results(body)
        builder.emit(f"kybos.return{typed_list(results)}")
    except Refusal as refusal:
        raise body.error(refusal) from None

    parameters = [f"{_ITEM.ssa}: i64"]
    if _STREAM in arguments.values():
        parameters.append(f"{_STREAM.ssa}: {_STREAM.mlir}")
    for name in signature.parameters:
        value = arguments[name]
        assert isinstance(value, Scalar | Array)
        location = f"loc({quote(name)}({builder.locate()}))"
        parameters.append(f"{value.ssa}: {_declared_type(value)} {location}")
    symbol = symbol_for(source.name)
    while program.module.has_table(symbol):
        symbol += "_"
    header = (
        f"kybos.kernel @{symbol}({', '.join(parameters)}) "
        f"-> ({', '.join(map(_declared_type, results))})"
    )
    if precision == "fast":
        header += ' attributes {precision = "fast"}'
    functions = [helper.text for helper in body.helpers()] + [builder.function(header)]
    return Translation(
        program.module.text(functions),
        symbol,
        signature,
        isinstance(body.result, tuple),
        program.captures.are_stale,
    )

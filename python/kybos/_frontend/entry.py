"""Takes a function through the three stages, and wraps it in a kernel."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from kybos._frontend import floats
from kybos._frontend.emit import functions as emission
from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder, Module, quote, symbol_for, typed_list
from kybos._frontend.emit.values import Cursor, Memory, Moving, Scalar, Span
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, operators
from kybos._frontend.limits import MAX_RANK
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import functions as resolution
from kybos._frontend.resolve import hints, statements
from kybos._frontend.resolve.calls import call_helper
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.routine import (
    Array,
    Literal,
    Stream,
    Term,
)
from kybos._frontend.solve import Solver
from kybos._frontend.types import (
    BOOL,
    F32,
    F64,
    I64,
    WEAK_FLOAT,
    WEAK_INT,
    Type,
    type_of_dtype,
)
from kybos._frontend.values import Value, as_number, describe, is_none
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, CompileError, Index

RESERVED_NAMES = ("generator", "device", "across", "progress", "options")

_ITEM = Scalar(I64, "%item", Span(1, 0, 0))
_STREAM = Cursor("%rng")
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
    caution: floats.Caution | None


class _Kernel:
    """A kernel's parameters, and what becomes of its body."""

    def __init__(self, function: Callable[..., Any], default_float: Type) -> None:
        program = resolution.Program(default_float)
        self.source = program.source_of(function)
        self.frame = Frame(program, self.source)
        self._values: list[Moving | Memory] = []
        """Of the routine's parameters."""
        self._passed: list[tuple[inspect.Parameter, Scalar | Memory]] = []

    def add(self, value: Moving | Memory) -> Value:
        """Gives the routine a parameter."""
        handle: Term | Stream | Array
        if isinstance(value, Scalar):
            handle = Term()
        else:
            handle = value.array if isinstance(value, Memory) else Stream()
        self.frame.code.routine.parameters.append(handle)
        self._values.append(value)
        return handle

    def add_passed(self, parameter: inspect.Parameter, kind: Type | Array) -> Value:
        """Gives the routine a parameter that a launch passes."""
        ssa = f"%arg{len(self._passed)}"
        value = Scalar(kind, ssa) if isinstance(kind, Type) else Memory(kind, ssa)
        self._passed.append((parameter, value))
        return self.add(value)

    def add_annotated(self, name: str) -> Value:
        captures = self.frame.program.captures
        annotation = hints.annotation_of(captures, self.source, name)
        if name in RESERVED_NAMES:
            raise Refusal(f"a launch has its own `{name}=`; rename this parameter")
        if annotation is Index or annotation is Rng:
            value = _ITEM if annotation is Index else _STREAM
            if value in self._values:
                raise Refusal(f"a kernel has one kb.{annotation.__name__} at most")
            return self.add(value)
        parameter = self.source.signature.parameters[name]
        if type_ := hints.scalar_type(annotation):
            return self.add_passed(parameter, type_)
        if not isinstance(annotation, ArrayAnnotation):
            raise Refusal(
                f"`{name}` needs a kernel type; annotate it with one such as `float`, "
                "`kb.f32`, `kb.Array[kb.f32]`, `kb.Index` or `kb.Rng`"
            )
        if not 0 <= annotation.rank <= MAX_RANK:
            raise Refusal(f"an array has 0 to {MAX_RANK} axes")
        type_, shape = type_of_dtype(annotation.dtype), (None,) * annotation.rank
        return self.add_passed(parameter, Array(type_, shape, name, "argument"))

    def resolve(self) -> resolution.Resolved:
        """For a function whose parameters are all annotated."""
        frame, arguments = self.frame, {}
        with resolution.placing_faults(frame):
            frame.program.captures.defaults(self.source.function)
            for node in self.source.parameters:
                frame.code.place = node
                arguments[node.arg] = self.add_annotated(node.arg)
            return resolution.resolve_body(frame, arguments, [])

    def only_draws_can_be_f32(self) -> bool:
        takes_f32 = any(isinstance(x, Scalar) and x.type is F32 for x in self._values)
        return not takes_f32 and floats.only_draws_can_be_f32(self.frame.code.routine)

    def translate(
        self,
        resolved: resolution.Resolved,
        precision: str,
        module: Module,
        warns: bool = False,
    ) -> Translation:
        routine, result = resolved
        types = tuple(x.type for x in self._values if isinstance(x, Scalar))
        solution = Solver().solve(routine, types)
        if error := solution.error():
            raise error

        program = emission.Program(module)
        function = emission.Function(program, solution, self._values)
        with function.placing_faults():
            results = _results(function, result)
            function.builder.emit(f"kybos.return{typed_list(results)}")
        symbol = symbol_for(self.source.name)
        while module.has_table(symbol):
            symbol += "_"
        header = (
            f"kybos.kernel @{symbol}({self._declare(function.builder)}) "
            f"-> ({', '.join(map(_declared_type, results))})"
        )
        if precision == "fast":
            header += ' attributes {precision = "fast"}'
        texts = [helper.text for helper in program.helpers.values()]
        return Translation(
            module.text([*texts, function.builder.function(header)]),
            symbol,
            inspect.Signature([parameter for parameter, _ in self._passed]),
            isinstance(result, tuple),
            self.frame.program.captures.staleness_check(),
            floats.find_risk(solution, program.widening) if warns else None,
        )

    def _declare(self, builder: Builder) -> str:
        parameters = [f"{_ITEM.ssa}: i64"]
        if _STREAM in self._values:
            parameters.append(f"{_STREAM.ssa}: {_STREAM.mlir}")
        for parameter, value in self._passed:
            location = f"loc({quote(parameter.name)}({builder.locate()}))"
            parameters.append(f"{value.ssa}: {_declared_type(value)} {location}")
        return ", ".join(parameters)


def translate_kernel(
    function: Callable[..., Any],
    precision: str = "exact",
    default_float: type | None = None,
) -> Translation:
    """Translates a function whose parameters are all annotated."""
    with _as_users_fault():
        kernel = _Kernel(function, type_of_dtype(default_float or F32.dtype))
        resolved = kernel.resolve()
        if default_float or not kernel.only_draws_can_be_f32():
            return kernel.translate(resolved, precision, Module())
        # A kernel that compiles with f32 draws must keep them, for its bits' sake. A
        # fault that is not theirs comes up again with f64.
        with contextlib.suppress(CompileError):
            return kernel.translate(resolved, precision, Module(), warns=True)
        kernel = _Kernel(function, F64)
        return kernel.translate(kernel.resolve(), precision, Module())


def translate_elementwise(
    function: Callable[..., Any],
    operands: Sequence[np.dtype[Any] | type | int],
    rank: int,
    precision: str = "exact",
    checks_python_floats: bool = False,
    default_float: type | None = None,
) -> Translation:
    """Translates a scalar function to a kernel over broadcast arrays.

    There is one operand for each of the function's parameters. A dtype stands
    for an array of `rank` axes, and all arrays must already be broadcast to one
    shape. `bool`, `int` or `float` stands for a Python number, which is passed
    as a scalar. An integer is a constant, which is not passed. Item i returns
    element i of the result, in row-major order. Each axis after the first costs a
    division, so merge axes where possible.

    With `checks_python_floats`, one that is too large for an f32 that it meets
    fails the launch.
    """
    with _as_users_fault():
        kernel = _Kernel(function, type_of_dtype(default_float or F32.dtype))
        frame, code = kernel.frame, kernel.frame.code
        arguments: dict[str, Value] = {}
        with resolution.placing_faults(frame):
            for node, operand in zip(kernel.source.parameters, operands, strict=True):
                code.place, name = node, node.arg
                parameter = inspect.Parameter(
                    name, inspect.Parameter.POSITIONAL_OR_KEYWORD
                )
                if isinstance(operand, int):
                    arguments[name] = operators.literal(operand)
                elif isinstance(operand, type) and operand in _PYTHON_NUMBERS:
                    arguments[name] = kernel.add_passed(
                        parameter, _PYTHON_NUMBERS[operand]
                    )
                else:
                    array = Array(
                        type_of_dtype(operand), (None,) * rank, name, "argument"
                    )
                    arguments[name] = kernel.add_passed(parameter, array)
            code.place = kernel.source.tree
            elements = _load_elements(code, as_number(kernel.add(_ITEM)), arguments)
            result = call_helper(frame, function, elements)
            parts = result if isinstance(result, tuple) else (result,)
            if not parts or not all(isinstance(part, Term) for part in parts):
                raise Refusal(
                    "a vectorized function must return a number, or a tuple of them"
                )
            statements.hand_back(frame, result)
            resolved = resolution.finish(frame)
        return kernel.translate(resolved, precision, Module(checks_python_floats))


@contextlib.contextmanager
def _as_users_fault() -> Iterator[None]:
    """The translator's own frames would be noise in the traceback."""
    try:
        yield
    except CompileError as error:
        raise CompileError(str(error)) from None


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


def _results(function: emission.Function, result: Value) -> list[Scalar | Memory]:
    routine, returned = function.solution.routine, iter(function.write_body())
    function.place = routine.last_return
    results: list[Scalar | Memory] = []
    parts = result if isinstance(result, tuple) and result else (result,)
    for part in () if is_none(result) else parts:
        if isinstance(part, Term):
            number = part if isinstance(part, Literal) else next(returned)
            assert not isinstance(number, Cursor)
            results.append(cast(function.builder, number, number.type.settled))
        elif (
            isinstance(part, Array) and part.storage == "local" and len(part.shape) == 1
        ):
            results.append(function.value_of(part))
        else:
            raise Refusal(
                f"a kernel cannot return {describe(part)}; return a number, a local "
                "array with one axis, or a flat tuple of those"
            )
    function.place = routine.source.tree
    return results


def _declared_type(value: Scalar | Memory) -> str:
    type_ = value.type if isinstance(value, Scalar) else value.array.type
    return value.mlir + (" {kybos.unsigned}" if type_.kind == "u" else "")

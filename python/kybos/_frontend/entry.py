"""Takes a function through the three stages, and wraps it in a kernel."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kybos._frontend import floats, interface
from kybos._frontend.emit import functions as emission
from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Module, symbol_for, typed_list
from kybos._frontend.emit.values import Cursor, Memory, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.resolve import functions as resolution
from kybos._frontend.resolve import hints
from kybos._frontend.resolve.extents import Extents, Unspecialised
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.plans import Plan, attempt
from kybos._frontend.resolve.results import with_real_parts
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.solve import Solution, Solver
from kybos._frontend.types import (
    F32,
    F64,
    Type,
    type_of_dtype,
)
from kybos._frontend.values import Value, describe, is_none
from kybos._rng import Rng
from kybos._types import CompileError, Index


@dataclasses.dataclass(eq=False, repr=False)
class Translation:
    """A module that holds one kernel.

    The kernel's own parameters are the `_layouts.leaves_of` each of `meanings`.
    """

    text: str
    name: str
    """The kernel's symbol, which may differ from the function's name."""
    signature: inspect.Signature
    """What a launch passes, in the kernel's order: no `Index` and no `Rng`."""
    meanings: dict[str, Any]
    """The annotation of each of those."""
    extents: dict[tuple[str, int], int]
    """What it takes the arguments' extents to be, by path and axis."""
    returns_tuple: bool
    result_names: tuple[str, ...]
    rebuild: interface.Rebuild | None
    """Makes the flat results a record or a nested tuple, if that is what it returns."""
    is_stale: Callable[[], bool]
    """Whether a captured constant or helper has changed. Cheap enough per call."""
    caution: floats.Caution | None
    solution: Solution
    """The types of the kernel's variables."""
    default_float: Type
    annotations: dict[str, Any]
    """As `meanings`, with those of the `Index` and the `Rng`."""


class ShapesNeeded(Exception):
    """The size of a local array depends on the extent of an argument."""

    def __init__(self, signature: inspect.Signature, meanings: dict[str, Any]) -> None:
        super().__init__("this kernel is compiled for the shapes of its arguments")
        self.signature, self.meanings = signature, meanings


class _Kernel:
    """One attempt at a kernel: its parameters, and what becomes of its body."""

    resolved: resolution.Resolved
    narrow_type: Type | None = None
    """That of each f32 result that has no annotation."""

    def __init__(self, program: resolution.Program, function: Any, plan: Plan) -> None:
        self.source = program.source_of(function)
        self.frame = Frame(program, self.source, plan)
        self.frame.is_kernel = True
        self.parameters = interface.Parameters(self.frame)
        self._passed: list[inspect.Parameter] = []
        self._meanings: dict[str, Any] = {}
        self._annotations: dict[str, Any] = {}

    def expect(self, parameter: inspect.Parameter, meaning: Any) -> None:
        self._passed.append(parameter)
        self._meanings[parameter.name] = meaning

    def resolve(self, receiver: Any, owner: type | None, has_shapes: bool) -> None:
        """For a function whose parameters are all annotated, but for `self`."""
        frame, source = self.frame, self.source
        arguments: dict[str, Value] = {}
        captures = frame.program.captures
        with resolution.placing_faults(frame):
            captures.defaults(source.function)
            for node in source.parameters:
                frame.code.place, name = node, node.arg
                if receiver is not None and not arguments:
                    arguments[name] = captures.value_of(receiver, name)
                    continue
                is_self = owner is not None and not arguments
                meaning = (
                    owner if is_self else hints.annotation_of(captures, source, name)
                )
                arguments[name] = self.parameters.add_annotated(name, meaning)
                self._annotations[name] = meaning
                if meaning is not Index and meaning is not Rng:
                    self.expect(source.signature.parameters[name], meaning)
            try:
                self.resolved = resolution.resolve_body(frame, arguments, [])
            except Unspecialised:
                if has_shapes:
                    raise
                signature = inspect.Signature(self._passed)
                raise ShapesNeeded(signature, self._meanings) from None

    def only_draws_can_be_f32(self) -> bool:
        values = self.parameters.values
        takes_f32 = any(isinstance(x, Scalar) and x.type is F32 for x in values)
        return not takes_f32 and floats.only_draws_can_be_f32(self.frame.code.routine)

    def translate(self, precision: str, module: Module, warns: bool) -> Translation:
        routine, result = self.resolved.routine, with_real_parts(self.resolved.result)
        values, shared = self.parameters.values, self.frame.program
        types = tuple(x.type for x in values if isinstance(x, Scalar))
        solution = Solver().solve(routine, types)
        if error := solution.error():
            raise error

        program = emission.Program(module)
        function = emission.Function(program, solution, values)
        flat = [] if is_none(result) else list(interface.named_leaves(result))
        with function.placing_faults():
            promised = hints.annotation_of(shared.captures, self.source, "return")
            results = _results(function, result, promised, self.narrow_type)
            function.builder.emit(f"kybos.return{typed_list(results)}")
        if shared.has_transfers:
            from kybos._frontend import aliasing

            aliasing.check(routine)
        symbol = symbol_for(self.source.name)
        while module.has_table(symbol):
            symbol += "_"
        header = (
            f"kybos.kernel @{symbol}({self.parameters.declare(function.builder)}) "
            f"-> ({', '.join(map(interface.declared_type, results))})"
        )
        if precision == "fast":
            header += ' attributes {precision = "fast"}'
        texts = [helper.text for helper in program.helpers.values()]
        return Translation(
            module.text([*texts, function.builder.function(header)]),
            symbol,
            inspect.Signature(self._passed),
            self._meanings,
            dict(shared.extents.constants),
            isinstance(result, tuple),
            tuple(name for name, _ in flat),
            interface.rebuilder_of(result),
            shared.captures.staleness_check(),
            floats.find_risk(solution, program.widening) if warns else None,
            solution,
            shared.default_float,
            self._annotations,
        )


def _translate(
    function: Callable[..., Any],
    resolve: Callable[[_Kernel], None],
    precision: str,
    default_float: type | None,
    shapes: Mapping[str, Sequence[int]] | None = None,
    checks_python_floats: bool = False,
) -> Translation:
    extents = Extents()

    def resolved(floating: Type) -> _Kernel:
        def once(plan: Plan) -> _Kernel:
            resolve(kernel := _Kernel(program, function, plan))
            return kernel

        while True:
            program = resolution.Program(floating, extents)
            try:
                return attempt(once)
            except Unspecialised as need:
                assert shapes is not None
                for path, axis in need.axes:
                    extents.constants[path, axis] = int(shapes[path][axis])

    def translated(kernel: _Kernel, warns: bool = False) -> Translation:
        return kernel.translate(precision, Module(checks_python_floats), warns)

    with _as_users_fault():
        kernel = resolved(type_of_dtype(default_float or F32.dtype))
        if default_float or not kernel.only_draws_can_be_f32():
            return translated(kernel)
        # A kernel that compiles with f32 draws must keep them, for its bits' sake. A
        # fault that is not theirs comes up again with f64.
        with contextlib.suppress(CompileError):
            return translated(kernel, warns=True)
        return translated(resolved(F64))


def translate_kernel(
    function: Callable[..., Any],
    precision: str = "exact",
    default_float: type | None = None,
    *,
    shapes: Mapping[str, Sequence[int]] | None = None,
    receiver: Any = None,
    owner: type | None = None,
) -> Translation:
    """Translates a function whose parameters are all annotated.

    `shapes` has that of each array argument, by its path. Without it, a kernel that
    needs one raises `ShapesNeeded`. For a method, give either the `receiver` that
    `self` captures, or the record class `owner` if a launch passes `self`.
    """

    def resolve(kernel: _Kernel) -> None:
        kernel.resolve(receiver, owner, shapes is not None)

    return _translate(function, resolve, precision, default_float, shapes)


def translate_elementwise(
    function: Callable[..., Any],
    operands: Sequence[np.dtype[Any] | type | int],
    rank: int,
    precision: str = "exact",
    checks_python_floats: bool = False,
    default_float: type | None = None,
    half: np.dtype[Any] | None = None,
) -> Translation:
    """Translates a scalar function to a kernel over broadcast arrays.

    There is one operand for each of the function's parameters. A dtype stands
    for an array of `rank` axes, and all arrays must already be broadcast to one
    shape. `bool`, `int` or `float` stands for a Python number, which is passed
    as a scalar. An integer is a constant, and `Rng` is the item's stream. Neither is
    passed. Item i returns element i of the result, in row-major order. Each axis after
    the first costs a division, so merge axes where possible.

    With `checks_python_floats`, one that is too large for an f32 that it meets
    fails the launch. With `half`, an f32 result that has no annotation gets that type.
    """

    def resolve(kernel: _Kernel) -> None:
        from kybos._frontend import vectorizing

        for name, operand in vectorizing.passed(kernel.source, operands).items():
            way = inspect.Parameter.POSITIONAL_OR_KEYWORD
            kernel.expect(inspect.Parameter(name, way), operand)
        kernel.narrow_type = None if half is None else type_of_dtype(half)
        kernel.resolved = vectorizing.resolve(
            kernel.frame, kernel.parameters, operands, rank
        )

    return _translate(
        function, resolve, precision, default_float, None, checks_python_floats
    )


@contextlib.contextmanager
def _as_users_fault() -> Iterator[None]:
    """The translator's own frames would be noise in the traceback."""
    try:
        yield
    except CompileError as error:
        raise CompileError(str(error)) from None


def _results(
    function: emission.Function, result: Value, annotation: Any, narrow: Type | None
) -> list[Scalar | Memory]:
    routine, returned = function.solution.routine, iter(function.write_body())
    function.place = routine.last_return
    results: list[Scalar | Memory] = []
    parts = [leaf for _, leaf in interface.named_leaves(result)] or [result]
    types = interface.result_types(result, annotation)
    for part in () if is_none(result) else parts:
        stored = next(types, None)
        if isinstance(part, Term):
            number = part if isinstance(part, Literal) else next(returned)
            assert not isinstance(number, Cursor)
            if stored is None and number.type.settled is F32:
                stored = narrow
            type_ = stored if stored and stored.is_half else number.type.settled
            results.append(cast(function.builder, number, type_))
        elif isinstance(part, Array) and part.storage == "local" and part.root is part:
            results.append(function.value_of(part))
        else:
            what = "an empty array" if isinstance(part, Array) else describe(part)
            raise Refusal(
                f"a kernel cannot return {what}; return a number, an array, or a "
                "tuple or a record of those"
            )
    function.place = routine.source.tree
    return results

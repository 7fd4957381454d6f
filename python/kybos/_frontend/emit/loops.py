"""Writes a loop as an `scf.for` if only its counter ends it, else as an `scf.while`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Region, type_list, typed_list
from kybos._frontend.emit.paths import Path, changed_slots, flag_of
from kybos._frontend.emit.ranges import Range
from kybos._frontend.emit.unrolling import is_unrolled, write_unrolled
from kybos._frontend.emit.values import (
    Cursor,
    Held,
    Moving,
    Number,
    Scalar,
    Span,
    Unusable,
)
from kybos._frontend.errors import Mismatch
from kybos._frontend.routine import (
    Block,
    Exit,
    Forget,
    Loop,
    Slot,
    complaint_about,
    exits_of,
)

if TYPE_CHECKING:
    from kybos._frontend.emit.functions import Function

_CONTINUE = {Exit.CONTINUE}


def write_loop(function: Function, loop: Loop) -> None:
    numbers = None
    if loop.counter:
        function.place = loop.counter.place
        bounds = [function.value_of(bound) for bound in loop.counter.bounds]
        numbers = Range(function.builder, bounds)
        function.place = loop.place
    if numbers and is_unrolled(loop, numbers):
        write_unrolled(function, loop, numbers)
    elif numbers and not loop.orelse and exits_of(loop.body) <= _CONTINUE:
        _write_for(function, loop, numbers)
    else:
        _write_while(function, loop, numbers)


class _Carried:
    """The variables that one iteration hands to the next."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.arguments: dict[Slot, Moving] = {}
        self.initial: list[Moving] = []

    def add_variables(self, loop: Loop) -> None:
        function = self._function
        builder, solution = function.builder, function.solution
        for slot, term in loop.carried.items():
            value = function.flow.variables[slot]
            if isinstance(value, Cursor):
                self.add(slot, value)
            elif term and term not in solution.conflicts and isinstance(value, Number):
                self.add(slot, cast(builder, value, solution.type_of(term)))

    def add(self, slot: Slot, value: Moving) -> None:
        ssa = self._function.builder.fresh()
        self.initial.append(value)
        self._function.flow.touched.append(slot)
        # What is known of the first value is not known of the later ones.
        self.arguments[slot] = (
            Scalar(value.type, ssa) if isinstance(value, Scalar) else Cursor(ssa)
        )

    def bindings(self) -> str:
        pairs = zip(self.arguments.values(), self.initial, strict=True)
        return ", ".join(f"{name.ssa} = {value.ssa}" for name, value in pairs)

    def end_iteration(self) -> None:
        builder, flow = self._function.builder, self._function.flow
        flow.resume()
        following: list[Moving] = []
        for slot, argument in self.arguments.items():
            value = (
                flow.variables[slot] if flow.paths else builder.placeholder(argument)
            )
            if isinstance(value, Unusable):
                raise Mismatch(f"{complaint_about(slot)}: {value.reason}")
            if not isinstance(value, Cursor):
                assert isinstance(argument, Scalar)
                value = cast(builder, value, argument.type)
            following.append(value)
        builder.emit(f"scf.yield{typed_list(following)}")


def _write_for(function: Function, loop: Loop, numbers: Range) -> None:
    assert loop.counter
    builder, flow = function.builder, function.flow
    before, carried = flow.variables, _Carried(function)
    carried.add_variables(loop)
    counter = Scalar(numbers.first.type, builder.fresh())
    body: Region = []
    with builder.inside(body, is_loop=True):
        flow.start(before | carried.arguments)
        number = numbers.at(counter)
        if limit := loop.counter.number.limit:
            number = Scalar(number.type, number.ssa, Span(0, 0, limit - 1))
        function.values[loop.counter.number] = number
        function.write(loop.body)
        carried.end_iteration()

    after = {slot: x.named(builder.fresh()) for slot, x in carried.arguments.items()}
    header = (
        f"scf.for {counter.ssa} = {numbers.first.ssa} to {numbers.end.ssa} "
        f"step {numbers.one.ssa}"
    )
    if after:
        header += f" iter_args({carried.bindings()}) -> ({type_list(carried.initial)})"
    results = [value.ssa for value in after.values()]
    builder.emit(f"{header} : {counter.mlir} {{", body, "}", results=results)
    flow.start(before | after)


def _split_at_last_exit(body: Block) -> tuple[Block, Block]:
    """The steps that decide whether a loop goes on, and those after them."""
    end = len(body)
    while end and body[end - 1].exits <= _CONTINUE:
        end -= 1
    if Exit.CONTINUE in exits_of(body[:end]):
        return body, []
    while end < len(body) and isinstance(body[end], Forget):
        end += 1
    return body[:end], body[end:]


def _write_while(function: Function, loop: Loop, numbers: Range | None) -> None:
    """Makes every way out of the loop part of its `scf.condition`.

    The rest of the body then needs no guard, and what the remaining items share,
    such as their count of draws, stays uniform.
    """
    builder, flow = function.builder, function.flow
    head, tail = _split_at_last_exit(loop.body)
    before, mark, carried = flow.variables, builder.mark(), _Carried(function)
    counter_slot = (".counter", builder.loop_depth)
    if numbers:
        carried.add(counter_slot, numbers.first)
    carried.add_variables(loop)

    def counter() -> Scalar:
        value = flow.variables[counter_slot]
        assert isinstance(value, Scalar)
        return value

    def write_head() -> None:
        if numbers and loop.counter:
            function.values[loop.counter.number] = numbers.at(counter())
        function.write(head)
        flow.resume()

    def run_out() -> None:
        if loop.orelse:
            function.write(loop.orelse)
        else:
            flow.start(flow.variables, Exit.BREAK)

    first: Region = []
    with builder.inside(first, is_loop=True):
        flow.start(before | carried.arguments)
        function.write(loop.test)
        test = function.value_of(loop.condition)
        if numbers:
            test = builder.compare("slt", counter(), numbers.end)
        flow.branch(test, write_head, run_out)
        paths = flow.paths
        live: list[Held | None] = [
            path.variables[slot]
            for path in paths.values()
            for slot in changed_slots(path.variables, before)
        ]
        live += [path.flag for path in paths.values()]
        forwarded = {value.ssa: value for value in live if isinstance(value, Moving)}
        inner = [x for x in forwarded.values() if not builder.is_older(x, mark)]
        goes_on = flag_of(builder, paths, Exit.NEXT)
        builder.emit(f"scf.condition({goes_on.ssa}){typed_list(inner)}")

    def receive(path: Path, names: dict[str, str]) -> Path:
        variables, flag = dict(path.variables), path.flag
        for slot in changed_slots(variables, before):
            if isinstance(value := variables[slot], Moving) and value.ssa in names:
                variables[slot] = value.named(names[value.ssa])
        return Path(variables, flag and flag.named(names.get(flag.ssa, flag.ssa)))

    arguments = {value.ssa: builder.fresh() for value in inner}
    second: Region = []
    with builder.inside(second, is_loop=True):
        flow.paths = {}
        if Exit.NEXT in paths:
            flow.start(receive(paths[Exit.NEXT], arguments).variables)
            if numbers:
                following = builder.apply("arith.addi", counter(), numbers.one)
                flow.variables[counter_slot] = following
            function.write(tail)
        carried.end_iteration()

    results = {value.ssa: builder.fresh() for value in inner}
    declared = ", ".join(f"{arguments[value.ssa]}: {value.mlir}" for value in inner)
    builder.emit(
        f"scf.while ({carried.bindings()}) "
        f": ({type_list(carried.initial)}) -> ({type_list(inner)}) {{",
        first,
        f"}} do {{ ^bb0({declared}):",
        second,
        "}",
        results=list(results.values()),
    )
    flow.paths = {
        after: receive(paths[exit_], results)
        for exit_, after in ((Exit.BREAK, Exit.NEXT), (Exit.RETURN, Exit.RETURN))
        if exit_ in paths
    }
    if Exit.NEXT in flow.paths:
        flow.variables.pop(counter_slot, None)

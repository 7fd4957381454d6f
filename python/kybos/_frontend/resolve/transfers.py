"""Joins paths on which a variable holds different arrays.

Each path copies its array into one that stands for them all from there on. That keeps
every array at a fixed place, so a small one can stay in registers. `aliasing.py`
refuses a kernel that could tell the copy from the original.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise, sizes
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import joins
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.variables import Bindings
from kybos._frontend.routine import (
    CHOSEN,
    RESULT,
    Array,
    Block,
    Carried,
    Merged,
    Read,
    Slot,
    Term,
    Transfer,
    typed_term,
)
from kybos._frontend.types import BOOL
from kybos._frontend.values import UNNAMED, Composite, Value, parts_of, with_parts

Moves: TypeAlias = list[tuple[Array, Array, Slot]]
"""Each target, with its source and where in the variables that is."""


def _have_one_layout(values: Sequence[Value]) -> bool:
    try:
        for value in values[1:]:
            joins.require_same_form(values[0], value)
    except Refusal:
        return False
    return isinstance(values[0], tuple | Composite)


def differing(
    values: Sequence[Value], slot: Slot
) -> Iterator[tuple[Slot, list[Array]]]:
    """The parts of a variable that are arrays, but not the same one on each path."""
    arrays = [value for value in values if isinstance(value, Array)]
    if len(arrays) == len(values):
        try:
            for array in arrays[1:]:
                joins.require_same_forms(arrays[0], array)
        except Refusal:
            yield slot, arrays
    elif not arrays and _have_one_layout(values):
        rows = [parts_of(x) for x in values if isinstance(x, tuple | Composite)]
        for number, column in enumerate(zip(*rows, strict=True)):
            yield from differing(column, (*slot, number))


def replaced(value: Value, slot: Slot, change: Callable[[Slot, Array], Array]) -> Value:
    """With `change` applied to each array and view in it."""
    if isinstance(value, Array):
        return change(slot, value)
    if not isinstance(value, tuple | Composite):
        return value
    parts = enumerate(parts_of(value))
    return with_parts(value, [replaced(x, (*slot, n), change) for n, x in parts])


def shape_for(code: Recorder, arrays: Sequence[Array]) -> tuple[int, ...]:
    """Of the array that can stand for them all. Refuses if none can."""
    if arrays[1:] and all(x.storage == "argument" and x.root is x for x in arrays):
        raise Refusal(
            "a kernel cannot choose between arrays that are its arguments; choose "
            "between their elements, or make them two rows of one array"
        )
    if len({len(x.shape) for x in arrays}) > 1:
        raise Refusal(
            "a kernel cannot choose between arrays with different numbers of axes; "
            "give each a variable of its own"
        )
    # Only the forms are asked for, so the steps are dropped.
    with code.inside([]):
        shapes = list(dict.fromkeys(sizes.fixed_shape(code, x) for x in arrays))
    if shapes[1:] or len({x.is_list for x in arrays}) > 1:
        what = " and ".join(map(str, shapes[:2])) if shapes[1:] else "a list's and not"
        raise Refusal(
            f"a kernel cannot choose between arrays whose shapes are {what}; "
            "give it one shape and kind on every path"
        )
    return shapes[0]


def _stand_in(code: Recorder, slot: Slot, arrays: list[Array], element: Term) -> Array:
    name = UNNAMED if slot[0] in (CHOSEN, RESULT) else str(slot[0])
    shape = shape_for(code, arrays)
    if not all(shape):
        raise Refusal("it is an empty array; give it at least one element")
    array = Array(element, shape, name, "local")
    array.is_zeroed, array.is_list = False, arrays[0].is_list
    return array


def unite(
    code: Recorder, name: str, values: Sequence[Value], moves: Sequence[Moves]
) -> list[Value]:
    """Gives the values with the same arrays in each, and adds to each path's moves."""
    targets: dict[Slot, Array] = {}
    found = list(differing(values, (name,)))
    for slot, arrays in found:
        element = arrays[0].element
        if not element.type or any(x.type is not element.type for x in arrays):
            merged = code.depend(Merged(), [x.element for x in arrays])
            element = code.depend(Read(slot), [merged])
        targets[slot] = _stand_in(code, slot, arrays, element)
    for slot, arrays in found:
        for path, array in zip(moves, arrays, strict=True):
            path.append((targets[slot], array, slot))
        code.frame.program.has_transfers = True
    return [replaced(x, (name,), targets.get) for x in values]


def _carrier(code: Recorder, slot: Slot, array: Array) -> Array:
    """What stands for an array at the start of each iteration."""
    code.frame.program.has_transfers = True
    if array.type is BOOL:
        # A mask must be known for one where it is an index.
        return _stand_in(code, slot, [array], typed_term(BOOL))
    carried = code.depend(Carried(), [array.element])
    return _stand_in(code, slot, [array], code.depend(Read(slot), [carried]))


def enter_loop(frame: Frame, loop: ast.stmt) -> None:
    """Moves each array that the loop replaces into one that the loop can keep."""
    code, bindings = frame.code, frame.variables.bindings
    moves: Moves = []

    def carry(slot: Slot, array: Array) -> Array:
        if (loop, slot) not in frame.plan.changing:
            return array
        moves.append((_carrier(code, slot, array), array, slot))
        return moves[-1][0]

    for name in frame.names.in_loops[loop]:
        if binding := bindings.get(name):
            value = replaced(binding.value, (name,), carry)
            if moves and moves[-1][2][0] == name:
                bindings[name] = binding._replace(value=value)
    perform(code, code.block, moves)


def go_round(frame: Frame, loop: ast.stmt, starts: Bindings, path: Bindings) -> None:
    """Ends an iteration with each array where the next looks for it."""
    code, plan = frame.code, frame.plan
    moves: Moves = []
    for name, start in starts.items():
        targets: dict[Slot, Array] = {}
        for slot, (target, source) in differing(
            [start.value, path[name].value], (name,)
        ):
            try:
                shape_for(code, [target, source])
            except Refusal as refusal:
                assert start.assumption
                start.assumption.refute(f"the loop changes it, and {refusal}")
                continue
            if (loop, slot) in plan.changing:
                for carried in target.element.inputs:
                    carried.inputs = [*carried.inputs, source.element]
                targets[slot] = target
                moves.append((target, source, slot))
            plan.pending.add((loop, slot))
        if targets:
            value = replaced(path[name].value, (name,), targets.get)
            path[name] = path[name]._replace(value=value)
    perform(code, path.block, moves)


def perform(code: Recorder, block: Block, moves: Moves) -> None:
    """Ends a path with its moves, all at once: a source may be another's target."""
    if not moves:
        return
    step = Transfer({target: source.root for target, source, _ in moves}, [])
    with code.at_end_of(block):
        with code.inside(step.copying):
            sources = []
            for _, held, slot in moves:
                source = code.frame.variables.fetch(held, slot)
                assert isinstance(source, Array)
                is_overwritten = source.root in step.sources
                sources.append(
                    elementwise.copy(code, source) if is_overwritten else source
                )
            for target, source in zip(step.sources, sources, strict=True):
                elementwise.fill(code, target, source)
        code.add(step)

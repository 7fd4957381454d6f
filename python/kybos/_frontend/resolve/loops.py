"""Resolves `for` and `while`, with their `else`."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Sequence

from kybos._frontend.resolve import iterables
from kybos._frontend.resolve.expressions import condition, iterable
from kybos._frontend.resolve.frame import Frame, Jumps
from kybos._frontend.resolve.names import blocks_of, is_rebound
from kybos._frontend.resolve.variables import Bindings
from kybos._frontend.routine import (
    Array,
    Count,
    Counter,
    Exit,
    Jump,
    Known,
    Literal,
    Loop,
    Term,
    exits_of,
)
from kybos._frontend.types import I64
from kybos._frontend.values import ComplexArray, Value, as_number, known_integer

_RAN_OUT = ".ran_out"


def _counter(
    frame: Frame, node: ast.expr
) -> tuple[Counter, Callable[[Term], Value]] | None:
    """Also gives the item for each number. None is for a loop over an empty tuple."""
    code = frame.code
    outer, code.place = code.place, node
    whole = iterable(frame, node)
    wrapper, parts = iterables.parts_of(whole)
    items = None if wrapper is range else iterables.items_of(code, whole)
    code.place = outer
    if wrapper is not range:
        return items and (Counter([items.length], Count(), node), items.at)
    counter = Counter(list(map(as_number, parts)), Count(), node)
    known = [x for x in map(known_integer, counter.bounds) if x is not None]
    if len(known) == len(parts) and known[2:] != [0]:
        numbers = range(*known)[:2]
        counter.number.known = Known(numbers[0], I64) if len(numbers) == 1 else None
    return counter, lambda number: number


def _has_jump(statements: Sequence[ast.stmt]) -> bool:
    """Whether they have a `break` or a `continue` of the loop round them."""
    for x in statements:
        blocks = [x.orelse] if isinstance(x, ast.For | ast.While) else blocks_of(x)
        if isinstance(x, ast.Break | ast.Continue) or any(map(_has_jump, blocks)):
            return True
    return False


def _run_out(
    frame: Frame, loop: Loop, start: Bindings, resolve: Callable[[], None]
) -> list[Bindings]:
    """Resolves `loop.orelse`, and gives the variables after it if it ends."""
    variables = frame.variables
    variables.bindings, variables.is_reachable = start, True
    with frame.code.inside(loop.orelse):
        resolve()
        goes_on = variables.is_reachable
        if goes_on:
            frame.code.add(Jump(Exit.BREAK))
        return [variables.leave()] if goes_on else []


def _mentions(frame: Frame, node: ast.For | ast.While) -> dict[str, bool]:
    """`a += x` changes an array in place, and so does not count as assigning it."""
    mentions, bindings = frame.mentions_in(node), frame.variables.bindings
    for name, is_assigned in mentions.items():
        held = bindings[name].value if name in bindings else None
        if is_assigned and isinstance(held, Array | ComplexArray):
            mentions[name] = is_rebound(name, node)
    return mentions


def _end_iteration(
    frame: Frame, node: ast.stmt, starts: Bindings, paths: list[Bindings], mark: int
) -> None:
    if frame.plan.joins_arrays:
        from kybos._frontend.resolve import transfers

        for path in paths:
            transfers.go_round(frame, node, starts, path)
        frame.plan.confirm_loops()
    frame.variables.join(paths, mark)
    frame.variables.end_iteration(starts)


def resolve(
    frame: Frame,
    node: ast.For | ast.While,
    block: Callable[[Frame, Sequence[ast.stmt]], None],
    store: Callable[[Frame, ast.expr, Value], None],
) -> None:
    code, variables = frame.code, frame.variables
    orelse = functools.partial(block, frame, node.orelse)
    counted = _counter(frame, node.iter) if isinstance(node, ast.For) else None
    if isinstance(node, ast.For) and not counted:
        return orelse()
    # No jump leaves two loops, so an `else` with one runs after this, under a flag.
    flag = f"{_RAN_OUT}{len(frame.loops)}" if _has_jump(node.orelse) else None
    if flag:
        variables.assign(flag, Literal(False))

    loop = Loop(counted[0] if counted else None, {})
    if frame.plan.changing:
        from kybos._frontend.resolve import transfers

        transfers.enter_loop(frame, node)
    starts = variables.enter_loop(_mentions(frame, node), loop.carried)
    mark = variables.mark()
    if isinstance(node, ast.While):
        with code.inside(loop.test):
            loop.condition = condition(frame, node.test)
    constant = loop.condition.value if isinstance(loop.condition, Literal) else None

    jumps = Jumps([], [])
    ran_out = [Bindings(variables.bindings)] if loop.may_run_out else []
    for path in ran_out:
        path.block = loop.orelse
    if constant is not False:
        frame.loops.append(jumps)
        with code.inside(loop.body):
            if isinstance(node, ast.For) and counted:
                counter, item_at = counted
                store(frame, node.target, item_at(counter.number))
            block(frame, node.body)
            ends = [variables.leave()] if variables.is_reachable else []
        frame.loops.pop()
        _end_iteration(frame, node, starts, ends + jumps.continues, mark)

    may_skip_else = bool(node.orelse and ran_out and jumps.breaks)
    if may_skip_else:
        inside = (lambda: variables.assign(flag, Literal(True))) if flag else orelse
        ran_out = _run_out(frame, loop, ran_out[0], inside)
    loop.exits = exits_of(loop.body, loop.orelse) & {Exit.RETURN}
    code.add(loop)
    variables.join(ran_out + jumps.breaks, mark)
    if loop.orelse and not may_skip_else:
        # The join has left its moves there.
        with code.inside(loop.orelse):
            code.add(Jump(Exit.BREAK))
    if flag and variables.is_reachable:
        runs_else = as_number(frame.read(flag))
        variables.forget([flag])
        if may_skip_else:
            variables.branch(runs_else, orelse, lambda: None)
    if not jumps.breaks:
        orelse()

"""Turns `break`, `continue` and `return` into structured control flow.

After a statement, an item is on one of a few paths: going on, or leaving by one
of the three jumps. Each path has a flag and its own view of the variables. What
follows a jump runs under one `scf.if` on the first path's flag, so no statement
is written twice, and a run of jumps adds no nesting.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder, Region, type_list, typed_list
from kybos._frontend.emit.values import Cursor, Held, Moving, Number, Scalar, Unusable
from kybos._frontend.errors import Refusal
from kybos._frontend.limits import Excess
from kybos._frontend.routine import Exit, Literal, Slot
from kybos._frontend.types import BOOL, promote

Variables: TypeAlias = dict[Slot, Held]


class Path(NamedTuple):
    variables: Variables
    flag: Scalar | None = None
    """Whether the item is on this path. The only path needs none."""


Paths: TypeAlias = dict[Exit, Path]


def flag_of(builder: Builder, paths: Paths, exit_: Exit) -> Scalar:
    if exit_ not in paths or len(paths) == 1:
        return builder.constant(BOOL, exit_ in paths)
    flag = paths[exit_].flag
    assert flag is not None
    return flag


def changed_slots(variables: Variables, since: Variables) -> list[Slot]:
    return [slot for slot, value in variables.items() if since.get(slot) is not value]


class Join:
    """Writes the `scf.if` whose two sides have been translated into `regions`."""

    def __init__(self, builder: Builder, condition: Scalar, before: Variables) -> None:
        self.regions: tuple[Region, Region] = ([], [])
        self._builder = builder
        self._condition = condition
        self._before = before
        self._mark = builder.mark()
        self._results: dict[tuple[str, str], tuple[str, Moving, Moving]] = {}
        self._yielded: tuple[dict[str, str], dict[str, str]] = ({}, {})

    def finish(
        self, first: Paths, second: Paths, touched: list[Slot] | None = None
    ) -> Paths:
        """`touched` has the slots in which the sides may differ, if that is known."""
        joined = {
            exit_: Path(
                self._merge_all(path.variables, second[exit_].variables, touched)
            )
            for exit_, path in first.items()
            if exit_ in second
        }
        lone = [
            {exit_: path for exit_, path in side.items() if exit_ not in joined}
            for side in (first, second)
        ]
        for side in (0, 1):
            others = [path.variables for path in lone[1 - side].values()]
            for exit_, path in lone[side].items():
                joined[exit_] = Path(self._export_all(side, path.variables, others))
        if len(joined) > 1:
            for exit_, path in list(joined.items()):
                flags = (
                    flag_of(self._builder, side, exit_) for side in (first, second)
                )
                joined[exit_] = Path(path.variables, Scalar(BOOL, self._result(*flags)))
        self._emit()
        return joined

    def _result(self, first: Moving, second: Moving) -> str:
        """The name of what is `first` after one side and `second` after the other."""
        key = first.ssa, second.ssa
        if first.ssa == second.ssa:
            return first.ssa
        if first.mlir == "i1" and key == tuple(
            self._builder.constant(BOOL, flag).ssa for flag in (True, False)
        ):
            return self._condition.ssa
        if key not in self._results:
            result = self._builder.fresh()
            self._results[key] = result, first, second
            self._yielded[0][first.ssa] = self._yielded[1][second.ssa] = result
        return self._results[key][0]

    def _merge_all(
        self, first: Variables, second: Variables, touched: list[Slot] | None
    ) -> Variables:
        merged = dict(first)
        for slot in changed_slots(first, second) if touched is None else touched:
            if slot not in first or slot not in second:
                merged.pop(slot, None)
            elif first[slot] is not second[slot]:
                merged[slot] = self._merge(first[slot], second[slot])
        return merged

    def _merge(self, first: Held, second: Held) -> Held:
        if isinstance(first, Cursor) and isinstance(second, Cursor):
            return Cursor(self._result(first, second))
        if not (isinstance(first, Number) and isinstance(second, Number)):
            return first if isinstance(first, Unusable) else _mixed(second)
        choice = None
        if isinstance(first, Literal) and isinstance(second, Literal):
            if first.is_same(second):
                return first
            choice = self._condition.ssa, first, second
        sides = []
        try:
            type_ = promote(first.type, second.type)
            for region, number in zip(self.regions, (first, second), strict=True):
                with self._builder.inside(region):
                    sides.append(cast(self._builder, number, type_))
        except Excess:
            raise
        except Refusal as refusal:
            return Unusable(str(refusal))
        one, other = sides
        span = one.span if one.span == other.span else None
        return Scalar(type_, self._result(one, other), span, choice)

    def _export_all(
        self, side: int, variables: Variables, others: list[Variables]
    ) -> Variables:
        """Names the variables of a path that only one side can take."""
        exported = dict(variables)
        # Where two paths share one result, joining them later costs nothing.
        for slot in changed_slots(variables, others[0] if others else self._before):
            if isinstance(value := variables[slot], Moving):
                views = (view.get(slot) for view in (*others, self._before))
                partners = (
                    x for x in views if isinstance(x, Moving) and x.mlir == value.mlir
                )
                partner = next(partners, None)
                exported[slot] = self._export(side, value, partner, bool(others))
        return exported

    def _export(
        self, side: int, value: Moving, partner: Moving | None, shares: bool
    ) -> Moving:
        if not (shares and partner):
            if self._builder.is_older(value, self._mark):
                return value
            if value.ssa in self._yielded[side]:
                return value.named(self._yielded[side][value.ssa])
        filler = partner or self._builder.placeholder(value)
        return value.named(
            self._result(*((filler, value) if side else (value, filler)))
        )

    def _emit(self) -> None:
        builder, condition = self._builder, self._condition.ssa
        results = list(self._results.values())
        if not any(self.regions):
            for ssa, first, second in results:
                operands = f"{condition}, {first.ssa}, {second.ssa}"
                builder.emit(f"arith.select {operands} : {first.mlir}", results=[ssa])
            return
        sides = [[first for _, first, _ in results], [last for _, _, last in results]]
        for region, values in zip(self.regions, sides, strict=True):
            with builder.inside(region):
                builder.emit(f"scf.yield{typed_list(values)}")
        builder.emit(
            f"scf.if {condition} -> ({type_list(sides[0])}) {{",
            self.regions[0],
            "} else {",
            self.regions[1],
            "}",
            results=[ssa for ssa, _, _ in results],
        )


def _mixed(value: Held) -> Unusable:
    if isinstance(value, Unusable):
        return value
    return Unusable("it is a number on one path and a kb.Rng on another")


class Flow:
    """The paths that an item may be on, where code is being written."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self.paths: Paths = {Exit.NEXT: Path({})}
        self.touched: list[Slot] = []
        """Each slot that was set or forgotten, so a plain branch costs only those."""

    @property
    def variables(self) -> Variables:
        return self.paths[Exit.NEXT].variables

    @property
    def is_straight(self) -> bool:
        """Whether every item is going on."""
        return len(self.paths) == 1 and Exit.NEXT in self.paths

    def start(self, variables: Variables, exit_: Exit = Exit.NEXT) -> None:
        self.paths = {exit_: Path(variables)}

    def branch(
        self,
        condition: Number,
        first: Callable[[], object],
        second: Callable[[], object],
    ) -> None:
        if isinstance(condition, Literal):
            (first if condition.value else second)()
            return
        before, mark = self.variables, len(self.touched)
        join = Join(self._builder, condition, before)
        sides = []
        for region, write in zip(join.regions, (first, second), strict=True):
            self.start(dict(before))
            with self._builder.inside(region):
                write()
            sides.append(self.paths)
        self.touched[mark:] = touched = list(dict.fromkeys(self.touched[mark:]))
        is_plain = all(list(side) == [Exit.NEXT] for side in sides)
        self.paths = join.finish(sides[0], sides[1], touched if is_plain else None)

    def unless_jumped(self, write: Callable[[], object]) -> None:
        """Writes code for just the items that are still going on."""
        jumped = dict(self.paths)
        goes_on = flag_of(self._builder, jumped, Exit.NEXT)
        del jumped[Exit.NEXT]

        def skip() -> None:
            self.paths = jumped

        self.branch(goes_on, write, skip)

    def go_on(self, write: Callable[[], object]) -> None:
        """As `unless_jumped`, where it may be that all items have jumped, or none."""
        if self.is_straight:
            write()
        elif Exit.NEXT in self.paths:
            self.unless_jumped(write)

    def resume(self) -> None:
        """Makes the items that met a `continue` go on with the others."""
        paths = self.paths
        if Exit.CONTINUE not in paths:
            return
        resumed = {Exit.NEXT: paths[Exit.CONTINUE]}
        rest = dict(paths)
        del rest[Exit.CONTINUE]
        if Exit.NEXT in paths:
            flag = flag_of(self._builder, paths, Exit.CONTINUE)
            self.paths = Join(self._builder, flag, {}).finish(resumed, rest)
        else:
            self.paths = rest | resumed

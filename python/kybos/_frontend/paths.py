"""Turns `break`, `continue` and `return` into structured control flow.

After a statement, an item is on one of a few paths: going on, or leaving by one
of the three jumps. Each path has a flag and its own view of the variables. What
follows a jump runs under one `scf.if` on the first path's flag, so no statement
is written twice, and a run of jumps adds no nesting.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from kybos._frontend.conversions import common, conform
from kybos._frontend.errors import Refusal
from kybos._frontend.ir import Builder, Region, type_list, typed_list
from kybos._frontend.values import (
    BOOL,
    Leaf,
    Literal,
    Moving,
    Scalar,
    Unusable,
    Value,
    map_leaves,
    moved,
    moving_leaves,
)


class Exit(enum.IntEnum):
    NEXT = enum.auto()
    CONTINUE = enum.auto()
    BREAK = enum.auto()
    RETURN = enum.auto()


Variables: TypeAlias = dict[str, Value]


@dataclass
class Path:
    variables: Variables
    flag: Scalar | None = None
    """Whether the item is on this path. The only path needs none."""


Paths: TypeAlias = dict[Exit, Path]

UNASSIGNED = Unusable(
    "it is not assigned on every path to here; give it a value before the `if` or "
    "the loop"
)


def flag_of(builder: Builder, paths: Paths, exit_: Exit) -> Scalar:
    if exit_ not in paths or len(paths) == 1:
        return builder.constant(BOOL, exit_ in paths)
    flag = paths[exit_].flag
    assert flag is not None
    return flag


def changed_names(variables: Variables, since: Variables) -> list[str]:
    return [name for name, value in variables.items() if since.get(name) is not value]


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

    def finish(self, first: Paths, second: Paths) -> Paths:
        joined = {
            exit_: Path(self._merge_all(path.variables, second[exit_].variables))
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
            for exit_, path in joined.items():
                flags = (
                    flag_of(self._builder, side, exit_) for side in (first, second)
                )
                path.flag = Scalar(BOOL, self._result(*flags))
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

    def _merge_all(self, first: Variables, second: Variables) -> Variables:
        merged = dict.fromkeys(second, UNASSIGNED) | first
        for name in changed_names(first, second):
            merged[name] = self._merge(first[name], second.get(name, UNASSIGNED))
        return merged

    def _merge(self, first: Value, second: Value) -> Value:
        for value in (first, second):
            if isinstance(value, Unusable):
                return value
        sides = []
        try:
            form = common(first, second)
            for region, value in zip(self.regions, (first, second), strict=True):
                with self._builder.inside(region):
                    sides.append(moving_leaves(conform(self._builder, value, form)))
        except Refusal as refusal:
            return Unusable(str(refusal))
        pairs = zip(*sides, strict=True)

        def name(leaf: Leaf) -> Leaf:
            if not isinstance(leaf, Moving):
                return leaf
            one, other = next(pairs)
            ssa = self._result(one, other)
            if isinstance(one, Scalar) and isinstance(other, Scalar):
                return Scalar(
                    one.type, ssa, one.span if one.span == other.span else None
                )
            return moved(one, ssa)

        merged = map_leaves(form, name)
        match merged, first, second:
            case Scalar(type_, ssa), Literal() as one, Literal() as other:
                return Scalar(type_, ssa, choice=(self._condition.ssa, one, other))
        return merged

    def _export_all(
        self, side: int, variables: Variables, others: list[Variables]
    ) -> Variables:
        """Names the variables of a path that only one side can take."""
        exported = dict(variables)
        # Where two paths share one result, joining them later costs nothing.
        for name in changed_names(variables, others[0] if others else self._before):
            partners = [view[name] for view in (*others, self._before) if name in view]
            exported[name] = self._export(side, variables[name], partners, bool(others))
        return exported

    def _export(
        self, side: int, value: Value, partners: Iterable[Value], shares: bool
    ) -> Value:
        builder, own = self._builder, moving_leaves(value)
        matches = (
            candidates
            for candidates in map(moving_leaves, partners)
            if type_list(candidates) == type_list(own)
        )
        match = next(matches, None)
        fillers = iter(match or map(builder.placeholder, own))

        def name(leaf: Leaf) -> Leaf:
            if not isinstance(leaf, Moving):
                return leaf
            filler = next(fillers)
            if not (shares and match):
                if builder.is_older(leaf.ssa, self._mark):
                    return leaf
                if leaf.ssa in self._yielded[side]:
                    return moved(leaf, self._yielded[side][leaf.ssa])
            pair = (filler, leaf) if side else (leaf, filler)
            return moved(leaf, self._result(*pair))

        return map_leaves(value, name)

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


def divert(builder: Builder, paths: Paths, source: Exit, target: Exit) -> Paths:
    """Makes the items on one path join another."""
    if source not in paths:
        return paths
    rest = {exit_: path for exit_, path in paths.items() if exit_ is not source}
    if target not in paths:
        return rest | {target: paths[source]}
    join = Join(builder, flag_of(builder, paths, source), {})
    return join.finish({target: paths[source]}, rest)

"""Translates loops."""

from __future__ import annotations

import abc
import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kybos._frontend.calls import Calls
from kybos._frontend.conversions import common, conform
from kybos._frontend.errors import Refusal
from kybos._frontend.ir import Region, type_list, typed_list
from kybos._frontend.paths import Exit, Path, Variables, changed_names, flag_of
from kybos._frontend.ranges import Range
from kybos._frontend.values import (
    Leaf,
    Moving,
    Number,
    Scalar,
    Static,
    Stream,
    Unusable,
    Value,
    leaves,
    map_leaves,
    moving_leaves,
    renamed,
)


def _exits(statements: Sequence[ast.stmt]) -> set[type[ast.stmt]]:
    """The kinds of jump that may leave some statements."""
    found: set[type[ast.stmt]] = set()
    for statement in statements:
        if isinstance(statement, ast.Break | ast.Continue | ast.Return):
            found.add(type(statement))
        elif isinstance(statement, ast.If):
            found |= _exits(statement.body + statement.orelse)
        elif isinstance(statement, ast.For | ast.While):
            found |= _exits(statement.body) & {ast.Return}
    return found


def _split_at_last_exit(body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements that decide whether a loop goes on, and those after them."""
    end = len(body)
    while end and _exits([body[end - 1]]) <= {ast.Continue}:
        end -= 1
    if ast.Continue in _exits(body[:end]):
        return body, []
    return body[:end], body[end:]


def _types(value: Value) -> list[object]:
    return [leaf.type for leaf in leaves(value) if isinstance(leaf, Number)]


@dataclass
class _Carried:
    """The variables that one iteration hands to the next."""

    forms: Variables
    initial: list[Moving]

    def arguments(self) -> list[Moving]:
        return moving_leaves(tuple(self.forms.values()))

    def bindings(self) -> str:
        pairs = zip(self.arguments(), self.initial, strict=True)
        return ", ".join(f"{name.ssa} = {value.ssa}" for name, value in pairs)


class Loops(Calls):
    @abc.abstractmethod
    def block(self, statements: Sequence[ast.stmt]) -> None: ...

    @abc.abstractmethod
    def store(self, target: ast.expr, value: Value) -> None: ...

    def loop(self, node: ast.For | ast.While) -> None:
        if node.orelse:
            raise Refusal("a loop in a kernel has no `else`; set a flag before `break`")
        if isinstance(node, ast.While):
            return self._while(node, lambda: self.condition(node.test))
        numbers = self._range(node.iter)
        if _exits(node.body) <= {ast.Continue}:
            return self._for(node, numbers)

        builder, name = self.builder, f".counter{self.builder.loop_depth}"

        def counter() -> Scalar:
            value = self.variables[name]
            assert isinstance(value, Scalar)
            return value

        def step() -> None:
            self.variables[name] = builder.apply("arith.addi", counter(), numbers.one)

        self.variables[name] = numbers.first
        self._while(
            node,
            lambda: builder.compare("slt", counter(), numbers.end),
            lambda: self.store(node.target, numbers.at(counter())),
            step,
            name,
        )

    def _range(self, node: ast.expr) -> Range:
        outer, self.node = self.node, node
        callee = self.evaluate(node.func) if isinstance(node, ast.Call) else None
        if not (isinstance(callee, Static) and callee.value is range):
            raise Refusal(
                "a kernel loops only over `range`; "
                "write `for j in range(len(a))` and use `a[j]`"
            )
        assert isinstance(node, ast.Call)
        if node.keywords or not 1 <= len(node.args) <= 3:
            raise Refusal("write `range(stop)` or `range(start, stop[, step])`")
        numbers = Range(self.builder, [self.number(bound) for bound in node.args])
        self.node = outer
        return numbers

    def _carry(self, node: ast.stmt, counter: str = "") -> _Carried:
        """Names, for the start of an iteration, what the loop may change."""
        names = [counter]
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and (
                isinstance(part.ctx, ast.Store)
                or isinstance(self.variables.get(part.id), Stream)
            ):
                names.append(part.id)

        def rename(leaf: Leaf) -> Leaf:
            if isinstance(leaf, Number):
                return Scalar(leaf.type, self.builder.fresh())
            return Stream(self.builder.fresh()) if isinstance(leaf, Stream) else leaf

        carried = _Carried({}, [])
        for name in dict.fromkeys(names):
            if (value := self.variables.get(name)) is None:
                continue
            form = self._join_forms(value, self.inference.loop_forms.get((node, name)))
            carried.forms[name] = form = map_leaves(form, rename)
            if not isinstance(form, Unusable):
                carried.initial += moving_leaves(conform(self.builder, value, form))
        return carried

    @staticmethod
    def _join_forms(first: Value, second: Value | None) -> Value:
        if second is None or isinstance(first, Unusable):
            return first
        if isinstance(second, Unusable):
            return second
        try:
            return common(first, second)
        except Refusal as refusal:
            return Unusable(f"the loop changes it, and {refusal}")

    def _end_iteration(self, node: ast.stmt, carried: _Carried) -> None:
        following: list[Moving] = []
        for name, form in carried.forms.items():
            if isinstance(form, Unusable):
                continue
            if Exit.NEXT in self.paths:
                value = self.variables[name]
                joined = self._join_forms(form, value)
                if not isinstance(joined, Unusable) and _types(joined) == _types(form):
                    following += moving_leaves(conform(self.builder, value, form))
                    continue
                self.inference.widen(node, name, joined)
            following += map(self.builder.placeholder, moving_leaves(form))
        self.builder.emit(f"scf.yield{typed_list(following)}")

    def _for(self, node: ast.For, numbers: Range) -> None:
        builder, before = self.builder, self.variables
        carried = self._carry(node)
        counter = Scalar(numbers.first.type, builder.fresh())
        body: Region = []
        with builder.inside(body, is_loop=True):
            self.paths = {Exit.NEXT: Path(before | carried.forms)}
            self.store(node.target, numbers.at(counter))
            self.block(node.body)
            self.divert(Exit.CONTINUE, Exit.NEXT)
            self._end_iteration(node, carried)

        results = {argument.ssa: builder.fresh() for argument in carried.arguments()}
        header = (
            f"scf.for {counter.ssa} = {numbers.first.ssa} to {numbers.end.ssa} "
            f"step {numbers.one.ssa}"
        )
        if results:
            header += (
                f" iter_args({carried.bindings()}) -> ({type_list(carried.initial)})"
            )
        builder.emit(
            f"{header} : {counter.mlir} {{", body, "}", results=list(results.values())
        )
        after = {name: renamed(form, results) for name, form in carried.forms.items()}
        self.paths = {Exit.NEXT: Path(before | after)}

    def _while(
        self,
        node: ast.For | ast.While,
        test: Callable[[], Number],
        begin: Callable[[], None] = lambda: None,
        step: Callable[[], None] = lambda: None,
        counter: str = "",
    ) -> None:
        """Makes every way out of the loop part of its `scf.condition`.

        The rest of the body then needs no guard, and what the remaining items
        share, such as their count of draws, stays uniform.
        """
        builder, before = self.builder, self.variables
        head, tail = _split_at_last_exit(node.body)
        mark = builder.mark()
        carried = self._carry(node, counter)

        def run_head() -> None:
            begin()
            self.block(head)
            self.divert(Exit.CONTINUE, Exit.NEXT)

        first: Region = []
        with builder.inside(first, is_loop=True):
            self.paths = {Exit.NEXT: Path(before | carried.forms)}
            self.branch(test(), run_head, lambda: self.jump(Exit.BREAK))
            paths = self.paths
            forwarded = {
                leaf.ssa: leaf
                for path in paths.values()
                for name in changed_names(path.variables, before)
                for leaf in moving_leaves(path.variables[name])
            } | {path.flag.ssa: path.flag for path in paths.values() if path.flag}
            inner = [x for x in forwarded.values() if not builder.is_older(x.ssa, mark)]
            goes_on = flag_of(builder, paths, Exit.NEXT)
            builder.emit(f"scf.condition({goes_on.ssa}){typed_list(inner)}")

        def receive(path: Path, names: dict[str, str]) -> Path:
            variables = dict(path.variables)
            for name in changed_names(variables, before):
                variables[name] = renamed(variables[name], names)
            flag = path.flag and Scalar(
                path.flag.type, names.get(path.flag.ssa, path.flag.ssa)
            )
            return Path(variables, flag)

        arguments = {leaf.ssa: builder.fresh() for leaf in inner}
        second: Region = []
        with builder.inside(second, is_loop=True):
            self.paths = {}
            if Exit.NEXT in paths:
                self.paths = {Exit.NEXT: receive(paths[Exit.NEXT], arguments)}
                step()
                self.block(tail)
                self.divert(Exit.CONTINUE, Exit.NEXT)
            self._end_iteration(node, carried)

        results = {leaf.ssa: builder.fresh() for leaf in inner}
        declared = ", ".join(f"{arguments[leaf.ssa]}: {leaf.mlir}" for leaf in inner)
        builder.emit(
            f"scf.while ({carried.bindings()}) "
            f": ({type_list(carried.initial)}) -> ({type_list(inner)}) {{",
            first,
            f"}} do {{ ^bb0({declared}):",
            second,
            "}",
            results=list(results.values()),
        )
        self.paths = {
            after: receive(paths[exit_], results)
            for exit_, after in ((Exit.BREAK, Exit.NEXT), (Exit.RETURN, Exit.RETURN))
            if exit_ in paths
        }
        if Exit.NEXT in self.paths:
            self.variables.pop(counter, None)

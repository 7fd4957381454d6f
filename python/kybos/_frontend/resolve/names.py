"""Where a function mentions each of its names."""

from __future__ import annotations

import ast
import collections
from collections.abc import Iterator
from typing import TypeAlias

from kybos._frontend.source import body_of

_Trail: TypeAlias = tuple[tuple[list[ast.stmt], ast.stmt], ...]
"""The blocks around a node, outermost first, each with its statement on the way."""
_InnerScope: TypeAlias = ast.FunctionDef | ast.Lambda | ast.GeneratorExp | ast.ListComp

_OTHER_SCOPES = (
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    *(ast.AsyncFunctionDef, ast.ClassDef),
)


def blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    if isinstance(node, ast.Match):
        return [case.body for case in node.cases]
    if isinstance(node, ast.If | ast.For | ast.While):
        return [node.body, node.orelse]
    return []


def _assigned_by(node: ast.AST) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.MatchAs(name=str(name)):
            return name
        case ast.Name(name, ast.Store()):
            return name
    return None


def _nodes(body: list[ast.stmt]) -> Iterator[tuple[ast.AST, _Trail]]:
    """Those of one scope, in the order of the statements."""
    pending: list[tuple[ast.AST, _Trail]] = [(x, ((body, x),)) for x in reversed(body)]
    while pending:
        node, trail = pending.pop()
        yield node, trail
        if isinstance(node, ast.FunctionDef):
            # Its defaults and annotations belong to the scope round it.
            pending += [(x, trail) for x in (node.args, node.returns) if x]
        elif isinstance(node, ast.Lambda):
            pending.append((node.args, trail))
        elif not isinstance(node, (ast.Name, *_OTHER_SCOPES)):
            for block in reversed(blocks_of(node)):
                pending += [(x, (*trail, (block, x))) for x in reversed(block)]
            parts = ast.iter_child_nodes(node)
            pending += [(x, trail) for x in parts if not isinstance(x, ast.stmt)]


def _read_by(node: _InnerScope) -> list[str]:
    """The names that an inner scope reads from outside itself."""
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        parameters = [
            x for x in ast.iter_child_nodes(node.args) if isinstance(x, ast.arg)
        ]
        return Names(body_of(node), parameters).free
    first, *others = clauses = node.generators
    inside = [node.elt, *(x.iter for x in others)]
    inside += [part for x in clauses for part in (x.target, *x.ifs)]
    scopes = [first.iter], inside
    return [x for parts in scopes for x in Names(list(map(ast.Expr, parts)), []).free]


def named_function(node: ast.AST) -> tuple[str, ast.FunctionDef | ast.Lambda] | None:
    """That of a `def`, or of `name = lambda: ...`, which means the same."""
    match node:
        case ast.FunctionDef(name):
            return name, node
        case ast.Assign([ast.Name(name)], ast.Lambda() as function):
            return name, function
    return None


def _mentions(
    nodes: list[tuple[ast.AST, _Trail]],
) -> Iterator[tuple[str, bool, _Trail]]:
    """Each name, and whether it is assigned there.

    A nested function reads its names when it is called, not where it is defined.
    """
    reads: dict[str, list[str]] = {}
    for node, _ in nodes:
        if named := named_function(node):
            name, function = named
            reads.setdefault(name, []).extend(_read_by(function))
    for node, trail in nodes:
        if assigned := _assigned_by(node):
            yield assigned, True, trail
        elif isinstance(node, ast.Name | _InnerScope):
            names = [node.id] if isinstance(node, ast.Name) else _read_by(node)
            for name in names:
                yield name, False, trail
                names += [x for x in reads.get(name, ()) if x not in names]


def is_rebound(name: str, loop: ast.stmt) -> bool:
    """Whether a loop assigns a name by anything but an operator such as `+=`."""
    nodes = [node for node, _ in _nodes([loop])]
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    return any(_assigned_by(x) == name for x in nodes if x not in updated)


class Names:
    def __init__(self, body: list[ast.stmt], parameters: list[ast.arg]) -> None:
        self.assigned: set[str] = set()
        self.in_loops: dict[ast.stmt, dict[str, bool]] = collections.defaultdict(dict)
        """What each loop mentions, and whether it assigns that."""
        self.deaths: dict[ast.stmt, list[str]] = {}
        """The variables that each statement is the last to need."""

        nodes = list(_nodes(body))
        self.named_in_expressions = {
            node.target.id for node, _ in nodes if isinstance(node, ast.NamedExpr)
        }

        first: dict[str, _Trail] = {}
        last: dict[str, _Trail] = {}
        for name, is_assigned, trail in _mentions(nodes):
            first.setdefault(name, trail)
            last[name] = trail
            if is_assigned:
                self.assigned.add(name)
            for _, statement in trail:
                if isinstance(statement, ast.For | ast.While):
                    names = self.in_loops[statement]
                    names[name] = is_assigned or names.get(name, False)
        own = self.assigned | {parameter.arg for parameter in parameters}
        self.free = [name for name in first if name not in own]

        # A variable dies in the innermost block that holds all of its mentions. A
        # loop around that block cannot carry it, as nothing sets it beforehand.
        mortal = self.assigned - {parameter.arg for parameter in parameters}
        for name, trail in last.items():
            if name in mortal:
                steps = zip(first[name], trail, strict=False)
                shared = [x for (one, _), (other, x) in steps if one is other]
                self.deaths.setdefault(shared[-1], []).append(name)

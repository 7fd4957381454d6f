"""Where a function mentions each of its names."""

from __future__ import annotations

import ast
import collections
from collections.abc import Iterator
from typing import TypeAlias

_Trail: TypeAlias = tuple[tuple[list[ast.stmt], ast.stmt], ...]
"""The blocks around a node, outermost first, each with its statement on the way."""

_OTHER_SCOPES = (
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    *(ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef),
)


def _mentions(body: list[ast.stmt]) -> Iterator[tuple[ast.Name, _Trail]]:
    """In the order of the statements."""
    pending: list[tuple[ast.AST, _Trail]] = [(x, ((body, x),)) for x in reversed(body)]
    while pending:
        node, trail = pending.pop()
        if isinstance(node, ast.Name):
            yield node, trail
        elif not isinstance(node, _OTHER_SCOPES):
            if isinstance(node, ast.If | ast.For | ast.While):
                for block in (node.orelse, node.body):
                    pending += [(x, (*trail, (block, x))) for x in reversed(block)]
            parts = ast.iter_child_nodes(node)
            pending += [(x, trail) for x in parts if not isinstance(x, ast.stmt)]


class Names:
    def __init__(self, body: list[ast.stmt], parameters: list[ast.arg]) -> None:
        self.assigned: set[str] = set()
        self.in_loops: dict[ast.stmt, dict[str, bool]] = collections.defaultdict(dict)
        """What each loop mentions, and whether it assigns that."""
        self.deaths: dict[ast.stmt, list[str]] = {}
        """The variables that each statement is the last to need."""

        first: dict[str, _Trail] = {}
        last: dict[str, _Trail] = {}
        for node, trail in _mentions(body):
            first.setdefault(node.id, trail)
            last[node.id] = trail
            if is_assigned := isinstance(node.ctx, ast.Store):
                self.assigned.add(node.id)
            for _, statement in trail:
                if isinstance(statement, ast.For | ast.While):
                    names = self.in_loops[statement]
                    names[node.id] = is_assigned or names.get(node.id, False)

        # A variable dies in the innermost block that holds all of its mentions. A
        # loop around that block cannot carry it, as nothing sets it beforehand.
        mortal = self.assigned - {parameter.arg for parameter in parameters}
        for name, trail in last.items():
            if name in mortal:
                steps = zip(first[name], trail, strict=False)
                shared = [x for (one, _), (other, x) in steps if one is other]
                self.deaths.setdefault(shared[-1], []).append(name)

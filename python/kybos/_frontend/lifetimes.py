"""Finds where variables die, so that a branch costs only what is still in use."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TypeAlias

_Trail: TypeAlias = tuple[tuple[list[ast.stmt], ast.stmt], ...]
"""The blocks around a node, outermost first, each with its statement on the way."""


def _mentions(body: list[ast.stmt]) -> Iterator[tuple[str, _Trail]]:
    """In the order of the statements."""
    pending: list[tuple[ast.AST, _Trail]] = [(x, ((body, x),)) for x in reversed(body)]
    while pending:
        node, trail = pending.pop()
        if isinstance(node, ast.Name):
            yield node.id, trail
        if isinstance(node, ast.If | ast.For | ast.While):
            for block in (node.orelse, node.body):
                pending += [(x, (*trail, (block, x))) for x in reversed(block)]
        parts = ast.iter_child_nodes(node)
        pending += [(part, trail) for part in parts if not isinstance(part, ast.stmt)]


def find_deaths(body: list[ast.stmt], names: set[str]) -> dict[ast.stmt, list[str]]:
    """The names that each statement is the last to need.

    That statement is in the innermost block that holds all of a name's mentions.
    A loop around that block cannot carry the name, as nothing sets it beforehand.
    """
    first: dict[str, _Trail] = {}
    last: dict[str, _Trail] = {}
    for name, trail in _mentions(body):
        if name in names:
            first.setdefault(name, trail)
            last[name] = trail
    deaths: dict[ast.stmt, list[str]] = {}
    for name, trail in last.items():
        steps = zip(first[name], trail, strict=False)
        shared = [statement for (one, _), (other, statement) in steps if one is other]
        deaths.setdefault(shared[-1], []).append(name)
    return deaths

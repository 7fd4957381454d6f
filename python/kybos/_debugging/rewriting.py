"""Makes a function's expressions go through a `Scope`. Its lines stay as they are."""

from __future__ import annotations

import ast
import copy
import functools
from types import CellType, CodeType, FunctionType
from typing import Any

from kybos._debugging.solved import CALL, Site, site_of
from kybos._frontend.routine import CHOSEN, RESULT
from kybos._frontend.source import Source

_SCOPE = "__kybos__"
_LEFT_TO_PYTHON = (ast.Is, ast.IsNot, ast.In, ast.NotIn)


def _ask(node: ast.AST, method: str, *arguments: ast.expr | Site | str) -> ast.Call:
    values = [
        x if isinstance(x, ast.expr) else ast.Constant(x)  # type: ignore[arg-type]
        for x in arguments
    ]
    return ast.copy_location(ast.Call(_member(method), values, []), node)


def _member(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name(_SCOPE, ast.Load()), name, ast.Load())


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._results: list[Site] = []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        # Annotations have done their work, and may name what is no longer there.
        arguments = node.args
        for parameter in arguments.posonlyargs + arguments.args + arguments.kwonlyargs:
            parameter.annotation = None
        node.returns, node.decorator_list = None, []
        self._results.append(site_of(RESULT, node))
        node.body = [self.visit(statement) for statement in node.body]
        self._results.pop()
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = _ask(
            node.body, "read", self.visit(node.body), site_of(RESULT, node)
        )
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        if node.value:
            node.value = _ask(node, "read", self.visit(node.value), self._results[-1])
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if not isinstance(node.ctx, ast.Load):
            return node
        return _ask(node, "read", node, site_of(node.id, node))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        site = site_of(node.target.id, node)
        node.value = self.visit(node.value)
        return _ask(node, "read", node, site)

    def visit_IfExp(self, node: ast.IfExp | ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        return _ask(node, "read", node, site_of(CHOSEN, node))

    visit_BoolOp = visit_IfExp  # noqa: N815

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        return _ask(node, "attribute", node.value, node.attr, site_of(CALL, node))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """The user's own frame makes the call, so that `breakpoint()` stops in it."""
        self.generic_visit(node)
        node.func = _ask(node.func, "callee", node.func, site_of(CALL, node))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        operands = self.visit(node.left), self.visit(node.right)
        op = type(node.op).__name__
        return _ask(node, "operate", op, site_of(CALL, node), *operands)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return node
        op = type(node.op).__name__
        return _ask(node, "operate", op, site_of(CALL, node), node.operand)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not any(isinstance(op, _LEFT_TO_PYTHON) for op in node.ops):
            site = site_of(CALL, node)
            node.left = _ask(node, "comparand", node.left, site)
            node.comparators = [
                _ask(node, "comparand", x, site) for x in node.comparators
            ]
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.AST:
        kind = copy.deepcopy(node.cls)
        self.generic_visit(node)
        node.cls = kind
        return node

    def visit_MatchSingleton(self, node: ast.MatchSingleton) -> ast.AST:
        """NumPy's bools are equal to Python's, but are other objects."""
        if node.value is None:
            return node
        return ast.copy_location(ast.MatchValue(ast.Constant(int(node.value))), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value is None:
            return ast.copy_location(ast.Pass(), node)
        assignment = ast.Assign([self.visit(node.target)], self.visit(node.value))
        return ast.copy_location(assignment, node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        op, site, target = type(node.op).__name__, site_of(CALL, node), node.target
        value = self.visit(node.value)
        if isinstance(target, ast.Name):
            old = self.visit(ast.copy_location(ast.Name(target.id, ast.Load()), target))
            new = _ask(node, "update", op, site, old, value)
            return ast.copy_location(ast.Assign([target], new), node)
        assert isinstance(target, ast.Subscript)
        index = ast.Subscript(_member("index"), self.visit(target.slice), ast.Load())
        element = _ask(target, "element", self.visit(target.value), index)
        update = _ask(node, "update_element", op, site, element, value)
        return ast.copy_location(ast.Expr(update), node)


@functools.lru_cache(maxsize=256)
def _rewritten_code(function: FunctionType, original: CodeType) -> CodeType:
    source = Source(function)
    tree = _Rewriter().visit(copy.deepcopy(source.tree))
    # An outer function makes the scope, and what was captured, free variables again.
    names = ", ".join((_SCOPE, *original.co_freevars))
    module = ast.parse(f"def outer({names}): pass")
    outer = module.body[0]
    assert isinstance(outer, ast.FunctionDef)
    if isinstance(tree, ast.Lambda):
        outer.body = [ast.Expr(tree)]
    else:
        # Under its own name, it would hide a global of that name from its body.
        tree.name, outer.body = "<function>", [tree]
    code = compile(
        ast.fix_missing_locations(module),
        source.file,
        "exec",
        dont_inherit=True,
        optimize=0,
    )
    for _ in range(2):
        code = [x for x in code.co_consts if isinstance(x, CodeType)][-1]
    return code.replace(co_name=original.co_name, co_qualname=original.co_qualname)


def rewritten(function: FunctionType, scope: Any) -> FunctionType:
    code = _rewritten_code(function, function.__code__)
    names = function.__code__.co_freevars
    cells = dict(zip(names, function.__closure__ or (), strict=True))
    cells[_SCOPE] = CellType(scope)
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(
        code, function.__globals__, None, function.__defaults__, closure
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def is_rewritten(function: FunctionType) -> bool:
    """As one that is nested in a rewritten function is."""
    return _SCOPE in function.__code__.co_freevars

"""Compiles a kernel's Python function, and its helpers, with Numba.

Kybos has already accepted the function. What is not listed here is refused, since
Numba might give it another meaning: it widens f32 and i32, and its `math.exp` is
the C library's.
"""

import ast
import builtins
import inspect
import math
import textwrap
from collections import ChainMap
from collections.abc import Callable
from typing import Any, get_args, get_origin

import numba
import numpy as np

import kybos as kb

from .operators import REPLACED

SCALARS: dict[object, Any] = {
    **dict.fromkeys([bool, np.bool_], numba.boolean),
    **dict.fromkeys([int, kb.i64], numba.int64),
    **dict.fromkeys([float, kb.f64], numba.float64),
}
FUNCTIONS = (abs, float, kb.f64, len, math.sqrt, range)
SYNTAX = (
    *(ast.Assert, ast.Assign, ast.Expr, ast.Pass, ast.Return),
    *(ast.Break, ast.Continue, ast.For, ast.If, ast.While),
    *(ast.IfExp, ast.Subscript, ast.Tuple, ast.Load, ast.Store),
    *(ast.BinOp, ast.Div, ast.BitAnd, ast.BitOr, ast.BitXor, *REPLACED),
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Invert, ast.Not, ast.USub),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)


class Unsupported(Exception):
    """Says why Numba cannot run a kernel with Kybos's meaning."""


def numba_type(annotation: Any) -> Any:
    if annotation is kb.Index:
        return numba.int64
    if annotation is None:
        return numba.none
    if get_origin(annotation) is tuple:
        return numba.types.Tuple([numba_type(part) for part in get_args(annotation)])
    array: Any = kb.Array
    for scalar, element in SCALARS.items():
        if annotation is scalar:
            return element
        for rank in range(9):
            if annotation == array[scalar, rank]:
                return numba.types.Array(element, rank, "C")
    name = getattr(annotation, "__name__", annotation)
    raise Unsupported(f"it takes only bool, i64, f64 and their arrays, not {name}")


def constant(value: Any) -> ast.Constant:
    if type(value) not in (bool, int, float):
        raise Unsupported(f"it captures only Python's numbers, not {type(value)}")
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise Unsupported(f"the constant {value} does not fit an i64")
    return ast.Constant(value)


def integer_in(node: ast.expr) -> int | None:
    """The value of a Python int, on which Kybos's arithmetic is exact."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value
    return None


def fold(node: ast.expr) -> ast.Constant:
    return constant(eval(ast.unparse(node)))


class Function(ast.NodeTransformer):
    """One function, as Numba is to compile it."""

    def __init__(
        self, function: Callable[..., Any], known: dict[str, int], program: "Program"
    ) -> None:
        """`known` has the parameters that are passed a Python int."""
        self.function, self.program = function, program
        self.namespace: dict[str, Any] = {}
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        if not isinstance(definition, ast.FunctionDef):
            raise Unsupported("it needs a function that is written with `def`")
        varying = set(function.__annotations__) | {
            node.id
            for node in ast.walk(definition)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        known = {name: known[name] for name in known.keys() - varying}
        self.locals = set(function.__code__.co_varnames) - known.keys()
        self.captured: ChainMap[str, Any] = ChainMap(
            known,
            dict(inspect.getclosurevars(function).nonlocals),
            function.__globals__,
            vars(builtins),
        )

        parameters = inspect.signature(function).parameters.values()
        definition.args.posonlyargs = definition.args.kwonlyargs = []
        definition.args.args = [ast.arg(parameter.name) for parameter in parameters]
        definition.args.kw_defaults = []
        definition.args.defaults = []
        definition.decorator_list, definition.returns = [], None
        definition.body = [self.visit(statement) for statement in definition.body]
        module = ast.fix_missing_locations(ast.Module([definition], []))
        # An `assert` stays under `python -O`, as in Kybos.
        exec(compile(module, "<kernel>", "exec", optimize=0), self.namespace)
        self.compiled = numba.njit(
            self.namespace[definition.name], boundscheck=True, error_model="numpy"
        )

    def check_types(self) -> None:
        """Refuses what Kybos would have converted, once Numba has found the types."""
        annotations = inspect.get_annotations(self.function, eval_str=True)
        for version in self.compiled.overloads.values():
            found = {name: [numba_type(hint)] for name, hint in annotations.items()}
            found.setdefault("return", []).append(version.signature.return_type)
            # Numba calls the values of the variable x "x", "x.1", and so on.
            for name, kind in version.type_annotation.typemap.items():
                if name.partition(".")[0] in self.locals:
                    found.setdefault(name.partition(".")[0], []).append(kind)
            for name, kinds in found.items():
                if len(set(map(numba.types.unliteral, kinds))) > 1:
                    raise Unsupported(
                        f"`{name}` in `{self.function.__name__}` changes its type"
                    )

    def refer_to(self, value: object) -> ast.Name:
        name = f"captured:{len(self.namespace)}"
        self.namespace[name] = value
        return ast.Name(name, ast.Load())

    def look_up(self, node: ast.expr) -> Any:
        """The value of a name that is not local, or of an attribute of one."""
        if isinstance(node, ast.Attribute):
            return getattr(self.look_up(node.value), node.attr)
        if isinstance(node, ast.Name) and not self.is_local(node):
            return self.captured[node.id]
        raise Unsupported(f"it cannot tell what `{ast.unparse(node)}` is")

    def is_local(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Attribute):
            return self.is_local(node.value)
        return isinstance(node, ast.Name) and node.id in self.locals

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, SYNTAX):
            raise Unsupported(f"it does not translate Python's {type(node).__name__}")
        return super().generic_visit(node)

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.expr:
        return node if self.is_local(node) else constant(self.look_up(node))

    visit_Attribute = visit_Name

    def visit_Call(self, node: ast.Call) -> ast.expr:
        callee = self.look_up(node.func)
        # Kybos lets a kernel call no Python function but its own and helpers.
        is_helper = inspect.isfunction(callee) and callee.__module__[:6] != "kybos."
        if not is_helper and all(callee is not function for function in FUNCTIONS):
            raise Unsupported(f"it does not translate `{ast.unparse(node.func)}`")
        arguments = [self.visit(argument) for argument in node.args]
        if not is_helper:
            return ast.Call(self.refer_to(callee), arguments, [])
        keywords = {str(word.arg): self.visit(word.value) for word in node.keywords}
        signature = inspect.signature(callee)
        given = signature.bind(*arguments, **keywords).arguments
        for name, parameter in signature.parameters.items():
            if name not in given:
                keywords[name] = given[name] = constant(parameter.default)
        known = {n: v for n in given if (v := integer_in(given[n])) is not None}
        helper = self.refer_to(self.program.add(callee, known))
        return ast.Call(helper, arguments, [ast.keyword(*k) for k in keywords.items()])

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        current = ast.parse(ast.unparse(node.target), mode="eval").body
        value = ast.BinOp(current, node.op, node.value)
        return self.generic_visit(ast.Assign([node.target], value))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return node if integer_in(node.operand) is None else fold(node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return constant(node.value) if type(node.value) is int else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if type(node.op) not in REPLACED:
            return node
        if integer_in(node.left) is not None and integer_in(node.right):
            return fold(node)
        operands = [node.left, node.right]
        return ast.Call(self.refer_to(REPLACED[type(node.op)]), operands, [])


class Program:
    """A kernel and the helpers that it leads to."""

    def __init__(self) -> None:
        self.functions: dict[object, Function] = {}

    def add(self, function: Callable[..., Any], known: dict[str, int]) -> Any:
        key = (function, frozenset(known.items()))
        if key not in self.functions:
            self.functions[key] = Function(function, known, self)
        return self.functions[key].compiled


def compile_kernel(function: Callable[..., Any]) -> Any:
    """Gives Numba's function, whose parameters are the kernel's, in order."""
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    types = tuple(numba_type(parameter.annotation) for parameter in parameters)
    program = Program()
    kernel = program.add(function, {})
    try:
        kernel.compile(types)
    except numba.NumbaError as error:
        raise Unsupported(f"Numba cannot compile it: {error}") from error
    for each in program.functions.values():
        each.check_types()
    return kernel

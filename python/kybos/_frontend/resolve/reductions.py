"""`sum`, `min` and the like of an iterable, each written as a nested function."""

from __future__ import annotations

import ast
import math
from typing import Any, NamedTuple

from kybos._frontend.errors import Refusal
from kybos._frontend.resolve import closures
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.helpers import call_helper
from kybos._frontend.resolve.iterables import ITEMS, Evaluate
from kybos._frontend.routine import Literal
from kybos._frontend.values import Static, Value


class _Template(NamedTuple):
    before: str
    step: str
    after: str
    start: int | None = None


# Any type meets a bool, so `best` takes that of the items.
_EXTREME = _Template(
    "best = seen = False",
    "best = function(best, item) if seen else item; seen = True",
    "if not seen: raise failure('there are no items to take the {} of')\nreturn best",
)
_TEMPLATES: dict[Any, _Template] = {
    sum: _Template("total = start", "total += item", "return total", 0),
    math.prod: _Template("total = start", "total *= item", "return total", 1),
    any: _Template("", "if item: return True", "return False"),
    all: _Template("", "if not item: return False", "return True"),
    min: _EXTREME,
    max: _EXTREME,
}


def is_reduction(callee: Static, node: ast.Call) -> bool:
    if not any(callee.value is x for x in _TEMPLATES):
        return False
    has_generator = bool(node.args) and isinstance(node.args[0], ast.GeneratorExp)
    return has_generator or _TEMPLATES[callee.value] is not _EXTREME


class _Filling(ast.NodeTransformer):
    """Keeps a template's names apart from the user's, and puts it at the call."""

    def __init__(self, call: ast.Call, function: Any) -> None:
        self._call = call
        self._constants = {"function": function, "failure": ValueError}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._constants:
            return ast.Constant(self._constants[node.id])
        return ast.Name(f".{node.id}", node.ctx)

    def statements(self, text: str) -> list[Any]:
        module = self.visit(ast.parse(text))
        for node in ast.walk(module):
            ast.copy_location(node, self._call)
        return list(module.body)


def _definition(function: Any, call: ast.Call) -> ast.FunctionDef:
    template, whole = _TEMPLATES[function], call.args[0]
    fill = _Filling(call, function).statements
    (outermost,) = fill("for item in items: pass")
    body = fill(template.step)
    if isinstance(whole, ast.GeneratorExp):
        (assignment,) = fill("item = 0")
        assignment.value = whole.elt
        body.insert(0, assignment)
        for clause in reversed(whole.generators):
            for test in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(test, body, []), test)]
            loop = ast.For(clause.target, clause.iter, body, [])
            body = [ast.copy_location(loop, clause.iter)]
        outermost.target, body = body[0].target, body[0].body
    outermost.body = body
    definition: ast.FunctionDef = fill(f"def {function.__name__}(): pass")[0]
    after = fill(template.after.format(function.__name__))
    definition.body = [*fill(template.before), outermost, *after]
    return definition


def reduce(
    frame: Frame, function: Any, call: ast.Call, evaluate: Evaluate, iterable: Evaluate
) -> Value:
    name, start = function.__name__, _TEMPLATES[function].start
    rest = [*call.args[1:], *(x.value for x in call.keywords if x.arg == "start")]
    given = len(call.args) + len(call.keywords)
    if given != 1 + len(rest) or not call.args or len(rest) > (start is not None):
        more = "" if start is None else f" or `{name}(items, start=...)`"
        raise Refusal(f"in a kernel, write `{name}(items)`{more}")
    whole = call.args[0]
    if isinstance(whole, ast.GeneratorExp):
        if any(isinstance(x, ast.NamedExpr) for x in ast.walk(whole)):
            raise Refusal("a generator expression cannot use `:=`; write a `for` loop")
        whole = whole.generators[0].iter
    arguments = {ITEMS: iterable(whole)}
    if start is not None:
        arguments[".start"] = evaluate(rest[0]) if rest else Literal(start)
    nested = closures.define(frame, _definition(function, call), evaluate)
    return call_helper(frame, nested, {}, arguments)

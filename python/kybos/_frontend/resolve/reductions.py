"""`sum`, `min` and the like of an iterable, each written as a nested function."""

from __future__ import annotations

import ast
import math
from typing import Any, NamedTuple

import numpy as np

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
_BY_KEY = _Template(
    "best = best_key = seen = False",
    "own = key(item)\n"
    "if not seen or beats(own, best_key): best = item; best_key = own; seen = True",
    _EXTREME.after,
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
    is_extreme = _TEMPLATES[callee.value] is _EXTREME
    return has_generator or not is_extreme or _key_of(callee.value, node) is not None


def _key_of(function: Any, call: ast.Call) -> ast.expr | None:
    given = (x.value for x in call.keywords if x.arg == "key")
    return next(given, None) if _TEMPLATES[function] is _EXTREME else None


class _Filling(ast.NodeTransformer):
    """Keeps a template's names apart from the user's, and puts it at the call."""

    def __init__(self, call: ast.Call, function: Any) -> None:
        self._call = call
        beats = np.less if function is min else np.greater
        self._constants = {"function": function, "beats": beats, "failure": ValueError}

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
    key, whole = _key_of(function, call), call.args[0]
    template = _BY_KEY if key else _TEMPLATES[function]
    fill = _Filling(call, function).statements
    (outermost,) = fill("for item in items: pass")
    body = fill(template.step)
    if key:
        body[0].value.func = key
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
    has_key = _key_of(function, call) is not None
    if has_key and call.args[1:]:
        items = ast.copy_location(ast.Tuple(call.args, ast.Load()), call)
        call = ast.copy_location(ast.Call(call.func, [items], call.keywords), call)
    rest = [*call.args[1:], *(x.value for x in call.keywords if x.arg == "start")]
    given = len(call.args) + len(call.keywords) - has_key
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

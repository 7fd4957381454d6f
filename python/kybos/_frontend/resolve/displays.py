"""Resolves tuples, lists, slices and f-strings."""

from __future__ import annotations

import ast

from kybos._frontend.errors import Refusal
from kybos._frontend.limits import MAX_ELEMENTS, Excess
from kybos._frontend.resolve import closures, iterables
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.resolve.helpers import call_helper
from kybos._frontend.resolve.iterables import Evaluate
from kybos._frontend.resolve.unsupported import refuse_syntax
from kybos._frontend.routine import Array, Literal, Stream, Term
from kybos._frontend.values import (
    NONE,
    ComplexArray,
    Field,
    Slice,
    Static,
    Text,
    Value,
    complex_of,
    known_integer,
)

_ITEM = ".item"


def _count_parts(value: Value) -> int:
    return 1 + sum(map(_count_parts, value)) if isinstance(value, tuple) else 1


def tuple_of(
    frame: Frame, node: ast.Tuple | ast.List, evaluate: Evaluate
) -> tuple[Value, ...]:
    elements = tuple(iterables.spread(frame.code, node.elts, evaluate))
    if any(isinstance(element, Stream) for element in elements):
        raise Refusal(
            "a tuple cannot hold a kb.Rng; pass it on its own, as a helper "
            "advances its caller's stream"
        )
    if _count_parts(elements) > MAX_ELEMENTS:
        raise Excess(
            f"a tuple may hold at most {MAX_ELEMENTS:,} values; use `kb.local`"
        )
    return elements


def as_list(array: Array) -> Array:
    array.root.is_list = array.is_list = True
    return array


def list_of(frame: Frame, node: ast.List, evaluate: Evaluate) -> Value:
    """A local array if it holds numbers or new lists, and else a tuple."""
    from kybos._frontend.library.elementwise import build

    elements = tuple_of(frame, node, evaluate)
    if not elements:
        raise Refusal(
            "a list in a kernel cannot grow; make one of the largest size, as in "
            "`[0.0] * 100`, and count how much of it is used"
        )
    is_new = all(isinstance(x, ast.List | ast.BinOp | ast.ListComp) for x in node.elts)
    has_rows = is_new and all(isinstance(x, Array) and x.is_list for x in elements)
    if has_rows or all(isinstance(element, Term) for element in elements):
        return as_list(build(frame.code, elements))
    return elements


def comprehension(
    frame: Frame, node: ast.ListComp, evaluate: Evaluate, iterable: Evaluate
) -> Value:
    """Its element is the result of a nested function, which has the loop's variable."""
    from kybos._frontend.library.elementwise import build, tabulate

    clause, *others = node.generators
    has_walrus = any(isinstance(x, ast.NamedExpr) for x in ast.walk(node))
    if others or clause.ifs or has_walrus:
        raise Refusal(
            "a list comprehension in a kernel has one `for`, and no `if` or `:=`; "
            "fill an array in a `for` loop instead"
        )
    items = iterables.items_of(frame.code, iterable(clause.iter))
    if items is None:
        raise refuse_syntax(node)
    (definition,) = ast.parse("def comprehension(): pass").body
    assert isinstance(definition, ast.FunctionDef)
    name = ast.Name(_ITEM, ast.Load())
    definition.body = [ast.Assign([clause.target], name), ast.Return(node.elt)]
    for part in (definition, name, *definition.body):
        ast.copy_location(part, node)
    nested = closures.define(frame, definition, evaluate)

    def element(index: Term) -> Value:
        value = call_helper(frame, nested, {}, {_ITEM: items.at(index)})
        return build(frame.code, value) if isinstance(value, tuple) else value

    elements = tabulate(frame.code, [items.length], element)
    if isinstance(elements, ComplexArray):
        return complex_of(as_list(elements.real), as_list(elements.imag))
    assert isinstance(elements, Array)
    return as_list(elements)


def listing(call: ast.Call, items: ast.expr) -> ast.ListComp:
    """The comprehension that `list(items)` means."""
    if isinstance(items, ast.GeneratorExp):
        return ast.copy_location(ast.ListComp(items.elt, items.generators), call)
    target, element = ast.Name(".each", ast.Store()), ast.Name(".each", ast.Load())
    node = ast.ListComp(element, [ast.comprehension(target, items, [], 0)])
    for part in (node, target, element):
        ast.copy_location(part, call)
    return node


def slice_of(node: ast.Slice, evaluate: Evaluate) -> Slice:
    lower, upper = node.lower, node.upper
    parts = [evaluate(x) if x else NONE for x in (lower, upper, node.step)]
    width = None
    # `a[j : j + 3]` has at most three elements, however large `a` is.
    if lower and isinstance(upper, ast.BinOp) and isinstance(upper.op, ast.Add):
        has_effects = any(
            isinstance(x, ast.Call | ast.NamedExpr) for x in ast.walk(upper)
        )
        if not has_effects and ast.dump(upper.left) == ast.dump(lower):
            width = known_integer(evaluate(upper.right))
    return Slice(parts[0], parts[1], parts[2], width)


def _constant_text(node: ast.expr | None, evaluate: Evaluate) -> str:
    text = ""
    for piece in (
        text_of(node, evaluate).pieces if isinstance(node, ast.JoinedStr) else ()
    ):
        if isinstance(piece, Field) and not isinstance(piece.value, Literal | Static):
            raise Refusal("a format specification must be constant; write it out")
        text += piece if isinstance(piece, str) else str(piece.value.value)  # type: ignore[union-attr]
    return text


def text_of(node: ast.JoinedStr, evaluate: Evaluate) -> Text:
    pieces: list[str | Field] = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = evaluate(part.value)
            conversion = "" if part.conversion < 0 else chr(part.conversion)
            spec = _constant_text(part.format_spec, evaluate)
            pieces.append(Field(value, conversion, spec))
        elif isinstance(part, ast.Constant):
            pieces.append(str(part.value))
    return Text(pieces)

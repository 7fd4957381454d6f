"""Keeps what is true of a function at its `def`, since it is compiled later.

By then its file may have been edited, a loop may have rebound the names in its
annotations, and the function round it may have returned. What is kept is in the
function's `__dict__`, and so is pickled with it:

    _kybos_source       its code, and the lines of its file
    _kybos_annotations  each annotation of its signature, as written and as meant
    _kybos_waiting      for each that could not be evaluated, the names that were known
    _kybos_written      their text, if Python's own lazy evaluation failed
    _kybos_scope        the names in its variables' annotations that cannot wait
    _kybos_script      in a script or a cell, what is pickled as the text of the rest
"""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import inspect
import linecache
import warnings
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeAlias

from kybos import _cells, _script
from kybos._annotations import Scope, mangle, meaning_of, names_in

Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Definition(NamedTuple):
    tree: Function
    enclosing: tuple[ast.AST, ...]
    """The functions, classes and loops round it, outermost first."""

    @property
    def class_name(self) -> str:
        names = [x.name for x in self.enclosing if isinstance(x, ast.ClassDef)]
        return names[-1] if names else ""


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], list[Definition]]:
    """A file's functions, by the name and first line that their code reports."""
    with warnings.catch_warnings(action="ignore"):
        pending: list[tuple[ast.AST, tuple[ast.AST, ...]]] = [(ast.parse(text), ())]
    found: dict[tuple[str, int], list[Definition]] = {}
    has_lambdas = "lambda" in text
    for node, enclosing in pending:
        if isinstance(node, ast.Lambda):
            key = "<lambda>", node.lineno
            found.setdefault(key, []).append(Definition(node, enclosing))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            key = node.name, [*node.decorator_list, node][0].lineno
            found.setdefault(key, []).append(Definition(node, enclosing))
        if isinstance(node, (Function, ast.ClassDef, *_LOOPS)):
            enclosing = (*enclosing, node)
        for part in ast.iter_child_nodes(node):
            if has_lambdas or not isinstance(part, ast.expr):
                pending.append((part, enclosing))
    return found


def _encloses(node: Function, code: CodeType) -> bool:
    """Tells apart the lambdas of one line."""
    if not isinstance(node, ast.Lambda):
        return True
    body = node.body
    return all(
        (body.lineno, body.col_offset) <= (line, column)
        and (end_line, end_column) <= (body.end_lineno, body.end_col_offset)
        for line, end_line, column, end_column in code.co_positions()
        if line and end_column and column is not None
    )


def find(code: CodeType, lines: list[str]) -> Definition | None:
    """With its private names mangled. Raises RecursionError for too deep a file."""
    try:
        found = _definitions("".join(lines)).get((code.co_name, code.co_firstlineno))
    except (SyntaxError, ValueError):
        return None
    for definition in reversed(found or []):
        if _encloses(definition.tree, code):
            mangle(definition.tree, definition.class_name)
            return definition
    return None


def signature_of(function: Any) -> inspect.Signature:
    """Without the annotations, which `inspect` would evaluate."""
    code, defaults = function.__code__, function.__defaults__
    bare = FunctionType(code, {}, None, defaults, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    return inspect.signature(bare)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


@functools.lru_cache(maxsize=64)
def _variables_of(owner: ast.AST) -> frozenset[str]:
    """What a function or a loop assigns. Imports mean the same everywhere."""
    bound, foreign = set(), set()
    pending = list(ast.iter_child_nodes(owner))
    for node in pending:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Global):
            foreign.update(node.names)
        elif not isinstance(node, (Function, ast.ClassDef, *_COMPREHENSIONS)):
            pending += ast.iter_child_nodes(node)
    return frozenset(bound - foreign)


class Enclosing(dict[str, Any]):
    """The variables of the functions round a definition, as far as they are known."""

    def __init__(self, function: Any, definition: Definition | None) -> None:
        super().__init__(
            {x.__name__: x for x in getattr(function, "__type_params__", ())}
        )
        cells = zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        )
        for name, cell in cells:
            with contextlib.suppress(ValueError):
                self[name] = cell.cell_contents
        self.update(function.__dict__.get("_kybos_scope", {}))
        self._owners = definition.enclosing if definition else ()

    def __missing__(self, name: str) -> Any:
        # A global of the same name would be another variable.
        for owner in self._owners:
            if isinstance(owner, Function) and name in _variables_of(owner):
                raise NameError(
                    f"`{name}` had no value when the function was decorated; "
                    "decorate it where it is defined, after assigning that"
                )
        raise KeyError(name)


def _read_frames(code: CodeType) -> tuple[dict[str, Any], dict[str, Any]]:
    """The variables of the running functions round a `def`, and of its class."""
    variables: dict[str, Any] = {}
    members: dict[str, Any] = {}
    frame, inner = inspect.currentframe(), code
    while frame:
        owner = frame.f_code
        is_around = owner.co_filename == code.co_filename and (
            frame.f_locals is not frame.f_globals
            and any(inner is other for other in nested_code(owner))
        )
        if is_around and (
            owner.co_flags & inspect.CO_OPTIMIZED or owner.co_name[0] == "<"
        ):
            variables = dict(frame.f_locals) | variables
        elif is_around and code.co_qualname == f"{owner.co_qualname}.{code.co_name}":
            members = dict(frame.f_locals)
        frame, inner = frame.f_back, owner if is_around else inner
    return variables, members


def written_annotations(function: Any) -> dict[str, Any]:
    """Objects, or text where Python has not evaluated them."""
    kept = function.__dict__
    if "_kybos_written" not in kept:
        try:
            # From Python 3.14 on, this is what evaluates them.
            return dict(function.__annotations__)
        except NameError:
            library = importlib.import_module("annotationlib")
            text = library.get_annotations(function, format=library.Format.STRING)
            kept["_kybos_written"] = text
    return dict(kept["_kybos_written"])


def _local_annotations(tree: Function) -> Iterator[ast.expr]:
    pending: list[ast.AST] = [tree]
    for node in pending:
        if isinstance(node, ast.AnnAssign):
            yield node.annotation
        pending += (
            x for x in ast.iter_child_nodes(node) if not isinstance(x, ast.expr)
        )


def _values_of(names: Iterable[str], variables: dict[str, Any]) -> dict[str, Any]:
    return {name: variables[name] for name in names if name in variables}


def _read_annotations(function: Any, lines: list[str]) -> None:
    code, kept = function.__code__, function.__dict__
    definition = None
    # One that is not indented has nothing round it but its module.
    first_line = "".join(lines[code.co_firstlineno - 1 : code.co_firstlineno])
    if first_line[:1].isspace():
        with contextlib.suppress(RecursionError):
            definition = find(code, lines)
    variables, members = _read_frames(code)

    enclosing = Enclosing(function, definition)
    enclosing.update(variables | members)
    class_name = definition.class_name if definition else ""
    scope = Scope(function.__globals__, enclosing, class_name)
    for name, written in written_annotations(function).items():
        try:
            meaning = meaning_of(written, scope, may_wait=True)
            kept["_kybos_annotations"][name] = written, meaning
        except Exception as error:
            # It may name what is defined later. If not, compiling reports it.
            known = kept["_kybos_waiting"][name] = {}
            for word in names_in(ast.Constant(str(written))):
                if isinstance(error, NameError) or word in enclosing:
                    with contextlib.suppress(NameError):
                        known[word] = scope.evaluate(word)

    if definition:
        loops = [x for x in definition.enclosing if isinstance(x, _LOOPS)]
        names = {x for y in _local_annotations(definition.tree) for x in names_in(y)}
        rebound = {x for x in names if any(x in _variables_of(y) for y in loops)}
        # The others can be read again at each launch.
        kept["_kybos_scope"] = _values_of(rebound, function.__globals__) | _values_of(
            rebound | (names - set(code.co_freevars)), variables
        )


def remember(function: Any) -> None:
    """Every decorator that leads to the front end calls this."""
    code = getattr(function, "__code__", None)
    if code is None or not hasattr(function, "__globals__"):
        raise TypeError(f"expected a function written with `def`, not {function!r}")
    kept = function.__dict__
    if kept.get("_kybos_source", [None])[0] is code:
        return
    linecache.checkcache(code.co_filename)
    lines = _cells.lines_of(function)
    kept.pop("_kybos_written", None)
    kept.update(_kybos_scope={}, _kybos_annotations={}, _kybos_waiting={})
    _read_annotations(function, lines)
    kept["_kybos_source"] = code, lines
    if function.__module__ == "__main__":
        kept["_kybos_script"] = _script.SCRIPT

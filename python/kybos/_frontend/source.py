"""Finds a function's syntax tree, and points into its text."""

from __future__ import annotations

import ast
import dis
import functools
import inspect
import os
import time
import unicodedata
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any, TypeAlias

from kybos._frontend.lifetimes import find_deaths
from kybos._types import CompileError, remember_source

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Node: TypeAlias = ast.stmt | ast.expr | ast.arg

_IMPORT_TIME = time.time()
_MAX_SHOWN_WIDTH = 160


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], list[Definition]]:
    """A file's functions, by the name and first line that their code reports."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    found: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = [*node.decorator_list, node][0]
            found.setdefault((node.name, first.lineno), []).append(node)
    return found


def _encloses(node: Definition, code: CodeType) -> bool:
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


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested_code(constant)


def _gist(code: CodeType) -> list[str]:
    """A function's instructions, less what depends on the code around it."""
    return [
        f"{step.opname} {step.argrepr}"
        for step in dis.get_instructions(code)
        if not isinstance(step.argval, CodeType)
    ]


@functools.lru_cache(maxsize=4)
def _recompile(text: str) -> list[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        return list(_nested_code(compile(text, "", "exec", dont_inherit=True)))


def _was_edited(code: CodeType, text: str) -> bool:
    try:
        if os.stat(code.co_filename).st_mtime < _IMPORT_TIME:
            return False
    except (OSError, ValueError):
        return False
    # pytest rewrites `assert`, so such code never matches its text.
    if any(name.startswith("@py") for name in code.co_names):
        return False
    return not any(
        other.co_firstlineno == code.co_firstlineno and _gist(other) == _gist(code)
        for other in _recompile(text)
    )


def _blank(character: str) -> str:
    """White space as wide as a character."""
    if character == "\t":
        return character
    if unicodedata.combining(character):
        return ""
    return "  " if unicodedata.east_asian_width(character) in "WF" else " "


class Source:
    """The text and the tree of one function."""

    def __init__(self, function: Any) -> None:
        # A notebook's autoreload may have swapped the function's code.
        remember_source(function)
        code, self._lines = function._kybos_source
        self.function = function
        self.name: str = code.co_name
        self.file: str = code.co_filename
        self.is_builtin = function.__module__ == "kybos._frontend.formulas"
        self.tree = self._find(code)
        if code.co_flags & (
            inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
        ):
            raise self.error(
                self.tree,
                "kernels cannot be `async` or `yield`; use a plain `def` and `return`",
            )
        arguments = self.tree.args
        if starred := arguments.vararg or arguments.kwarg:
            raise self.error(
                starred, "kernels have no `*args` or `**kwargs`; name each parameter"
            )
        self.parameters = arguments.posonlyargs + arguments.args + arguments.kwonlyargs
        self.body: list[ast.stmt]
        if isinstance(self.tree, ast.Lambda):
            self.body = [ast.copy_location(ast.Return(self.tree.body), self.tree.body)]
        else:
            self.body = self.tree.body
        self.assigned = {
            node.id
            for statement in self.body
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        names = self.assigned - {parameter.arg for parameter in self.parameters}
        self.deaths = find_deaths(self.body, names)
        self.signature = inspect.signature(function, follow_wrapped=False)

    def _find(self, code: CodeType) -> Definition:
        place = f"{self.file}:{code.co_firstlineno}"
        if not self._lines:
            raise CompileError(
                f"{place}: the source of `{self.name}` cannot be read, and Kybos "
                "compiles from source. Define it in a .py file or a notebook cell, "
                "not at the plain prompt or through `python -c`, standard input or "
                "`exec`"
            )
        text = "".join(self._lines)
        try:
            candidates = _definitions(text).get((self.name, code.co_firstlineno), [])
            candidates = [node for node in candidates if _encloses(node, code)]
            if candidates and not _was_edited(code, text):
                return candidates[-1]
        except (SyntaxError, ValueError):
            pass
        except RecursionError:
            raise CompileError(
                f"{place}: this file nests too deeply; split its longest expression"
            ) from None
        raise CompileError(
            f"{place}: the file no longer holds the `{self.name}` that Python "
            "loaded; reload the module, or run the program again"
        )

    def column(self, node: Node) -> int:
        """Counts characters from 1, where Python counts bytes from 0."""
        line = self._lines[node.lineno - 1]
        if line.isascii():
            return node.col_offset + 1
        return len(line.encode()[: node.col_offset].decode(errors="ignore")) + 1

    def point_at(self, node: Node, message: str) -> str:
        line, column = self._lines[node.lineno - 1].rstrip(), self.column(node)
        start = max(len(line) - len(line.lstrip()), column - _MAX_SHOWN_WIDTH // 2)
        padding = "".join(map(_blank, line[start : column - 1]))
        return (
            f"{self.file}:{node.lineno}:{column}: {message}\n"
            f"    {line[start : start + _MAX_SHOWN_WIDTH]}\n    {padding}^"
        )

    def error(self, node: Node, message: str) -> CompileError:
        return CompileError(self.point_at(node, message))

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
from types import CodeType
from typing import Any, TypeAlias

from kybos._definitions import (
    Definition,
    Function,
    find,
    nested_code,
    remember,
    signature_of,
)
from kybos._frontend.limits import TOO_MANY_OPS, has_too_many_operators
from kybos._types import CompileError

Node: TypeAlias = ast.stmt | ast.expr | ast.arg | ast.pattern

_IMPORT_TIME = time.time()
_MAX_SHOWN_WIDTH = 160
_LIBRARY = "kybos._frontend.library."


def _gist(code: CodeType) -> list[str]:
    """A function's instructions, less what depends on the code around it."""
    return [
        # Python 3.14 has small integers in the instruction, with no `argrepr`.
        f"{step.opname} {step.argrepr or step.argval}"
        for step in dis.get_instructions(code)
        if not isinstance(step.argval, CodeType)
    ]


@functools.lru_cache(maxsize=4)
def _recompile(text: str) -> list[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        return list(nested_code(compile(text, "", "exec", dont_inherit=True)))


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
        other.co_firstlineno == code.co_firstlineno
        and (other == code or _gist(other) == _gist(code))
        for other in _recompile(text)
    )


def _blank(character: str) -> str:
    """White space as wide as a character."""
    if character == "\t":
        return character
    if unicodedata.combining(character):
        return ""
    return "  " if unicodedata.east_asian_width(character) in "WF" else " "


def body_of(tree: Function) -> list[ast.stmt]:
    if isinstance(tree, ast.Lambda):
        return [ast.copy_location(ast.Return(tree.body), tree.body)]
    return tree.body


class _LibraryError(CompileError):
    """Its place means nothing to a user, so the call takes it over."""

    reason: str


class Source:
    """The text and the tree of one function."""

    depth = 0
    """How many functions of the kernel's own are round it."""

    def __init__(self, function: Any) -> None:
        # A notebook's autoreload may have swapped the function's code.
        remember(function)
        code, self._lines = function._kybos_source
        self.function = function
        self.name: str = code.co_name
        self.file: str = code.co_filename
        self.is_library = str(function.__module__).startswith(_LIBRARY)
        self.definition = self._find(code)
        self.tree = self.definition.tree
        if code.co_flags & (
            inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
        ):
            raise self.error(
                self.tree,
                "kernels cannot be `async` or `yield`; use a plain `def` and `return`",
            )
        self.signature = signature_of(function)
        self._read_tree()

    def _read_tree(self) -> None:
        arguments = self.tree.args
        if starred := arguments.vararg or arguments.kwarg:
            raise self.error(
                starred, "kernels have no `*args` or `**kwargs`; name each parameter"
            )
        self.parameters = arguments.posonlyargs + arguments.args + arguments.kwonlyargs
        self.body = body_of(self.tree)

    def _find(self, code: CodeType) -> Definition:
        place = f"{self.file}:{code.co_firstlineno}"
        if not self._lines:
            raise CompileError(
                f"{place}: the source of `{self.name}` cannot be read, and Kybos "
                "compiles from source. Define it in a .py file or a notebook cell, "
                "not at the plain prompt or through `python -c`, standard input or "
                "`exec`"
            )
        if has_too_many_operators(code):
            raise CompileError(f"{place}: {TOO_MANY_OPS}")
        try:
            definition = find(code, self._lines)
            if definition and not _was_edited(code, "".join(self._lines)):
                return definition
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
        if not self.is_library:
            return CompileError(self.point_at(node, message))
        error = _LibraryError(self.point_at(node, message))
        error.reason = message
        return error

    def error_in_call(self, node: Node, error: CompileError) -> CompileError:
        """Adds the place of a call to an error in the helper."""
        if isinstance(error, _LibraryError):
            return self.error(node, error.reason)
        if node is self.tree:
            return error
        return CompileError(f"{error}\n{self.point_at(node, 'called from here')}")


class Nested(Source):
    """A function that is defined in a kernel or a helper.

    `function` is still the outermost one, whose globals and closure it shares.
    """

    def __init__(self, outer: Source, tree: ast.FunctionDef | ast.Lambda) -> None:
        self._lines, self.function = outer._lines, outer.function
        self.file, self.definition = outer.file, outer.definition
        self.is_library = outer.is_library
        self.name = tree.name if isinstance(tree, ast.FunctionDef) else "lambda"
        self.tree, self.depth = tree, outer.depth + 1
        self.phrase = f"the function of line {tree.lineno}"
        self._read_tree()
        self.annotations: dict[str, Any] = {}
        self.shared: dict[str, str] = {}
        """The hidden parameter for each variable of an outer function that it reads."""

"""Carries a script's or a notebook's text to workers, as cloudpickle drops it.

A decorated function holds its own source. But a worker may also have to compile a
kernel that a function defines there, or a record's method. So the text goes along with
each decorated function, and with the `kybos` module wherever a function names that.
"""

from __future__ import annotations

import ast
import dis
import functools
import importlib
import linecache
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

_MOST_TEXTS = 1024
_CHARACTERS_TO_PASS_ON = 1 << 18
# Which of these a call has depends on the rest of its file.
_INCIDENTAL = ("PUSH_NULL", "EXTENDED_ARG", "NOP")

_received: dict[str, None] = {}
"""The latest is last."""


def _functions_in(value: Any, depth: int = 2) -> Iterator[FunctionType]:
    # By `type`, as a lazy proxy would wake if it were asked for its class.
    kind = type(value)
    if kind is FunctionType:
        yield value
    elif kind is property:
        yield from _functions_in(value.fget)
    elif kind in (staticmethod, classmethod):
        yield from _functions_in(value.__func__)
    elif depth and issubclass(kind, type) and value.__module__ == "__main__":
        for member in vars(value).values():
            yield from _functions_in(member, depth - 1)


def _latest_received() -> list[str]:
    latest, room = [], _CHARACTERS_TO_PASS_ON
    for text in reversed(list(_received)):
        latest.append(text)
        if (room := room - len(text)) <= 0:
            break
    return latest[::-1]


class _Script:
    """Is pickled as the texts that define the functions and classes of `__main__`.

    Those that were received go too, as Dask's scheduler pickles each task again.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        from kybos._cells import lines_of

        by_file = {
            function.__code__.co_filename: function
            for value in list(vars(sys.modules["__main__"]).values())
            for function in _functions_in(value)
            if function.__module__ == "__main__"
        }
        own = dict.fromkeys("".join(lines_of(x)) for x in by_file.values())
        return _receive, (*(x for x in _latest_received() if x not in own), *own)


SCRIPT = _Script()


def _receive(*texts: str) -> _Script:
    for text in texts:
        _received.pop(text, None)
        _received[text] = None
    for oldest in list(_received)[:-_MOST_TEXTS]:
        _received.pop(oldest, None)
    return SCRIPT


class Package(ModuleType):
    """The class of the `kybos` module."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _import_package, (SCRIPT,)


def _import_package(_: _Script) -> ModuleType:
    return importlib.import_module("kybos")


def _steps_of(code: CodeType) -> list[object]:
    def operand(step: dis.Instruction) -> object:
        if isinstance(step.argval, CodeType):
            return _steps_of(step.argval)
        return None if step.opcode in dis.hasjrel else repr(step.argval)

    return [
        (step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), operand(step))
        for step in dis.get_instructions(code)
        if step.opname not in _INCIDENTAL
    ]


@functools.lru_cache(maxsize=16)
def _compile(text: str) -> CodeType | None:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        with warnings.catch_warnings(action="ignore"):
            code: CodeType = compile(text, "", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    return code


def _defines(outer: object, code: CodeType) -> bool:
    if not isinstance(outer, CodeType):
        return False
    place = outer.co_name, outer.co_firstlineno
    is_there = place == (code.co_name, code.co_firstlineno)
    if is_there and _steps_of(outer) == _steps_of(code):
        return True
    return any(_defines(part, code) for part in outer.co_consts)


def find_sent_lines(function: Any) -> list[str]:
    """Those of a text that compiles to the function's very instructions, or none."""
    code, path = function.__code__, function.__globals__.get("__file__")
    # A function that imports Kybos itself brings only the name of its file.
    on_disk = "".join(linecache.getlines(path)) if isinstance(path, str) else ""
    for text in [*reversed(list(_received)), on_disk]:
        if _defines(_compile(text), code):
            return [f"{line}\n" for line in text.split("\n")]
    return []

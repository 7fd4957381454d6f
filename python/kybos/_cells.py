"""Finds a function's text, wherever the shell that ran it has kept that."""

from __future__ import annotations

import inspect
import linecache
import traceback
from types import CodeType
from typing import Any

from kybos import _script

_SENT_BY_CLOUDPICKLE = "<dynamic-code>"


def _contains(outer: object, code: CodeType) -> bool:
    if not isinstance(outer, CodeType):
        return False
    return outer is code or any(_contains(part, code) for part in outer.co_consts)


def _lines_of_timed_cell(code: CodeType) -> list[str]:
    """IPython's `%%time` keeps the text only in a variable, while the cell runs."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__") == "IPython.core.magics.execution":
            text = frame.f_locals.get("expr")
            if isinstance(text, str) and _contains(frame.f_locals.get("code"), code):
                return text.splitlines(keepends=True)
    return []


def _lines_at_prompt(code: CodeType) -> list[str]:
    """From Python 3.13 on. Its inputs share file names, so they are kept by code."""
    find = getattr(linecache, "_getlines_from_code", None)
    return list(find(code)) if find else []


def lines_of(function: Any) -> list[str]:
    """Those of its whole file or cell. Empty if they cannot be found."""
    code = function.__code__
    if code.co_filename == _SENT_BY_CLOUDPICKLE:
        return _script.find_sent_lines(function)
    return (
        _lines_at_prompt(code)
        or linecache.getlines(code.co_filename, function.__globals__)
        or _lines_of_timed_cell(code)
        # Before 3.1.3, cloudpickle keeps the name of a file that is not here.
        or _script.find_sent_lines(function)
    )

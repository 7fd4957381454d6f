"""The source of a notebook cell that `linecache` does not have."""

from __future__ import annotations

import inspect
import traceback
from types import CodeType


def _contains(outer: object, code: CodeType) -> bool:
    if not isinstance(outer, CodeType):
        return False
    return outer is code or any(_contains(part, code) for part in outer.co_consts)


def lines_of(code: CodeType) -> list[str]:
    """Empty if they cannot be found."""
    # IPython's `%%time` keeps a cell's text only in a variable, while the cell runs.
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__") == "IPython.core.magics.execution":
            text = frame.f_locals.get("expr")
            if isinstance(text, str) and _contains(frame.f_locals.get("code"), code):
                return text.splitlines(keepends=True)
    return []

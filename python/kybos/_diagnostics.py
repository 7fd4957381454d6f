"""Shows the compiler's errors about a kernel as the front end shows its own."""

from __future__ import annotations

import contextlib
import linecache
import re
from collections.abc import Iterator

from kybos._types import CompileError

_HEADER = re.compile(r"^(.+?):(\d+):(\d+): (?:error|note): ", re.MULTILINE)
# The compiler quotes a line from disk, where a notebook's cell is not.
_QUOTATION = re.compile(r"\n.*\n[ \t]*\^$")


def _quoted(file: str, line: str, column: str, message: str) -> str:
    first, *rest = _QUOTATION.sub("", message.rstrip()).split("\n")
    lines = [f"{file}:{line}:{column}: {first}", *rest]
    if text := linecache.getline(file, int(line)).rstrip():
        indent = " " * len(text[: max(int(column) - 1, 0)].lstrip())
        lines += [f"    {text.lstrip()}", f"    {indent}^"]
    return "\n".join(lines)


@contextlib.contextmanager
def quoting_source() -> Iterator[None]:
    """Gives each place in a `CompileError` its line of Python."""
    try:
        yield
    except CompileError as error:
        start, *parts = _HEADER.split(str(error))
        places = [_quoted(*parts[j : j + 4]) for j in range(0, len(parts), 4)]
        raise CompileError(start + "\n".join(places)) from None

"""Runs one item of a kernel in CPython, with the compiled item's bits.

CPython runs the statements, so a debugger and a traceback see the user's own lines.
Nothing else is written twice. The front end says which type each variable has
(`solved`), and each draw or library function is a small compiled kernel (`machine`).
`rewriting` makes a function's expressions call a `Scope`, which joins the two.
"""

from kybos._debugging.item import debug, stream_of

__all__ = ["debug", "stream_of"]

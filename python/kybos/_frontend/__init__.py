"""Translates Python functions to kernels of the kybos dialect.

Call `kybos._types.remember_source` when a function is decorated, and translate
it at its first use, by when the names that it reads are bound. A fault in the
user's code raises `CompileError`.
"""

from kybos._frontend.entry import (
    Translation,
    translate_elementwise,
    translate_kernel,
)

__all__ = ["Translation", "translate_elementwise", "translate_kernel"]

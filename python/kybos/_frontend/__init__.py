"""Translates Python functions to kernels of the kybos dialect, in three stages.

1. `resolve` reads a function's syntax tree once, and gives each name its meaning.
   It reads captured values, folds constants, drops the branches that they rule out
   and takes tuples apart. What is left is a `routine.Routine`: a few kinds of step
   over single numbers, whose types are not known yet.
2. `solve` gives each of a routine's numbers the type that docs/language.md defines,
   for the types of its parameters. It sees only how types depend on each other.
3. `emit` writes a solved routine as MLIR, once.

`library` holds the operators, built-in functions, arrays and draws. Each says in one
place how it folds, what type it has and what it emits, so no stage names any of them,
and `library/registry.py` lets a module add its own. Operations on whole arrays become
loops over elements in `resolve`, and records, views and complex numbers come apart
there as tuples do. A new statement, or a new kind of value that is made of numbers,
concerns `resolve` alone. `floats` decides whether a kernel may draw in f64 unasked, or
warns. `aliasing` looks over a kernel whose variables hold different arrays on different
paths, and `interface` declares its parameters and results.

Call `kybos._definitions.remember` when a function is decorated, and translate it at
its first use, by when the names that it reads are bound. A fault in the user's code
raises `CompileError`.
"""

from kybos._frontend.entry import (
    ShapesNeeded,
    Translation,
    translate_elementwise,
    translate_kernel,
)

__all__ = ["ShapesNeeded", "Translation", "translate_elementwise", "translate_kernel"]

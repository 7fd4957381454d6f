"""The second stage: gives each term of a routine its type.

`solution.py` takes the terms in the order of the text, which settles all that do not
depend on later code, and reports what has no type. `circles.py` settles the rest, in
the order of their dependencies. `advice.py` traces a clash of floats back to a draw.
"""

from kybos._frontend.solve.solution import Solution, Solver

__all__ = ["Solution", "Solver"]

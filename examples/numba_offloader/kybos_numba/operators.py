"""Kybos's operators, where Numba's own differ, for bool, i64 and f64.

Numba assumes that signed integers never overflow, and Kybos wraps them. Numba
fails on division by zero for every type or for none, and Kybos for integers only.
"""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

Binary = Callable[[Any, Any], Any]


def by_type(on_integers: Binary, on_floats: Binary) -> Binary:
    """A function for Numba's code alone, which picks one by its operands' types."""
    for_integers = numba.njit(on_integers, error_model="numpy")

    def apply(a, b):  # type: ignore[no-untyped-def]
        raise TypeError("only compiled code can call this")

    def choose(a, b):  # type: ignore[no-untyped-def]
        if numba.float64 in (a, b):
            return lambda a, b: on_floats(np.float64(a), np.float64(b))
        return lambda a, b: for_integers(np.int64(a), np.int64(b))

    overload(apply, jit_options={"error_model": "numpy"})(choose)
    return apply


def wrapping(operation: Binary) -> Binary:
    return by_type(
        lambda a, b: np.int64(operation(np.uint64(a), np.uint64(b))), operation
    )


def quotient(a: int, b: int) -> int:
    if b == 0:
        raise ZeroDivisionError("integer division by zero")
    # The lowest integer wraps to itself, where Numba gives 0.
    return -a if b == -1 else a // b


def remainder(a: int, b: int) -> int:
    if b == 0:
        raise ZeroDivisionError("integer division by zero")
    return a % b


REPLACED: dict[type[ast.operator], Binary] = {
    ast.Add: wrapping(operator.add),
    ast.Sub: wrapping(operator.sub),
    ast.Mult: wrapping(operator.mul),
    ast.FloorDiv: by_type(quotient, operator.floordiv),
    ast.Mod: by_type(remainder, operator.mod),
}

"""Python's operators, by the names of their classes in `ast`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Operator(NamedTuple):
    pattern: str
    name: str
    """That of its method, without the underscores."""
    mirror: str | None = None
    """That of the right operand's method."""

    @property
    def function(self) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(operator, f"__{self.name}__")
        return found


def _binary(sign: str, name: str, mirror: str | None = None) -> Operator:
    return Operator(f"{{}} {sign} {{}}", name, mirror or f"r{name}")


OPERATORS = {
    "Add": _binary("+", "add"),
    "Sub": _binary("-", "sub"),
    "Mult": _binary("*", "mul"),
    "Div": _binary("/", "truediv"),
    "FloorDiv": _binary("//", "floordiv"),
    "Mod": _binary("%", "mod"),
    "Pow": _binary("**", "pow"),
    "MatMult": _binary("@", "matmul"),
    "LShift": _binary("<<", "lshift"),
    "RShift": _binary(">>", "rshift"),
    "BitAnd": _binary("&", "and"),
    "BitOr": _binary("|", "or"),
    "BitXor": _binary("^", "xor"),
    "Lt": _binary("<", "lt", "gt"),
    "LtE": _binary("<=", "le", "ge"),
    "Gt": _binary(">", "gt", "lt"),
    "GtE": _binary(">=", "ge", "le"),
    "Eq": _binary("==", "eq", "eq"),
    "NotEq": _binary("!=", "ne", "ne"),
    "USub": Operator("-{}", "neg"),
    "UAdd": Operator("+{}", "pos"),
    "Invert": Operator("~{}", "invert"),
}
_EVERYDAY = {"Add", "Sub", "Mult", "USub", "Lt", "LtE", "Gt", "GtE", "Eq", "NotEq"}
# A larger one would be rounded twice on its way to an f32.
_LARGEST_EXACT = 2**53


def is_python_number(value: Any) -> bool:
    return isinstance(value, int | float | complex) and not isinstance(
        value, bool | np.generic
    )


def numpy_agrees(op: str, operands: tuple[Any, ...]) -> bool:
    """Whether Python and NumPy give a kernel's type and bits, which saves a launch."""
    if any(isinstance(x, complex | np.complexfloating) for x in operands):
        return False
    typed = {type(x) for x in operands if not is_python_number(x)}
    plain = [x for x in operands if is_python_number(x)]
    if not typed:
        is_whole = all(isinstance(x, int) for x in plain)
        is_quotient = op == "Div" or (op == "Pow" and plain[1] < 0)
        return op in _EVERYDAY or (is_whole and not is_quotient)
    if len(typed) > 1 or not issubclass(kind := typed.pop(), np.number):
        return False
    if issubclass(kind, np.floating):
        if kind is np.float16:
            return False
        is_exact = all(isinstance(x, float) or abs(x) <= _LARGEST_EXACT for x in plain)
        return is_exact and (op in _EVERYDAY or op == "Div")
    return op in _EVERYDAY and all(isinstance(x, int) for x in plain)

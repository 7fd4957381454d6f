"""How large a kernel may be. Each stage refuses before it has done too much."""

import dis
from types import CodeType

from kybos._frontend.errors import Refusal

MAX_OPS = 100_000
MAX_NESTING = 100
MAX_CALL_DEPTH = 32
MAX_HELPERS = 2000
MAX_LOCAL_BYTES = 1 << 20
MAX_ELEMENTS = 4096
MAX_LITERAL_BITS = 4096
MAX_RANK = 8
MAX_SMALL_ARRAY = 16
"""Up to so many elements, a local array is worth keeping in registers."""
# Constants fold away, and a helper is solved for a few types that it is not used with.
_MAX_WORK = 20 * MAX_OPS
_OPERATORS = "BINARY_OP", "COMPARE_OP", "STORE_SUBSCR"
_SUBSCRIPT = 26
"""From Python 3.14 on, a subscript is the `BINARY_OP` of this number."""

TOO_MANY_OPS = (
    f"this kernel has more than {MAX_OPS:,} operations once its helpers are inlined; "
    "write repeated code as a loop"
)


class Excess(Refusal):
    """The kernel is too large or too deep."""


class Budget:
    """Bounds the work of one stage, over all the versions of all the helpers."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, work: int) -> None:
        self._spent += work
        if self._spent > _MAX_WORK:
            raise Excess("this kernel is too large; write repeated code as a loop")


def has_too_many_operators(code: CodeType) -> bool:
    """Asks the bytecode, since just parsing such a function takes seconds.

    Calls and subscripts that read often fold away. So calls are counted by
    themselves, and such subscripts are left out.
    """
    names, arguments = code.co_code[::2], code.co_code[1::2]
    if names.count(dis.opmap["CALL"]) > MAX_OPS:
        return True
    binary = dis.opmap["BINARY_OP"]
    count = sum(names.count(dis.opmap[x]) for x in _OPERATORS)
    if count <= MAX_OPS:
        return False
    pairs = zip(names, arguments, strict=True)
    return count - sum(x == binary and y == _SUBSCRIPT for x, y in pairs) > MAX_OPS


def limit_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise Excess(
            f"branches and loops nest more than {MAX_NESTING} deep, counting each "
            "`elif`; return early, or look the value up in a table"
        )


def limit_helpers(count: int) -> None:
    if count > MAX_HELPERS:
        raise Excess(
            f"helpers are called with more than {MAX_HELPERS:,} different "
            "constants and types; write repeated code as a loop"
        )


def limit_bits(bits: int) -> None:
    if bits > MAX_LITERAL_BITS:
        raise Excess(
            f"this integer has more than {MAX_LITERAL_BITS} bits; to compute in a "
            "type that wraps, cast an operand, as in `kb.u64(...)`"
        )

"""The functions of whole numbers in `math`."""

from __future__ import annotations

import math
from typing import Any

from kybos._frontend.emit.conversions import position
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.types import I64, LARGEST_I64
from kybos._frontend.values import Value, as_number
from kybos._types import func

_FACTORIALS = tuple(map(math.factorial, range(21)))


def _as_count(code: Recorder, number: Value) -> Value:
    return code.compute(
        I64, lambda builder, _, x: position(builder, x, "a count"), as_number(number)
    )


@function(math.gcd)
@func
def _gcd(a: Any, b: Any, /) -> Any:
    # The bitwise operator refuses floats.
    x, y = a | 0, b | 0
    while y != 0:
        x, y = y, x % y
    return abs(x)


@func
def _look_up_factorial(n: Any) -> Any:
    if not 0 <= n < len(_FACTORIALS):
        raise ValueError(
            f"an i64 holds the factorials of 0 to 20, and not that of {n}; "
            "`math.lgamma(n + 1)` is the logarithm of any"
        )
    return _FACTORIALS[n]


@function(math.factorial)
def _factorial(code: Recorder, n: Value, /) -> Value:
    return code.call(_look_up_factorial, _as_count(code, n))


@func
def _count_subsets(n: Any, k: Any) -> Any:
    if n < 0 or k < 0:
        raise ValueError("`comb` takes no negative number")
    count = int(k <= n)
    for j in range(1, min(k, n - k) + 1):
        # Dividing first keeps every step below the result.
        shared = _gcd(count, j)
        factor = (n - j + 1) // (j // shared)
        if count // shared > LARGEST_I64 // factor:
            raise ValueError(f"comb({n}, {k}) does not fit an i64; use `math.lgamma`")
        count = count // shared * factor
    return count


@function(math.comb)
def _comb(code: Recorder, n: Value, k: Value, /) -> Value:
    return code.call(_count_subsets, _as_count(code, n), _as_count(code, k))

"""The functions of `math` that are formulas over the compiler's own.

They are written in the kernel language, for f32 and f64 alike. A device may flush
subnormals, so only divisions, which are exact everywhere, meet one that matters.
"""

import math
from typing import Any

import numpy as np

from kybos._types import func

# From here on, x * x + 1 is x * x in either type.
_LARGE = 2.0**28
# Below this, asinh and atanh round to x, and f32 squares near the subnormals.
_TINY = 2.0**-60
_LN2 = 0.6931471805599453


@func
def _ordered_hypot(large: Any, small: Any) -> Any:
    ratio = small / large
    return large + small * ratio / (1 + math.sqrt(1 + ratio * ratio))


@func
def hypot(x: Any, y: Any, /) -> Any:
    if math.isinf(x) or math.isinf(y):
        return math.inf
    large, small = max(abs(x), abs(y)), min(abs(x), abs(y))
    if not large < _TINY:
        return _ordered_hypot(large, small)
    # The division by a plain constant would become a multiplication.
    unit = math.copysign(2.0**-100, large)
    if large / unit == 0:
        return large
    return _ordered_hypot(large / unit, small / unit) / (1 / unit)


@func
def asinh(x: Any, /) -> Any:
    size = abs(x)
    if size < _TINY:
        return x
    if size > _LARGE:
        return math.copysign(math.log(size) + _LN2, x)
    square = size * size
    return math.copysign(math.log1p(size + square / (1 + math.sqrt(1 + square))), x)


@func
def acosh(x: Any, /) -> Any:
    if x < 1:
        return math.nan
    if x > _LARGE:
        return math.log(x) + _LN2
    excess = x - 1
    return math.log1p(excess + math.sqrt(excess * (excess + 2)))


@func
def atanh(x: Any, /) -> Any:
    size = abs(x)
    if size < _TINY:
        return x
    if size > 1:
        return math.nan
    return math.copysign(0.5 * math.log1p(2 * size / (1 - size)), x)


FORMULAS = {
    id(function): formula
    for formula, functions in (
        (hypot, (math.hypot, np.hypot)),
        (asinh, (math.asinh, np.arcsinh)),
        (acosh, (math.acosh, np.arccosh)),
        (atanh, (math.atanh, np.arctanh)),
    )
    for function in functions
}

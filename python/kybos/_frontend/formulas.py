"""The functions of `math` that are formulas over the compiler's own.

They are written in the kernel language, for f32 and f64 alike.
"""

import math
from typing import Any

import numpy as np

from kybos._types import func

# From here on, x * x + 1 is x * x in either type.
_LARGE = 2.0**28
_LN2 = 0.6931471805599453


@func
def hypot(x: Any, y: Any, /) -> Any:
    if math.isinf(x) or math.isinf(y):
        return math.inf
    large, small = max(abs(x), abs(y)), min(abs(x), abs(y))
    if large == 0:
        return large
    ratio = small / large
    return large + small * ratio / (1 + math.sqrt(1 + ratio * ratio))


@func
def asinh(x: Any, /) -> Any:
    size = abs(x)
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

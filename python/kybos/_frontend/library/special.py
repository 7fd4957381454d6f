"""`kb.special` in kernels, and the same functions of SciPy, NumPy and `math`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from kybos import special
from kybos._frontend.library.functions import on_floats
from kybos._frontend.library.registry import Implementation, function
from kybos._frontend.recorder import Recorder
from kybos._frontend.values import Value
from kybos._types import func

_OTHER_SPELLINGS: dict[str, tuple[Any, ...]] = {
    "gamma": (math.gamma,),
    "digamma": ("scipy.special.psi",),
    "i0": (np.i0,),
}


def _builtin(op: str, operands: int) -> Implementation:
    def of_one(code: Recorder, x: Value, /) -> Value:
        return on_floats(code, op, x)

    def of_two(code: Recorder, x: Value, y: Value, /) -> Value:
        return on_floats(code, op, x, y)

    def of_three(code: Recorder, a: Value, b: Value, x: Value, /) -> Value:
        return on_floats(code, op, a, b, x)

    builtins: list[Implementation] = [of_one, of_two, of_three]
    return builtins[operands - 1]


def _register(name: str) -> None:
    ours = getattr(special, name)
    theirs = np.logaddexp if name == "logaddexp" else f"scipy.special.{name}"
    register = function(ours, theirs, *_OTHER_SPELLINGS.get(name, ()), elementwise=True)
    register(_builtin(f"kybos.special.{name}", ours.__code__.co_argcount))


@function(math.lgamma, elementwise=True)
@func
def _lgamma(x: Any, /) -> Any:
    # SciPy's is negative at minus infinity, and Python's is not.
    value = special.gammaln(x)
    return abs(value) if math.isinf(value) else value


for _name in special.__all__:
    _register(_name)
for _name in ("erf", "erfc"):
    function(f"scipy.special.{_name}", elementwise=True)(_builtin(f"math.{_name}", 1))

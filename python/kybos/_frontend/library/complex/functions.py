"""The functions of `cmath`, which NumPy's of the same names are for complex numbers."""

from __future__ import annotations

import cmath
import math
from typing import Any

import numpy as np

from kybos._frontend.library.complex.numbers import rectangular
from kybos._frontend.library.registry import complex_form, function
from kybos._jumps import stop_gradient
from kybos._types import func


@func
def _root(z: Any) -> Any:
    # Each part has its own formula on each side, since a difference would cancel.
    is_left = stop_gradient(z.real) < 0
    return _root_from(
        z, math.sqrt(0.5 * abs(z) + 0.5 * (-z.real if is_left else z.real))
    )


@func
def _root_from(z: Any, larger: Any) -> Any:
    if stop_gradient(z.real) < 0:
        return _left_root(z, -larger if np.signbit(stop_gradient(z.imag)) else larger)
    return complex(larger, z.imag / (2 * larger if stop_gradient(larger) != 0 else 1))


@func
def _left_root(z: Any, imag: Any) -> Any:
    return complex(z.imag / (2 * imag), imag)


@func
def _tanh_from(tanh: Any, tan: Any) -> Any:
    return complex(tanh, tan) / complex(1, tanh * tan)


@func
def _tan_from(tan: Any, tanh: Any) -> Any:
    return complex(tan, tanh) / complex(1, -tan * tanh)


_FORMULAS: dict[str, Any] = {
    "exp": lambda z, /: rectangular(math.exp(z.real), z.imag),
    "log": lambda z, /: complex(math.log(abs(z)), cmath.phase(z)),
    "log10": lambda z, /: complex(math.log10(abs(z)), cmath.phase(z) / math.log(10)),
    "sqrt": lambda z, /: _root(complex(z)),
    "sin": lambda z, /: complex(
        math.sin(z.real) * math.cosh(z.imag), math.cos(z.real) * math.sinh(z.imag)
    ),
    "cos": lambda z, /: complex(
        math.cos(z.real) * math.cosh(z.imag), -math.sin(z.real) * math.sinh(z.imag)
    ),
    "tan": lambda z, /: _tan_from(math.tan(z.real), math.tanh(z.imag)),
    "sinh": lambda z, /: complex(
        math.sinh(z.real) * math.cos(z.imag), math.cosh(z.real) * math.sin(z.imag)
    ),
    "cosh": lambda z, /: complex(
        math.cosh(z.real) * math.cos(z.imag), math.sinh(z.real) * math.sin(z.imag)
    ),
    "tanh": lambda z, /: _tanh_from(math.tanh(z.real), math.tan(z.imag)),
    "isnan": lambda z, /: math.isnan(z.real) | math.isnan(z.imag),
    "isinf": lambda z, /: math.isinf(z.real) | math.isinf(z.imag),
    "isfinite": lambda z, /: math.isfinite(z.real) & math.isfinite(z.imag),
}
for _name, _formula in _FORMULAS.items():
    function(getattr(cmath, _name), elementwise=True)(func(_formula))
    complex_form(getattr(np, _name))(_formula)

function(cmath.rect, elementwise=True)(rectangular)


@function(cmath.phase, np.angle, elementwise=True)
@func
def _phase(z: Any, /) -> Any:
    return math.atan2(z.imag, z.real)


@function(cmath.polar, elementwise=True)
@func
def _polar(z: Any, /) -> Any:
    return abs(complex(z)), cmath.phase(z)


@complex_form(np.where)
@func
def _where(condition: Any, x: Any, y: Any, /) -> Any:
    return complex(
        np.where(condition, x.real, y.real), np.where(condition, x.imag, y.imag)
    )

"""How a complex number is made and taken apart, and its operators."""

from __future__ import annotations

import ast
import functools
import math
from typing import Any

import numpy as np

from kybos._complex import part_type
from kybos._frontend.library import array_methods, elementwise, operators
from kybos._frontend.library.numpy.conversions import floated, typed_like
from kybos._frontend.library.registry import attribute, complex_form, function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Term
from kybos._frontend.values import Complex, Static, Value, as_number
from kybos._jumps import stop_gradient
from kybos._types import func

ZERO = Literal(0.0)
# As in CPython.
_MAX_MULTIPLIED_POWER = 100


@function(complex)
def make(code: Recorder, real: Value = ZERO, imag: Value = ZERO) -> Complex:
    """Both parts get one float type."""
    if type(real) is Complex and imag is ZERO:
        return real
    parts = as_number(real), as_number(imag)
    if all(isinstance(x, Literal) and abs(x.value) < 2**53 for x in parts):
        return Complex(*(code.operate(ast.Mult, x, Literal(1.0)) for x in parts))
    return Complex(*(floated(code, x, *parts) for x in parts))


def _cast(kind: type, code: Recorder, x: Value, /) -> Value:
    parts = x.parts if isinstance(x, Complex) else (x, ZERO)
    return Complex(*(code.apply(part_type(kind), part) for part in parts))


for _kind in (np.complex64, np.complex128):
    function(_kind, elementwise=True)(functools.partial(_cast, _kind))


@function(np.real)
@attribute(Complex, "real")
@attribute(Array, "real")
@attribute(Term, "real")
def real_part(code: Recorder, val: Value) -> Value:
    if isinstance(val, tuple):
        val = code.apply(np.array, val)
    return val.real if isinstance(val, Complex) else val


@function(np.imag)
@attribute(Complex, "imag")
@attribute(Array, "imag")
@attribute(Term, "imag")
def imaginary_part(code: Recorder, val: Value) -> Value:
    if isinstance(val, tuple):
        val = code.apply(np.array, val)
    if isinstance(val, Array):
        return code.apply(np.zeros_like, val)
    return val.imag if isinstance(val, Complex) else typed_like(code, Literal(0), val)


@function(np.conjugate, elementwise=True)
@func
def _conjugate(z: Any, /) -> Any:
    return complex(z.real, -z.imag) if isinstance(z, complex) else z


@method(Complex, "conjugate", "conj")
@method(Array, "conjugate", "conj")
@method(Term, "conjugate", "conj")
def _conjugated(code: Recorder, z: Value, /) -> Value:
    return code.apply(np.conjugate, z)


@complex_form(abs, np.abs)
@func
def _magnitude(z: Any, /) -> Any:
    return math.hypot(z.real, z.imag)


@func
def _sum(z: Any, w: Any) -> Any:
    if not isinstance(z, complex):
        return complex(z + w.real, w.imag)
    return complex(
        z.real + w.real, z.imag + w.imag if isinstance(w, complex) else z.imag
    )


@func
def _difference(z: Any, w: Any) -> Any:
    if not isinstance(z, complex):
        return complex(z - w.real, -w.imag)
    return complex(
        z.real - w.real, z.imag - w.imag if isinstance(w, complex) else z.imag
    )


@func
def _product(z: Any, w: Any) -> Any:
    if not isinstance(z, complex):
        return complex(z * w.real, z * w.imag)
    if not isinstance(w, complex):
        return complex(z.real * w, z.imag * w)
    return complex(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)


@func
def _quotient(z: Any, w: Any) -> Any:
    """By Smith's method, which squares nothing and so does not overflow needlessly."""
    if not isinstance(w, complex):
        return complex(z.real / w, z.imag / w)
    is_flat = abs(stop_gradient(w.real)) >= abs(stop_gradient(w.imag))
    return _over_flat(_turned(complex(z), is_flat), _turned(w, is_flat))


@func
def _turned(z: Any, stays: Any) -> Any:
    return z if stays else complex(z.imag, -z.real)


@func
def _over_flat(z: Any, w: Any) -> Any:
    return _over_slope(z, w, w.imag / w.real)


@func
def _over_slope(z: Any, w: Any, slope: Any) -> Any:
    scale = complex(z.real + z.imag * slope, z.imag - z.real * slope)
    return scale / (w.real + w.imag * slope)


@func
def _polar_power(length: Any, angle: Any, w: Any) -> Any:
    if not isinstance(w, complex):
        return rectangular(length**w, angle * w)
    logarithm = math.log(length) if stop_gradient(length) != 0 else 0.0
    return rectangular(
        length**w.real * math.exp(-angle * w.imag), angle * w.real + logarithm * w.imag
    )


@func
def rectangular(length: Any, angle: Any, /) -> Any:
    return complex(length * math.cos(angle), length * math.sin(angle))


def _whole_power(code: Recorder, z: Complex, exponent: int) -> Value:
    factors: list[Value] = []
    square: Value = z
    for bit in range(abs(exponent).bit_length()):
        square = code.operate(ast.Mult, square, square) if bit else square
        factors += [square] * (abs(exponent) >> bit & 1)
    if not factors:
        return make(code, floated(code, Literal(1.0), z.real))
    power = functools.reduce(functools.partial(code.operate, ast.Mult), factors)
    return power if exponent > 0 else code.operate(ast.Div, Literal(1.0), power)


@complex_form(pow)
def _power(code: Recorder, base: Value, exp: Value) -> Value:
    z = make(code, base)
    is_small = isinstance(exp, Literal) and abs(exp.value) <= _MAX_MULTIPLIED_POWER
    if isinstance(exp, Literal) and is_small and exp.value % 1 == 0:
        return _whole_power(code, z, int(exp.value))
    return code.apply(_polar_power, code.apply(abs, z), code.apply(np.angle, z), exp)


@func
def _are_equal(z: Any, w: Any) -> Any:
    return (z.real == w.real) & (z.imag == w.imag)


@func
def _differ(z: Any, w: Any) -> Any:
    return (z.real != w.real) | (z.imag != w.imag)


@func
def _negative(z: Any) -> Any:
    return complex(-z.real, -z.imag)


def _is_list(value: Value) -> bool | None:
    """None unless it is a list or an array."""
    real = value.real if isinstance(value, Complex) else value
    return real.is_list if isinstance(real, Array) else None


def _operator(
    formula: Any, is_reflected: bool, code: Recorder, z: Complex, *others: Value
) -> Value:
    if not all(isinstance(x, Complex) or array_methods.is_operand(x) for x in others):
        return Static(NotImplemented)
    if _is_list(z) and not any(_is_list(x) is False for x in others):
        raise array_methods.refuse_list()
    operands = (*others, z) if is_reflected else (z, *others)
    on_numbers = functools.partial(code.apply, formula)
    result: Value = elementwise.elementwise(code, on_numbers, *operands)
    return result


_FORMULAS: dict[type[ast.AST], Any] = {
    ast.Add: _sum,
    ast.Sub: _difference,
    ast.Mult: _product,
    ast.Div: _quotient,
    ast.Pow: pow,
    ast.Eq: _are_equal,
    ast.NotEq: _differ,
    ast.USub: _negative,
    ast.UAdd: complex,
}
for _op, _formula in _FORMULAS.items():
    _name, _reflected = operators.METHODS[_op]
    method(Complex, f"__{_name}__")(functools.partial(_operator, _formula, False))
    if issubclass(_op, ast.operator):
        method(Complex, f"__{_reflected}__")(
            functools.partial(_operator, _formula, True)
        )

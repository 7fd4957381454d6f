"""The operators and reductions that `Array` gets from Python.

The kernels behind them are in `_array_kernels.py`, which is imported at first use.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from kybos import _fork
from kybos._matmul import matmul
from kybos._native import Array

ARITHMETIC: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
}
# `==` and `!=` are not here, since programs count on their giving NumPy arrays.
COMPARISONS: dict[str, np.ufunc] = {
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
UNARY: dict[str, np.ufunc] = {
    "neg": np.negative,
    "pos": np.positive,
    "abs": np.absolute,
    "invert": np.invert,
}
REDUCTIONS = {
    "sum": "The exact sum of all elements: an int, or a float that is rounded once.",
    "mean": "The exact mean of all elements, as a float that is rounded once.",
    "min": "The least element, or NaN if any element is.",
    "max": "The greatest element, or NaN if any element is.",
}


def _kernels() -> Any:
    with _fork.delay:
        from kybos import _array_kernels
    return _array_kernels


def _binary(compute: Callable[[Array, Any], Any]) -> Callable[[Array, Any], Any]:
    def operate(self: Array, other: Any, /) -> Any:
        # NumPy's arrays and scalars are left to NumPy, which reads the Array.
        if isinstance(other, np.generic) or not isinstance(other, Array | int | float):
            return NotImplemented
        return compute(self, other)

    return operate


def _family(name: str, ufunc: np.ufunc) -> dict[str, Any]:
    return {
        f"__{name}__": _binary(lambda x, y: _kernels().apply(ufunc, x, y)),
        f"__r{name}__": _binary(lambda x, y: _kernels().apply(ufunc, y, x)),
        f"__i{name}__": _binary(lambda x, y: _kernels().update(ufunc, x, y)),
    }


def _unary(ufunc: np.ufunc) -> Callable[[Array], Any]:
    return lambda self: _kernels().apply(ufunc, self)


def _matmul(self: Array, other: Any, /) -> Any:
    return matmul(self, other) if isinstance(other, Array) else NotImplemented


def _reduction(name: str) -> Callable[..., Any]:
    def reduce(self: Array, axis: None = None, **numpy_options: Any) -> Any:
        # `np.sum(x)` calls `x.sum(axis=None, out=None)`, and must give NumPy's answer.
        if "out" in numpy_options:
            return getattr(np.asarray(self), name)(axis, **numpy_options)
        if axis is not None or numpy_options:
            raise TypeError(
                f"Array.{name} covers all the elements and takes no options; write "
                f"`np.{name}(x, ...)`, which reads the array on the host"
            )
        return _kernels().reduce(name, self)

    reduce.__doc__ = f"""{REDUCTIONS[name]}

    Args:
        axis: It must be None, as the method covers all the elements.
        numpy_options: Only for `np.{name}(x, ...)`, which passes its own on.
    """
    return reduce


METHODS: dict[str, Any] = {"__matmul__": _matmul}
for _name, _ufunc in ARITHMETIC.items():
    METHODS |= _family(_name, _ufunc)
for _name, _ufunc in COMPARISONS.items():
    METHODS[f"__{_name}__"] = _family(_name, _ufunc)[f"__{_name}__"]
METHODS |= {f"__{name}__": _unary(ufunc) for name, ufunc in UNARY.items()}
METHODS |= {name: _reduction(name) for name in REDUCTIONS}

for _name, _method in METHODS.items():
    _method.__name__, _method.__qualname__ = _name, f"Array.{_name}"
    setattr(Array, _name, _method)

"""One compiled version of an operator, and the products that belong to it."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kybos import _native
from kybos._diagnostics import quoting_source

_plans: dict[str, Plan] = {}
"""A framework's graph holds only the name, and may outlive the kernel."""


class Parameter(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    rank: int | None
    """None for a number."""


def is_float(dtype: np.dtype[Any]) -> bool:
    # To NumPy, bf16 is of no kind.
    return dtype.kind in "fV"


class Plan:
    def __init__(self, native: _native.Operator, is_elementwise: bool) -> None:
        self.native, self.name = native, native.name
        self.is_elementwise = is_elementwise
        self.parameters = [Parameter(*x) for x in native.parameters]
        self.results: list[tuple[np.dtype[Any], tuple[int, ...]]] = native.results
        self.product = functools.cache(self._make_product)

    def _make_product(
        self, inputs: tuple[int, ...], results: tuple[int, ...]
    ) -> _native.Operator:
        with quoting_source():
            product = self.native.product(inputs, results)
        if product.has_scores:
            warnings.warn(
                f"a discrete draw in `{self.name.rpartition('.')[0]}` depends on an "
                "input that needs a gradient. That gradient is right if the loss uses "
                "the results only through their sums or means, and is biased "
                "otherwise; compute each item's loss in the kernel, or "
                "detach the input",
                RuntimeWarning,
                stacklevel=1,
            )
        return product

    def gradient_shape(self, place: int, shape: Sequence[int], count: int) -> Any:
        """Of what a product gives for an operand, which may still need a sum."""
        is_array = self.parameters[place].rank is not None
        return (count,) if self.is_elementwise and is_array else tuple(shape)


def plan_for(
    compiled: _native.CompiledKernel, is_elementwise: bool, engine: str
) -> Plan:
    native = _native.Operator(compiled, is_elementwise, engine)
    return _plans.setdefault(native.name, Plan(native, is_elementwise))


def plan_named(name: str) -> Plan:
    if name not in _plans:
        raise ValueError(
            f"this process has no Kybos operator {name}; call the same op here first"
        )
    return _plans[name]

"""Wraps a function's body in a kernel."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


@dataclasses.dataclass(frozen=True)
class Translation:
    """A module that holds one kernel."""

    text: str
    name: str
    """The kernel's symbol, which may differ from the function's name."""
    signature: inspect.Signature
    """What a launch passes, in the kernel's order: no `Index` and no `Rng`."""
    returns_tuple: bool
    is_stale: Callable[[], bool]
    """Whether a captured constant or helper has changed. Cheap enough per call."""


def translate_kernel(
    function: Callable[..., Any], precision: str = "exact"
) -> Translation:
    """Translates a function whose parameters are all annotated."""
    raise NotImplementedError


def translate_elementwise(
    function: Callable[..., Any],
    operands: Sequence[np.dtype[Any] | type],
    rank: int,
    precision: str = "exact",
) -> Translation:
    """Translates a scalar function to a kernel over broadcast arrays.

    There is one operand for each of the function's parameters. A dtype stands
    for an array of `rank` axes, and all arrays must already be broadcast to one
    shape. `bool`, `int` or `float` stands for a Python number, which is passed
    as a scalar. Item i returns element i of the result, in row-major order.
    Each axis after the first costs a division, so merge axes where possible.
    """
    raise NotImplementedError

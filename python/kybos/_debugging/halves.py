"""A kernel computes with an f16 or a bf16 as an f32, which `bitcast` can tell apart."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.types import type_of_dtype


class Widened(np.float32):
    half: Any
    """The type that it has come from."""


def _is_half(kind: Any) -> bool:
    try:
        return isinstance(kind, type | np.dtype) and type_of_dtype(kind).is_half
    except Refusal:
        return False


def half_of(value: Any) -> Any:
    """The 16-bit float type of a number, or None."""
    if isinstance(value, Widened):
        return value.half
    is_short = isinstance(value, np.generic) and value.itemsize == 2
    return type(value) if is_short and _is_half(value.dtype) else None


def tagged(result: Any, operands: Iterable[Any]) -> Any:
    """A call that names such a type, as a cast does, gives a number of it."""
    half = next(filter(_is_half, operands), None)
    if half is None or not isinstance(result, np.float32):
        return result
    widened = Widened(result)
    widened.half = half
    return widened

"""Matrix products."""

from __future__ import annotations

from typing import Any, Literal

from kybos import _native
from kybos._native import Device, Queue


def matmul(
    a: Any,
    b: Any,
    precision: Literal["exact", "fast"] = "exact",
    *,
    out: Any = None,
    device: str | Device | Queue | None = None,
) -> Any:
    """The product of two arrays of f32 or of f64, shaped as by `numpy.matmul`.

    Args:
        a: The left factor.
        b: The right factor, of the same type.
        precision: With "exact", an element starts from 0 and gains its terms one by
            one, with each multiplication and addition rounded, so every device gives
            the same bits. "fast" allows fused multiply-add and any order.
        out: An array to fill and return. Left out, the result is a new `Array`.
        device: A selector, a `Device` or a `Queue`. Left out, it is that of the arrays,
            or else the current one.

    Example:
        >>> kb.matmul(np.ones((2, 3)), np.ones(3)).tolist()
        [3.0, 3.0]
    """
    if precision not in ("exact", "fast"):
        raise ValueError(f"precision must be 'exact' or 'fast', not {precision!r}")
    product = _native.matmul(
        _native.as_operand(a),
        _native.as_operand(b),
        fast=precision == "fast",
        out=out,
        device=device,
    )
    return product if out is None else out

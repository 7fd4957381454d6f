"""Correlated normals, with the same bits on every machine."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kybos import _native
from kybos._choice import Size
from kybos._native import Array, Device, GeneratorBase, Queue
from kybos._operands import read


def _refusal(cause: str) -> ValueError:
    return ValueError(f"multivariate_normal: {cause}")


def _cholesky(cov: NDArray[np.float64], tol: float) -> NDArray[np.float64]:
    try:
        return np.asarray(_native.cholesky(cov, float(tol)))
    except ValueError as error:
        raise _refusal(str(error)) from None


def _read(value: ArrayLike, name: str) -> NDArray[np.float64]:
    array = read(value)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"multivariate_normal: `{name}` must hold real numbers")
    if not np.isfinite(array).all():
        raise _refusal(f"`{name}` must be finite")
    return array.astype(np.float64)


def choose_dtype(
    method: str, dtype: DTypeLike | None, *parameters: Any
) -> np.dtype[Any]:
    if dtype is None:
        typed = (read(x).dtype for x in parameters if hasattr(x, "dtype"))
        dtype = np.float64 if np.dtype(np.float64) in typed else np.float32
    chosen = np.dtype(dtype)
    if chosen not in (np.float32, np.float64):
        raise TypeError(f"{method}: `dtype` is {chosen}, not f32 or f64")
    return chosen


def _mixing_and_shift(
    mean: ArrayLike, cov: ArrayLike, tol: float, dtype: np.dtype[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    center, matrix = _read(mean, "mean"), _read(cov, "cov")
    if center.ndim != 1 or matrix.shape != center.shape * 2:
        raise _refusal(
            "`mean` and `cov` must have shapes (n,) and (n, n), "
            f"not {center.shape} and {matrix.shape}"
        )
    if not 0 <= tol < 1:
        raise _refusal(f"`tol` must lie in [0, 1), not {tol}")
    with np.errstate(all="ignore"):
        mixing, shift = _cholesky(matrix, tol).T.astype(dtype), center.astype(dtype)
    for name, values in ("mean", shift), ("cov", mixing):
        if not np.isfinite(values).all():
            raise _refusal(f"`{name}` is too large for {dtype}")
    return mixing, shift


def multivariate_normal(
    generator: GeneratorBase,
    mean: ArrayLike,
    cov: ArrayLike,
    size: Size | None,
    tol: float,
    dtype: DTypeLike | None,
    device: Device | Queue | None,
) -> Array:
    dtype = choose_dtype("multivariate_normal", dtype, mean, cov)
    mixing, shift = _native.call_in_default_float_modes(
        lambda: _mixing_and_shift(mean, cov, tol, dtype)
    )

    if device is None:
        device = next((x.device for x in (mean, cov) if isinstance(x, Array)), None)
    extents = () if size is None else map(operator.index, np.atleast_1d(size))
    shape = (*extents, len(shift))
    values = _native.empty(shape, dtype, device=device)
    normals = _native.draw(generator, "normal", (), shape, dtype, None, device)

    def multiply(a: Any, b: Any, accumulate: bool) -> None:
        rows = values.reshape(len(a), len(shift))
        a, b = _native.as_operand(a), _native.as_operand(b)
        _native.matmul(a, b, out=rows, accumulate=accumulate, device=device)

    count = math.prod(shape[:-1])
    multiply(normals.reshape(count, len(shift)), mixing, False)
    # The mean comes last, so that a large one costs only one rounding.
    multiply(np.broadcast_to(np.ones((), dtype), (count, 1)), shift[None], True)
    return values

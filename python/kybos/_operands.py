"""Reads what a user hands over, where its memory cannot be used as it is."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def read(value: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """`np.asarray`, in aligned memory of this machine's byte order.

    It refuses masked and missing elements, for which NumPy would give other values.
    """
    refuse_missing(value)
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = np.from_dlpack(value)
    if _has_nullable_columns(value):
        value = np.stack([np.asarray(column) for _, column in value.items()], axis=1)
    array = np.asarray(value, dtype)
    is_packed = any(
        stride % array.itemsize
        for stride, extent in zip(array.strides, array.shape, strict=True)
        if extent > 1 and array.itemsize
    )
    if array.dtype.isnative and array.flags.aligned and not is_packed:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def _has_nullable_columns(value: Any) -> bool:
    """NumPy reads such a column as numbers, but their table as objects."""
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(value, pandas.DataFrame)):
        return False
    return not all(isinstance(dtype, np.dtype) for dtype in value.dtypes)


def refuse_missing(value: Any) -> None:
    # Whoever has such an array has imported its library.
    masked, pandas = sys.modules.get("numpy.ma"), sys.modules.get("pandas")
    if masked and _has_masked_element(value, masked):
        raise TypeError("its mask would be ignored; pass its .filled(...)")
    if pandas and _has_na(value, pandas):
        raise ValueError("it has missing values; pass its .fillna(...) or .dropna()")


def _has_masked_element(value: Any, masked: Any) -> bool:
    if isinstance(value, masked.MaskedArray):
        return any(masked.getmaskarray(value).tobytes())
    if not isinstance(value, list | tuple):
        return False
    # Asking each type once keeps a long list of numbers quick.
    holders = (list, tuple, masked.MaskedArray)
    return any(issubclass(kind, holders) for kind in set(map(type, value))) and any(
        _has_masked_element(part, masked) for part in value
    )


def _has_na(value: Any, pandas: Any) -> bool:
    """A NaN in a column of NumPy's floats is a number, as it is in an array."""
    if isinstance(value, pandas.DataFrame):
        return any(_has_na(column, pandas) for _, column in value.items())
    dtype = getattr(value, "dtype", None)
    is_nullable = isinstance(dtype, pandas.api.extensions.ExtensionDtype)
    return is_nullable and bool(pandas.isna(value).any())

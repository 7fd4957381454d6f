"""How an Array is printed and pickled."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import kybos
from kybos._native import Array, Device


def show(array: Array) -> str:
    """Like NumPy's. Of a long array, only the ends are fetched from the device."""
    options = np.get_printoptions()
    is_cut = array.size > options["threshold"]
    elements = _ends(array, options["edgeitems"]) if is_cut else np.asarray(array)
    text = np.array2string(
        elements, separator=", ", prefix="Array(", threshold=0 if is_cut else None
    )
    shape = f"shape={array.shape}, " if is_cut or array.size == 0 else ""
    device = array.device.filter_string
    return f"Array({text}, {shape}dtype={array.dtype}, device={device!r})"


def _ends(array: Array, edge: int, axis: int = 0) -> NDArray[Any]:
    """Keeps one element more than is shown, so that NumPy still prints dots."""
    if axis == array.ndim:
        return np.asarray(array)
    extent = array.shape[axis]
    if extent <= 2 * edge:
        return _ends(array, edge, axis + 1)
    before = (slice(None),) * axis
    parts = (slice(edge), slice(extent - edge - 1, None))
    return np.concatenate(
        [_ends(array[*before, part], edge, axis + 1) for part in parts], axis
    )


def reduce(array: Array) -> tuple[Any, ...]:
    return restore_array, (np.array(array), array.device)


def restore_array(elements: NDArray[Any], device: Device) -> Array:
    # The first may share NumPy's memory, and launches on it would then all wait.
    return kybos.asarray(elements, device=device).copy()

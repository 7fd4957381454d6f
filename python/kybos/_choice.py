"""A generator's `permutation`, `shuffle` and `choice`, for each kind of argument.

The runtime draws the indices, and moves the elements of an `Array`. NumPy moves
all others, since they may be strings or objects.
"""

from __future__ import annotations

import operator
from collections.abc import MutableSequence, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from kybos import _native
from kybos._native import Array, Device, GeneratorBase, Queue

Size: TypeAlias = int | Sequence[int]
_Placement: TypeAlias = Device | Queue | None


def _axis_of(array: Any, axis: SupportsIndex) -> int:
    return normalize_axis_index(operator.index(axis), array.ndim)


def _population(value: Any, name: str) -> int | Array | NDArray[Any]:
    """An integer stands for its range."""
    if type(value) is int:
        return value
    array = value if isinstance(value, Array) else np.asanyarray(value)
    if array.ndim != 0:
        return array
    if array.dtype.kind not in "iu":
        raise TypeError(
            f"{name} must be an integer, a sequence or an array, "
            f"not {type(value).__name__}"
        )
    return int(array)


def _order(generator: GeneratorBase, length: int) -> NDArray[np.int64]:
    return np.asarray(_native.permute_range(generator, length, _native.host_queue()))


def permutation(
    generator: GeneratorBase, x: Any, axis: SupportsIndex, device: _Placement
) -> Any:
    x = _population(x, "permutation: `x`")
    if isinstance(x, int):
        return _native.permute_range(generator, x, device)
    axis = _axis_of(x, axis)
    length = x.shape[axis]
    if isinstance(x, Array):
        return _native.choose_elements(generator, x, length, axis, False, None, device)
    return x.take(_order(generator, length), axis)


def shuffle(generator: GeneratorBase, x: Any, axis: SupportsIndex) -> None:
    if isinstance(x, np.ndarray):
        axis = _axis_of(x, axis)
        if not x.flags.writeable:
            raise ValueError("shuffle: `x` is read-only")
        x[...] = x.take(_order(generator, x.shape[axis]), axis)
    elif hasattr(x, "__dlpack__"):
        array = _native.as_operand(x)
        _native.shuffle(generator, array, _axis_of(array, axis))
    elif isinstance(x, MutableSequence):
        if operator.index(axis) != 0:
            raise ValueError("shuffle: `axis` must be 0 unless `x` is an array")
        elements = list(x)
        for place, source in enumerate(_order(generator, len(x)).tolist()):
            x[place] = elements[source]
    else:
        raise TypeError(
            f"shuffle: `x` must be an array or a list, not {type(x).__name__}"
        )


def choice(
    generator: GeneratorBase,
    a: Any,
    size: Size | None,
    replace: bool,
    p: ArrayLike | None,
    axis: SupportsIndex,
    device: _Placement,
) -> Any:
    def on_host(length: int) -> Any:
        shape = () if size is None else size
        queue = _native.host_queue()
        indices = _native.choose_indices(generator, length, shape, replace, p, queue)
        return indices.item() if size is None else np.asarray(indices)

    a = _population(a, "choice: `a`")
    if isinstance(a, int):
        if size is None:
            return on_host(a)
        return _native.choose_indices(generator, a, size, replace, p, device)
    axis = _axis_of(a, axis)
    if not isinstance(a, Array):
        return a.take(on_host(a.shape[axis]), axis)
    if size is None and a.ndim == 1:
        return a[on_host(len(a)), ...].item()
    shape = () if size is None else size
    return _native.choose_elements(generator, a, shape, axis, replace, p, device)

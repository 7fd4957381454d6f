"""The fills whose values are rows, or are chosen from rows.

The host checks the parameters. Each value is then an item of a launch, which draws
what the method of `kb.Rng` would.
"""

from __future__ import annotations

import enum
import math
import operator
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kybos import _choice, _multivariate, _native, _row_kernels
from kybos._choice import Size
from kybos._kernel import Kernel
from kybos._native import Array, Device, GeneratorBase, Queue
from kybos._operands import read, refuse_missing

_Placement: TypeAlias = Device | Queue | None
_Shape: TypeAlias = tuple[int, ...]

_KEY = int.from_bytes(b"row fill", "big")
# An item is an i64, and a position may be higher.
_POSITIONS_PER_LAUNCH = 2**62
_SHORT_ROW = 16


class _Fill(enum.IntEnum):
    """The numbers key the fills' streams, so they can never change."""

    dirichlet = 0
    multinomial = 1
    multivariate_hypergeometric = 2
    categorical = 3
    permuted = 4

    def require(self, holds: Any, complaint: str) -> None:
        if not np.all(holds):
            raise ValueError(f"{self.name}: {complaint}")

    def numbers(self, name: str, value: ArrayLike) -> NDArray[Any]:
        array = read(value)
        if array.dtype.kind not in "fiu":
            raise TypeError(f"{self.name}: `{name}` must hold real numbers")
        return array

    def rows(self, name: str, value: ArrayLike) -> NDArray[Any]:
        """Of floats, which are f64 unless they were narrower floats."""
        array = self.numbers(name, value)
        self.require(
            array.ndim and array.shape[-1], f"`{name}` needs a last axis, of 1 or more"
        )
        is_narrow = array.dtype.kind == "f" and array.dtype.itemsize <= 4
        return array.astype(np.float32 if is_narrow else np.float64, copy=False)

    def counts(self, name: str, value: ArrayLike) -> NDArray[np.int64]:
        array = self.numbers(name, value)
        if array.dtype.kind == "f" and np.any(array != np.trunc(array)):
            raise TypeError(f"{self.name}: `{name}` must hold whole numbers")
        self.require(
            (array >= 0) & (array < 2**63), f"`{name}` must be from 0 to 2^63 - 1"
        )
        return array.astype(np.int64)

    def shape(self, size: Size | None, *batches: _Shape) -> _Shape:
        """Of the values, without their own axis."""
        given = (
            () if size is None else (tuple(map(operator.index, np.atleast_1d(size))),)
        )
        self.require(min(sum(given, ()), default=0) >= 0, "`size` must not be negative")
        shapes = " and ".join(map(str, (*batches, *given)))
        try:
            shape = np.broadcast_shapes(*batches, *given)
        except ValueError:
            raise ValueError(
                f"{self.name}: the shapes {shapes} do not broadcast"
            ) from None
        self.require(
            given in [(), (shape,)], f"the shapes {shapes} do not broadcast to `size`"
        )
        return shape

    def launch(
        self,
        kernel: Kernel,
        generator: GeneratorBase,
        count: int,
        *arguments: Any,
        device: _Placement,
    ) -> None:
        # Whatever the device would refuse, it refuses before the generator advances.
        kernel.launch(0, 0, *arguments, generator=generator.get_state(), device=device)
        state, done = _native.reserve_positions(generator, count), 0
        position, keyed = state.position, GeneratorBase(0, 0)
        for key in _KEY, int(self):
            keyed.set_state(state)
            state = _native.fold_in_state(keyed, key)
        while done < count:
            launches, start = divmod(position + done, _POSITIONS_PER_LAUNCH)
            items = range(start, min(start + count - done, _POSITIONS_PER_LAUNCH))
            keyed.set_state(state)
            keyed.advance(launches)
            kernel.launch(
                items, start - done, *arguments, generator=keyed, device=device
            )
            done += len(items)


def _repeating(
    parameter: NDArray[Any], shape: _Shape, own_axes: int = 1
) -> NDArray[Any]:
    """Its rows, of which value `i` takes number `i` modulo their count."""
    split = parameter.ndim - own_axes
    batch, row = parameter.shape[:split], parameter.shape[split:]
    while batch and batch[0] == 1:
        batch = batch[1:]
    covered = shape[len(shape) - len(batch) :]
    whole = np.broadcast_to(parameter.reshape(batch + row), covered + row)
    return whole.reshape(math.prod(covered), *row)


def _device_for(placement: _Placement, *parameters: Any) -> _Placement:
    return placement or next(
        (x.device for x in parameters if isinstance(x, Array)), None
    )


def dirichlet(
    generator: GeneratorBase,
    alpha: ArrayLike,
    size: Size | None,
    dtype: DTypeLike | None,
    device: _Placement,
) -> Array:
    fill, device = _Fill.dirichlet, _device_for(device, alpha)
    real = _multivariate.choose_dtype(fill.name, dtype, alpha)
    with np.errstate(over="ignore"):
        shapes = fill.rows("alpha", alpha).astype(real)
    least = np.finfo(real).smallest_normal
    fill.require(
        (shapes >= -least) & (shapes < np.inf),
        "`alpha` must be finite and not negative",
    )
    fill.require(shapes.max(axis=-1) > least, "an element of `alpha` must be positive")
    shape, length = fill.shape(size, shapes.shape[:-1]), shapes.shape[-1]
    out = _native.empty((math.prod(shape), length), real, device=device)
    rows = _repeating(shapes, shape)
    kernel = _row_kernels.dirichlet(
        real, len(rows) == 1, length if length <= _SHORT_ROW else None
    )
    fill.launch(kernel, generator, len(out), rows, out, device=device)
    return out.reshape(*shape, length)


def multinomial(
    generator: GeneratorBase,
    n: ArrayLike,
    pvals: ArrayLike,
    size: Size | None,
    device: _Placement,
) -> Array:
    fill, device = _Fill.multinomial, _device_for(device, n, pvals)
    trials, chances = fill.counts("n", n), fill.rows("pvals", pvals)
    fill.require((chances >= 0) & (chances <= 1), "`pvals` must be from 0 to 1")
    excess = chances[..., :-1].sum(axis=-1, dtype=np.float64) - 1
    tolerance = math.sqrt(np.finfo(chances.dtype).eps)
    fill.require(excess <= tolerance, "the sum of `pvals[:-1]` must not be above 1")
    shape, length = (
        fill.shape(size, trials.shape, chances.shape[:-1]),
        chances.shape[-1],
    )
    out = _native.empty((math.prod(shape), length), np.int64, device=device)
    kernel = _row_kernels.multinomial(chances.dtype)
    parameters = _repeating(trials, shape, 0), _repeating(chances, shape)
    fill.launch(kernel, generator, len(out), *parameters, out, device=device)
    return out.reshape(*shape, length)


def multivariate_hypergeometric(
    generator: GeneratorBase,
    colors: ArrayLike,
    nsample: ArrayLike,
    size: Size | None,
    device: _Placement,
) -> Array:
    fill, device = _Fill.multivariate_hypergeometric, _device_for(device, colors)
    urn, taken = fill.counts("colors", colors), fill.counts("nsample", nsample)
    fill.require(urn.ndim == 1, "`colors` must have one axis")
    fill.require(taken.ndim == 0, "`nsample` must be one number")
    total = urn.sum(dtype=np.float64)
    fill.require(total < 1e9, "the sum of `colors` must be below 10^9")
    fill.require(
        taken <= total,
        f"`nsample` ({taken}) must not be above the sum of `colors` ({total:.0f})",
    )
    shape = fill.shape(size)
    out = _native.empty((math.prod(shape), len(urn)), np.int64, device=device)
    kernel = _row_kernels.multivariate_hypergeometric
    fill.launch(kernel, generator, len(out), urn, int(taken), out, device=device)
    return out.reshape(*shape, len(urn))


def categorical(
    generator: GeneratorBase, logits: ArrayLike, size: Size | None, device: _Placement
) -> Any:
    fill, device = _Fill.categorical, _device_for(device, logits)
    batch = fill.rows("logits", logits)
    fill.require(
        np.isfinite(batch.max(axis=-1)), "the largest of `logits` must be finite"
    )
    shape, is_single = (
        fill.shape(size, batch.shape[:-1]),
        size is None and batch.ndim == 1,
    )
    device = _native.host_queue() if is_single else device
    rows = _repeating(batch, shape)
    out = _native.empty(math.prod(shape), np.int64, device=device)
    kernel, parameter = (
        _row_kernels.categorical(rows.dtype),
        _native.as_operand(rows),
    )
    if len(rows) < len(out):
        # Values that share a row search its tickets, which are counted once.
        kernel = _row_kernels.ticket_holders
        parameter = _native.empty(rows.shape, np.int64, device=device)
        count_tickets = _row_kernels.logit_tickets(rows.dtype)
        count_tickets.launch(len(rows), rows, parameter, device=device)
    fill.launch(kernel, generator, len(out), parameter, out, device=device)
    return out.item() if is_single else out.reshape(shape)


def _shuffled_lanes(generator: GeneratorBase, lanes: NDArray[Any]) -> NDArray[Any]:
    """Of a matrix. A kernel moves what fits an integer, and else the indices."""
    moves_elements = lanes.itemsize in (1, 2, 4, 8) and not lanes.dtype.hasobject
    if moves_elements:
        moved = lanes.copy().view(f"i{lanes.itemsize}")
    else:
        moved = np.tile(np.arange(lanes.shape[1]), (len(lanes), 1))
    kernel, queue = _row_kernels.permuted(moved.dtype), _native.host_queue()
    _Fill.permuted.launch(kernel, generator, len(moved), moved, device=queue)
    return (
        moved.view(lanes.dtype)
        if moves_elements
        else np.take_along_axis(lanes, moved, 1)
    )


def permuted(
    generator: GeneratorBase, x: Any, axis: SupportsIndex | None, out: Any
) -> Any:
    fill, array = _Fill.permuted, np.asarray(x)
    refuse_missing(x)
    if out is not None:
        if not isinstance(out, Array | np.ndarray):
            raise TypeError(
                f"permuted: `out` must be an array, not {type(out).__name__}"
            )
        if not np.can_cast(array.dtype, out.dtype):
            raise TypeError(f"permuted: `out` holds {out.dtype}, but `x` {array.dtype}")
        fill.require(out.shape == array.shape, "`out` must have the shape of `x`")
        fill.require(
            isinstance(out, Array) or out.flags.writeable, "`out` is read-only"
        )
    if axis is None:
        result = _choice.permutation(generator, array.ravel(), 0, None).reshape(
            array.shape
        )
    else:
        position = normalize_axis_index(operator.index(axis), array.ndim)
        lanes = np.moveaxis(array, position, -1)
        fill.require(
            lanes.shape[-1] < 2**31, "`axis` must have fewer than 2^31 elements"
        )
        matrix = lanes.reshape(math.prod(lanes.shape[:-1]), lanes.shape[-1])
        shuffled = _shuffled_lanes(generator, matrix).reshape(lanes.shape)
        result = np.moveaxis(shuffled, -1, position)
    if out is not None:
        out[...] = result.astype(out.dtype, copy=False)
        return out
    return (
        _native.asarray(result, device=x.device).copy()
        if isinstance(x, Array)
        else result
    )

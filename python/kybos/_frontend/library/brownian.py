"""`rng.brownian`: a Brownian path whose first draws decide its broad shape."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library.elementwise import as_array
from kybos._frontend.library.registry import method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Stream
from kybos._frontend.values import Value, describe
from kybos._jumps import stop_gradient
from kybos._types import func


@func
def _require_order(holds: bool) -> None:
    if not holds:
        raise ValueError("times must be finite, from 0 up and in order")


@func
def _bridge(rng: Any, times: Any) -> Any:
    """Draws the end, and then the middle of each gap, from the widest down.

    Place 0 is the origin, and place `j + 1` has the time `times[j]`.
    """
    count = len(times)
    if count == 0:
        raise ValueError("a Brownian path needs at least one time")
    last = times[count - 1] * 1.0
    path = np.full(count, last)
    _require_order(0 <= last < math.inf)
    path[count - 1] = math.sqrt(last) * rng.normal(dtype=path.dtype)
    level = 1
    while 1 << (level - 1) < count:
        for j in range(1, 1 << level, 2):
            left = ((j - 1) * count) >> level
            middle = (j * count) >> level
            right = ((j + 1) * count) >> level
            if left < middle < right:
                start, before = 0.0, 0.0
                if left > 0:
                    start, before = path.dtype.type(times[left - 1]), path[left - 1]
                rise = path.dtype.type(times[middle - 1]) - start
                span = path.dtype.type(times[right - 1]) - start
                _require_order(0 <= rise <= span)
                share = rise / span if stop_gradient(span) > 0 else 0.0
                mean = before + share * (path[right - 1] - before)
                spread = math.sqrt(share * (span - rise))
                path[middle - 1] = mean + spread * rng.normal(dtype=path.dtype)
        level += 1
    return path


@method(Stream, "brownian")
def _brownian(code: Recorder, rng: Stream, times: Value) -> Value:
    array = as_array(code, times) if isinstance(times, Array | tuple) else None
    if array is None or len(array.shape) != 1:
        raise Refusal(
            f"`brownian` takes its times along one axis, not {describe(times)}; "
            "for one time `t`, write `math.sqrt(t) * rng.normal()`"
        )
    return code.call(_bridge, rng, array)

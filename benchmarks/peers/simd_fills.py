"""Fills under the engine sfc64, beside randompack's vectorised generators."""

import functools
import math
import statistics
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import randompack
from timing import Row, compare

import kybos as kb

COUNT = 2**22
ENGINES = ("x256++simd", "x256**simd", "sfc64simd")
EACH_MUST, MEAN_MUST = 0.9, 1.25


class Fill(NamedTuple):
    method: str
    parameters: tuple[float, ...]
    their_method: str
    their_parameters: dict[str, float]
    mean: float
    dtypes: tuple[str, ...] = ("float32", "float64")


FILLS = [
    Fill("random", (), "unif", {}, 0.5),
    Fill("normal", (), "normal", {}, 0),
    Fill("exponential", (), "exp", {}, 1),
    Fill("gamma", (2.5,), "gamma", {"shape": 2.5}, 2.5),
    Fill("integers", (1000,), "int", {"a": 0, "b": 999}, 499.5, ("int32", "int64")),
]


def compare_fill(fill: Fill, dtype: str) -> Row:
    out = np.empty(COUNT, dtype)

    def has_the_mean(_: Any) -> bool:
        values = out.astype(np.float64)
        # The next contender must not pass on this one's samples.
        out.fill(-7)
        error = abs(values.mean() - fill.mean)
        return bool(error < 5 * values.std() / math.sqrt(COUNT))

    rivals = {
        f"randompack, {engine}": functools.partial(
            getattr(randompack.Rng(engine), fill.their_method),
            **fill.their_parameters,
            out=out,
        )
        for engine in ENGINES
    }
    method = getattr(kb.Generator(1, engine="sfc64"), fill.method)
    ours = functools.partial(method, *fill.parameters, out=out)
    parameters = ", ".join(f"{x:g}" for x in fill.parameters)
    title = f"2^22 of {fill.method}({parameters}), {dtype}, sfc64"
    return compare(title, EACH_MUST, ours, rivals, has_the_mean)


def rows() -> Iterator[Row]:
    fills = [compare_fill(fill, dtype) for fill in FILLS for dtype in fill.dtypes]
    yield from fills

    def mean_by_round(times: list[list[float]]) -> list[float]:
        return list(map(statistics.geometric_mean, zip(*times, strict=True)))

    mean = Row(
        "Geometric mean of those fills",
        "randompack",
        MEAN_MUST,
        mean_by_round([row.ours for row in fills]),
        mean_by_round([row.theirs for row in fills]),
    )
    print(mean, flush=True)
    yield mean

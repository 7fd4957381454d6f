"""Fills, a permutation and the sampler's start, beside NumPy and PyTorch."""

import functools
import math
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from timing import Row, compare

import kybos as kb

COUNT = 2**22
BIT_GENERATORS = ("PCG64", "PCG64DXSM", "SFC64", "Philox", "MT19937")


class Fill(NamedTuple):
    method: str
    parameters: tuple[float, ...]
    dtype: str
    mean: float
    must: float | None = None

    @property
    def title(self) -> str:
        parameters = ", ".join(f"{x:g}" for x in self.parameters)
        return f"2^22 of {self.method}({parameters}), {self.dtype}"

    def has_the_mean(self, samples: Any) -> bool:
        values = np.asarray(samples, np.float64)
        return bool(
            abs(values.mean() - self.mean) < 5 * values.std() / math.sqrt(COUNT)
        )


FILLS = [
    Fill("normal", (), "float32", 0, 2.5),
    Fill("normal", (), "float64", 0),
    Fill("random", (), "float32", 0.5, 3),
    Fill("random", (), "float64", 0.5),
    Fill("gamma", (2.5,), "float32", 2.5, 1.5),
    Fill("gamma", (2.5,), "float64", 2.5, 1.5),
    Fill("gamma", (0.5,), "float64", 0.5, 1.5),
    Fill("poisson", (4,), "int64", 4, 1.5),
    Fill("poisson", (100,), "int64", 100, 1.5),
    Fill("integers", (1000,), "int32", 499.5, 1.5),
    Fill("integers", (1000,), "int64", 499.5, 1.5),
    Fill("integers", (10**12,), "int64", 5e11, 1.5),
]


def compare_fill(fill: Fill) -> Row:
    out = np.empty(COUNT, fill.dtype)
    # NumPy's integers and counts have no `out`, so it allocates theirs.
    options: dict[str, Any] = {"out": out} if out.dtype.kind == "f" else {"size": COUNT}
    if fill.method != "poisson":
        options["dtype"] = fill.dtype
    prefix = "standard_" if fill.method in ("normal", "gamma") else ""
    rivals = {}
    for name in BIT_GENERATORS:
        generator = np.random.Generator(getattr(np.random, name)(1))
        method = getattr(generator, prefix + fill.method)
        rivals[f"NumPy, {name}"] = functools.partial(
            method, *fill.parameters, **options
        )
    if fill.method == "normal":
        rivals["PyTorch"] = functools.partial(torch.from_numpy(out).normal_)
    method = getattr(kb.Generator(1), fill.method)
    ours = functools.partial(method, *fill.parameters, out=out)
    return compare(fill.title, fill.must, ours, rivals, fill.has_the_mean)


def compare_permutations(n: int = 10**7) -> Row:
    generator = kb.Generator(1)
    return compare(
        "Permutation of 10^7",
        5,
        lambda: np.asarray(generator.permutation(n)),
        {"PyTorch": lambda: torch.randperm(n)},
        lambda order: bool((np.bincount(order, minlength=n) == 1).all()),
    )


def peak_kilobytes(size: int) -> int:
    """Of a process that takes a sampler's first index."""
    script = (
        f"import kybos; next(iter(kybos.DistributedSampler({size}, 8, 0)));"
        "print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", script]))


def compare_samplers() -> Row:
    def first_indices(size: int) -> list[Any]:
        samplers = (kb.DistributedSampler(size, 8, 0, seed=i) for i in range(1000))
        return [next(iter(sampler)) for sampler in samplers]

    return compare(
        f"1,000 samplers' first index, 10^12 rows, peak {peak_kilobytes(10**12)} kB",
        None,
        lambda: first_indices(10**12),
        {f"10^3 rows, peak {peak_kilobytes(1000)} kB": lambda: first_indices(1000)},
        lambda indices: len(set(indices)) > 500,
    )


def rows() -> Iterator[Row]:
    yield from map(compare_fill, FILLS)
    yield compare_permutations()
    yield compare_samplers()

"""The code that the first release compiled for each target still runs there.

`test/aarch64/stored-artifact.test` runs the same artifact's code for AArch64.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kybos as kb
from model import estimates
from model.streams import ItemRng, Stream, f32, f64, fill

ROOT = Path(__file__).parents[2]
ARTIFACT = ROOT / "test/compatibility/1/every-target.kyb"
GENERATOR = Stream(5, 3)
ITEMS = np.arange(70)
GRID = np.arange(15, dtype=f32).reshape(3, 5)


def draws(item):
    rng = ItemRng.of_launch(GENERATOR, 0, item)
    return (
        rng.draw("bits", np.uint32),
        rng.draw("normal", f32),
        rng.draw("uniform", f64),
        rng.draw("bernoulli", np.bool_, f32(0.25)),
        rng.draw("poisson", np.int64, f64(11.5)),
    )


def exact_lines():
    """What `every-target.txt` prints under each name, but for the sines."""
    scalars = [
        ITEMS % 2 == 0,
        *(ITEMS + first for first in (-100, -2_000_000_000, 2**40)),
        f32(0.1) * ITEMS.astype(f32),
        -0.3 * ITEMS,
    ]
    columns = [column.tolist() for column in scalars]
    # The launch that draws has advanced the generator by 1.
    standard = fill(GENERATOR, 1, 30, "normal", f32).reshape(2, 3, 5)
    return {
        "draws": list(map(np.array, zip(*map(draws, range(3, 73)), strict=True))),
        "scalars": scalars,
        "sums": list(map(estimates.total, columns)),
        "means": list(map(estimates.mean, columns)),
        "stderrs": list(map(estimates.standard_error, columns)),
        "writes": [GRID, [3] * 5, np.arange(15).reshape(3, 5).sum(1) << 30],
        "rows": [(GRID * f32([2, 3, 5, 7, 11])).T[2:]],
        "fill": [GRID + 2 * standard],
        "matmul": [GRID @ GRID.T],
    }


def check(device, **environment):
    done = subprocess.run(
        [ROOT / "build/bin/kybos", "run", ARTIFACT, "--device", device],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert "every-target.txt:77:3: 1521 is not below 1500, in item 39" in done.stderr
    lines = (line.split(":") for line in done.stdout.splitlines())
    printed = {name: json.loads(f"[{values}]") for name, values in lines}
    for name, outputs in exact_lines().items():
        for actual, expected in zip(printed[name], map(np.array, outputs), strict=True):
            actual = np.array(actual, expected.dtype)
            np.testing.assert_array_equal(actual, expected, name, strict=True)
    for T, sines in zip((f32, f64), printed["sines"], strict=True):
        expected = np.sin(f64(T(ITEMS * 1e30)))
        np.testing.assert_array_max_ulp(T(sines), T(expected), 2)


@pytest.mark.parametrize("width", ["avx512", "avx2", "sse", "neon", "scalar"])
def test_on_each_width(width):
    targets = kb.Device("native").default_queue.targets
    if not any(target.endswith(width) for target in targets):
        pytest.skip(f"this CPU does not run {width}")
    check("native", KYBOS_SIMD=width)


def test_on_other_devices(other_device):
    check(other_device.filter_string)


def test_on_the_cuda_double():
    check("cuda", KYBOS_CUDA_LIBRARY=str(ROOT / "build/test/cuda/libcuda-double.so"))

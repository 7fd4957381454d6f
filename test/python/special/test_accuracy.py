"""The special functions keep the bounds that docs/special.md states.

With `-s`, the full run prints the worst errors for that page.
"""

import itertools
import math
import os
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import scipy.special

import kybos as kb
from special import oracle
from special.operands import Operands

IS_FULL = os.environ.get("KYBOS_FULL_TESTS") == "1"
PAGE = (Path(__file__).parents[3] / "docs/special.md").read_text()
BOUNDS = {
    name: int(bound)
    for name, bound in re.findall(r"^\| `(\w+)\(.*?\| (\d+) \|", PAGE, re.M)
}

each_function = pytest.mark.parametrize("name", kb.special.__all__)
each_type = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def ours(name, *operands):
    return np.asarray(getattr(kb.special, name)(*operands))


@each_function
@each_type
def test_the_error_is_within_its_bound(name, dtype):
    count = (8_000 if IS_FULL else 200) // (8 if "inc" in name else 1)
    operands = Operands(dtype, count).of(name)
    results = ours(name, *operands)
    errors = oracle.errors(name, operands, results)
    print(f"{name} {np.dtype(dtype)}: {errors.max():.2f} ULP")
    assert results.dtype == dtype
    assert errors.max() <= BOUNDS[name], [x[errors.argmax()] for x in operands]


@pytest.mark.full
def test_ndtri_of_every_single_is_within_its_bound():
    worst = 0.0
    for start in range(1, 0x3F800000, 2**22):
        bits = np.arange(start, min(start + 2**22, 0x3F800000), dtype=np.uint32)
        exact = scipy.special.ndtri(bits.view(np.float32).astype(np.float64))
        spacing = np.ldexp(2.0**-24, np.frexp(exact)[1])
        errors = abs(ours("ndtri", bits.view(np.float32)) - exact) / spacing
        worst = max(worst, np.nan_to_num(errors, nan=math.inf).max())
    print(f"ndtri of every float32: {worst:.2f} ULP")
    assert worst <= BOUNDS["ndtri"]


@pytest.mark.parametrize(
    ("name", "tables", "column"),
    [
        ("gammainc", "igamma_(small|med|int|big)_data", 5),
        ("gammaincc", "igamma_(small|med|int|big)_data", 3),
        ("betainc", "ibeta_(small_|int_|large_)?data", 5),
    ],
)
def test_the_incomplete_functions_match_boosts_tables(name, tables, column):
    with (files("scipy.special") / "tests/data/boost.npz").open("rb") as file:
        data = np.load(file)
        rows = np.concatenate([data[key] for key in data if re.match(tables, key)])
    results = ours(name, *rows.T[: 3 if name == "betainc" else 2])
    assert len(rows) > 1000
    np.testing.assert_array_max_ulp(results, rows[:, column], BOUNDS[name])


@each_function
@each_type
def test_special_arguments_give_scipys_values(name, dtype):
    theirs = np.logaddexp if name == "logaddexp" else getattr(scipy.special, name)
    magnitudes = [0.0, 0.5, 1.0, 2.0, 3.0, 1000.0, math.inf]
    values = [math.nan, *magnitudes, *(-x for x in magnitudes)]
    operands = np.array(list(itertools.product(values, repeat=theirs.nin)), dtype).T
    with np.errstate(all="ignore"):
        expected = theirs(*operands.astype(np.float64)).astype(dtype)
    # SciPy's betaln of a NaN and a pole is infinite.
    expected[np.isnan(operands).any(axis=0)] = math.nan
    results = ours(name, *operands)
    tolerance = max(1e-11, 2 * BOUNDS[name] * np.finfo(dtype).eps)
    agrees = np.isclose(results, expected, tolerance, 0, equal_nan=True)
    if name == "betaln":
        agrees |= np.isclose(results, expected, 0, tolerance)
    assert agrees.all(), np.array([*operands, results, expected]).T[~agrees]


@each_type
def test_whole_factorials_are_exact(dtype):
    count = 14 if dtype is np.float32 else 23
    factorials = [math.factorial(n) for n in range(count)]
    assert ours("gamma", np.arange(1, count + 1, dtype=dtype)).tolist() == factorials


@pytest.mark.parametrize("name", ["erfinv", "i1", "i1e"])
@each_type
def test_an_odd_function_keeps_the_sign_of_zero(name, dtype):
    assert np.signbit(ours(name, np.array([0.0, -0.0], dtype))).tolist() == [
        False,
        True,
    ]


def test_the_error_is_measured_in_the_spacing_at_the_exact_value():
    assert oracle.ulp_error(np.float32(1 + 2**-22), 1) == 2
    assert oracle.ulp_error(np.float32(1), 1 - 2**-25) == 0.5
    assert oracle.ulp_error(np.float64(3 * 2**-1074), 2**-1074) == 2
    assert oracle.ulp_error(np.float64(2**-52), 0, least=1) == 1
    assert oracle.ulp_error(np.float64("nan"), 1) == math.inf

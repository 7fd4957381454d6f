"""The accuracy of `asinh`, `acosh`, `atanh` and `hypot`, by their Python names."""

import math
import os

import mpmath
import numpy as np
import pytest

import kybos as kb

# Of each kind of argument. `pytest -s` shows the figures of docs/math.md.
COUNT = 10_000 if os.environ.get("KYBOS_FULL_TESTS") == "1" else 500


def spread(rng, low, high):
    """As many in each binade from 2^low to 2^high."""
    return np.ldexp(rng.uniform(1, 2, COUNT), rng.integers(low, high, COUNT))


def signed(rng, *parts):
    sizes = np.concatenate(parts)
    return sizes * rng.choice([-1, 1], len(sizes))


def anywhere(rng, info):
    return spread(rng, info.minexp - info.nmant, info.maxexp - 1)


def for_asinh(rng, info):
    parts = anywhere(rng, info), spread(rng, -30, 30), rng.uniform(0, 2, COUNT)
    return [signed(rng, *parts, [0, 2**28, info.max])]


def for_acosh(rng, info):
    excess = anywhere(rng, info), spread(rng, -info.nmant, 30), rng.random(COUNT)
    return [1 + np.concatenate([*excess, [0, info.eps, 2**28 - 1, info.max]])]


def for_atanh(rng, info):
    small, gap = spread(rng, info.minexp - info.nmant, -1), spread(rng, -info.nmant, -1)
    return [signed(rng, small, 1 - gap, rng.random(COUNT), [0, 1 - info.epsneg])]


def for_hypot(rng, info):
    x, y, z = (anywhere(rng, info) for _ in range(3))
    others = anywhere(rng, info), y * spread(rng, -30, 0), z * rng.random(COUNT)
    return [signed(rng, x, y, z, [info.max]), signed(rng, *others, [1])]


CASES = {
    "asinh": (lambda x: math.asinh(x), for_asinh, 2),
    "acosh": (lambda x: math.acosh(x), for_acosh, 3),
    "atanh": (lambda x: math.atanh(x), for_atanh, 2),
    "hypot": (lambda x, y: math.hypot(x, y), for_hypot, 2),
}


def error_in_ulps(found, exact, info):
    binade = mpmath.frexp(exact)[1] - 1 if exact else info.minexp
    spacing = max(binade, info.minexp) - info.nmant
    return float(mpmath.ldexp(abs(found - exact), -spacing))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", CASES)
def test_a_formula_is_within_its_bound(name, dtype):
    function, make_arguments, bound = CASES[name]
    info, reference = np.finfo(dtype), getattr(mpmath, name)
    arguments = np.array(make_arguments(np.random.default_rng(0), info), dtype)
    results = kb.vectorize(function)(*arguments).tolist()
    with mpmath.workprec(100):
        errors = [
            error_in_ulps(found, reference(*row), info)
            for found, row in zip(results, arguments.T.tolist(), strict=True)
        ]
    worst = np.argmax(errors)
    print(f"{name} {info.dtype}: {errors[worst]:.2f} ULP at {arguments[:, worst]}")
    assert errors[worst] <= bound


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", CASES)
def test_a_formula_has_the_same_bits_elsewhere(name, dtype, other_device):
    function, make_arguments, _ = CASES[name]
    arguments = make_arguments(np.random.default_rng(0), np.finfo(dtype))
    here, there = (
        np.asarray(kb.vectorize(function)(*np.array(arguments, dtype), device=device))
        for device in ("native", other_device)
    )
    assert here.tobytes() == there.tobytes()

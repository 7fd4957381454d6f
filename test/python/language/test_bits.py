"""The 16-bit floats, `kb.bitcast`, and cloning a stream."""

from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest

import kybos as kb
from language.oracle import assert_same_bits, run

HALVES = [np.float16, ml_dtypes.bfloat16]
VALUES = np.array(
    [0.1, -0.0, 1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-8, 7e4, 6e-8, -np.inf], np.float32
)


def bits_of(array):
    return np.asarray(array).view(np.uint16)


def rounded(half):
    with np.errstate(over="ignore"):
        return VALUES.astype(half)


@pytest.mark.parametrize("half", HALVES)
def test_a_store_rounds_and_a_load_gives_f32(half):
    table = rounded(half)

    @kb.kernel
    def k(i: kb.Index, x: kb.Array[kb.f32], out: kb.Array[half], extra: half):
        out[i] = x[i]
        own = np.ones(2, half)
        for _ in range(2):
            own = np.zeros(2, half)
            own[1] += x[i]
        return out[i], half(x[i]), own[1] + own[0], table[i], extra, own.copy()

    out = np.zeros(len(VALUES), half)
    *numbers, extra, own = run(k, len(VALUES), VALUES, out, half(0.3))
    np.testing.assert_array_equal(bits_of(out), bits_of(table))
    for number in numbers:
        np.testing.assert_array_equal(number, table.astype(np.float32), strict=True)
    assert_same_bits(extra[0], np.float32(half(0.3)))
    assert own.dtype == half


@pytest.mark.parametrize("half", HALVES)
def test_an_annotation_gives_a_result_its_type(half):
    class Stored(NamedTuple):
        value: half

    @kb.kernel
    def k(i: kb.Index, x: kb.Array[kb.f32]) -> tuple[half, Stored]:
        return x[i], Stored(x[i])

    @kb.vectorize
    def narrowed(x) -> half:
        return x

    plain, record = k.map(len(VALUES), VALUES)
    for result in (plain, record.value, narrowed(VALUES)):
        assert result.dtype == half
        np.testing.assert_array_equal(bits_of(result), bits_of(rounded(half)))


def test_an_f64_is_rounded_once():
    @kb.kernel
    def k(x: float):
        return kb.f16(x)

    # By way of f32 this would be a tie, and go down to 1.
    assert run(k, 1, 1 + 2**-11 + 2**-40)[0] == 1 + 2**-10


def test_bitcast_keeps_the_bits():
    @kb.kernel
    def k(i: kb.Index, x: kb.Array[kb.f32]):
        short = kb.f16(x[i])
        word = kb.bitcast(short, kb.u16)
        return (
            kb.bitcast(x[i], kb.i32),
            kb.bitcast(i - 1, kb.u64),
            kb.bitcast(-2.5, kb.u64),
            word,
            kb.bitcast(word, kb.bf16),
        )

    words, items = bits_of(rounded(np.float16)), np.arange(len(VALUES))
    expected = (
        VALUES.view(np.int32),
        (items - 1).view(np.uint64),
        np.full(len(VALUES), -2.5).view(np.uint64),
        words,
        words.view(ml_dtypes.bfloat16).astype(np.float32),
    )
    for pair in zip(run(k, len(VALUES), VALUES), expected, strict=True):
        assert_same_bits(*pair)


@pytest.mark.parametrize(("half", "step"), [(HALVES[0], 2**-10), (HALVES[1], 2**-7)])
def test_stochastic_rounding_goes_up_by_the_next_word(half, step):
    @kb.kernel
    def k(rng: kb.Rng, x: float):
        twin = rng.clone()
        return rng.round(x, half), twin.bits(), rng.bits() == twin.bits()

    results, words, stays_in_step = run(k, 200, 1 + step / 4, generator=kb.Generator(3))
    expected = np.where(words >= 3 << 30, 1 + step, 1).astype(np.float32)
    assert_same_bits(results, expected)
    assert stays_in_step.all()


def test_a_clone_repeats_the_draws_that_follow():
    @kb.func
    def walk(rng, steps):
        return sum(rng.normal(dtype=kb.f64) for _ in range(steps))

    @kb.kernel
    def cloned(i: kb.Index, rng: kb.Rng):
        walk(rng, i)
        twin = rng.clone()
        return walk(rng.clone(), 3), walk(rng, 3), walk(twin, 3)

    @kb.kernel
    def plain(i: kb.Index, rng: kb.Rng):
        walk(rng, i)
        return walk(rng, 3)

    expected = run(plain, 9, generator=kb.Generator(5))
    for result in run(cloned, 9, generator=kb.Generator(5)):
        assert_same_bits(result, expected)

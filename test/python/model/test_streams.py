"""Kybos gives the very bits that docs/streams.md defines."""

import numpy as np
import pytest

import kybos as kb
from model import streams as model
from model.streams import f32, f64

SEED, STREAM, POSITION = 2**64 - 59, 0x0123456789ABCDEF, 2**32 - 37
GENERATOR = model.Stream(SEED, STREAM)

FLOAT_CASES = [
    ("uniform", [(-3.3, 0.1), (1, 1.0000002), (1e-38, 3e-38)]),
    ("normal", [(0.3, 7), (0, 2e-38)]),
    ("exponential", [(0.7,)]),
    ("gamma", [(0, 1), (1e-3, 1e30), (0.5, 2), (1, 1), (2.5, 0.1), (900, 1), (1e9, 1)]),
    ("beta", [(2, 3), (0.5, 4), (1e-3, 2e-3), (1e6, 0.1), (1e-30, 1e-37)]),
]
CASES = [
    *(
        (name, T, [tuple(map(T, values)) for values in settings])
        for name, settings in FLOAT_CASES
        for T in (f32, f64)
    ),
    ("bits", np.uint32, [()]),
    ("bits", np.uint64, [()]),
    ("integers", np.int32, [(1, 7), (-(2**31), 2**30)]),
    ("integers", np.int64, [(-5, 10**12), (-(2**63), 2**62)]),
    ("bernoulli", np.bool_, [(f64(0.3),), (f32(0.9),), (f64(0),), (f64(1),)]),
    ("poisson", np.int64, [(f64(lam),) for lam in (0, 0.2, 9.99, 10, 33.3, 1e9, 4e18)]),
    (
        "binomial",
        np.int64,
        [
            (n, f64(p))
            for n, p in [
                (0, 0.5),
                (3, 1),
                (19, 0.5),
                (20, 0.5),
                (90, 0.7),
                (2**62, 0.3),
            ]
        ],
    ),
]


def start():
    return kb.Generator(SEED, stream=STREAM).advance(POSITION)


def assert_same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize(("name", "dtype", "settings"), CASES)
@np.errstate(over="ignore", under="ignore")
def test_fills(name, dtype, settings):
    for parameters in settings:
        actual = getattr(start(), name)(*parameters, size=150, dtype=dtype)
        expected = model.fill(GENERATOR, POSITION, 150, name, dtype, *parameters)
        assert_same_bits(actual, expected)


def test_a_tie_of_bernoulli_goes_to_the_next_digits():
    tied = GENERATOR.derive(0x20A).words(POSITION // 8, 16)[POSITION % 8]
    chances = [f64((tied + share) / 2**16) for share in (0, 2**-20, 0.5, 1 - 2**-20)]
    expected = [
        model.fill(GENERATOR, POSITION, 1, "bernoulli", bool, p)[0] for p in chances
    ]
    assert expected[1] != expected[3]
    assert [start().bernoulli(p) for p in chances] == expected


@kb.kernel(default_float=kb.f32)
def mixed(rng: kb.Rng, turns: kb.i32) -> tuple[kb.f64, kb.i64, kb.u32]:
    real = kb.f64(0)
    whole = 0
    for _ in range(turns):
        if rng.bernoulli(0.4):
            real += kb.f64(rng.normal())
            whole += rng.poisson(20.0)
        else:
            real += kb.f64(rng.gamma(0.5, 2.0))
            real += rng.normal(dtype=kb.f64)
        whole += rng.integers(0, 1000)
        real += kb.f64(rng.random())
    child = rng.fold_in(whole)
    return real, whole, child.bits()


def mixed_by_the_model(rng, turns):
    real, whole = f64(0), np.int64(0)
    for _ in range(turns):
        if rng.draw("bernoulli", bool, f64(0.4)):
            real += rng.draw("normal", f32)
            whole += rng.draw("poisson", np.int64, f64(20))
        else:
            real += rng.draw("gamma", f32, f32(0.5), f32(2))
            real += rng.draw("normal", f64)
        whole += rng.draw("integers", np.int64, 0, 1000)
        real += rng.draw("uniform", f32)
    return real, whole, rng.fold_in(int(whole)).draw("bits", np.uint32)


def test_draws_under_branches():
    items = range(2**32 - 40, 2**32 + 40)
    rngs = [model.ItemRng.of_launch(GENERATOR, POSITION, item) for item in items]
    expected = zip(*(mixed_by_the_model(rng, 6) for rng in rngs), strict=True)
    for pair in zip(mixed.map(items, 6, generator=start()), expected, strict=True):
        assert_same_bits(*pair)


@kb.kernel
def coins(rng: kb.Rng, p: kb.f32, turns: kb.i32) -> tuple[kb.i64, bool]:
    heads = 0
    for _ in range(turns):
        heads = 2 * heads + int(rng.bernoulli(p))
    return heads, rng.fold_in(heads).bernoulli(p)


@pytest.mark.parametrize("turns", [1, 19])
@pytest.mark.parametrize("first", [0, 3, 2**32 - 301])
def test_neighbours_share_the_block_of_their_first_digits(first, turns):
    def by_the_model(item):
        rng, heads = model.ItemRng.of_launch(GENERATOR, POSITION, item), np.int64(0)
        for _ in range(turns):
            heads = 2 * heads + rng.draw("bernoulli", bool, f32(0.3))
        return heads, rng.fold_in(int(heads)).draw("bernoulli", bool, f32(0.3))

    items = range(first, first + 700)
    actual = coins.map(items, 0.3, turns, generator=start())
    expected = zip(*map(by_the_model, items), strict=True)
    for pair in zip(actual, expected, strict=True):
        assert_same_bits(*pair)


def test_a_tie_in_a_kernel_goes_to_the_substream_of_its_draw():
    @kb.kernel
    def tied(i: kb.Index, rng: kb.Rng, p: kb.Array[kb.f64, 2]) -> kb.i32:
        heads = kb.i32(0)
        for k in range(p.shape[1]):
            heads = 2 * heads + kb.i32(rng.bernoulli(p[i, k]))
        return heads

    rngs = [model.ItemRng.of_launch(GENERATOR, POSITION, i) for i in range(70)]
    digits = [[model.digit_of(r.stream, 5 << 56, k) for k in range(10)] for r in rngs]
    chances = (np.array(digits) + 0.5) / 2**16
    heads = [
        [rng.draw("bernoulli", bool, p) for p in row]
        for rng, row in zip(rngs, chances, strict=True)
    ]
    expected = np.int32(heads @ 2 ** np.arange(10)[::-1])
    assert_same_bits(tied.map(70, chances, generator=start()), expected)


def test_children():
    parent = start()
    for child, stream in [
        (parent.spawn(2)[1], GENERATOR.derive(2).child(1)),
        (parent.spawn(1)[0], GENERATOR.derive(2).child(2)),
        (parent.fold_in(77), GENERATOR.derive(3).child(77)),
    ]:
        assert np.asarray(child.bits(size=4)).tolist() == stream.block(0)


@pytest.mark.parametrize("n", [1, 2, 15, 16, 17, 300, 2**20 + 1, 2**63 - 1])
def test_permutations(n):
    places = range(max(n - 70, 0), n)
    expected = [model.permuted(model.Stream(SEED, 0), 0, n, i) for i in places]
    assert np.asarray(kb.Permutation(n, SEED)[places.start :]).tolist() == expected
    if n <= 300:
        drawn = [model.permuted(GENERATOR, POSITION, n, i) for i in range(n)]
        assert np.asarray(start().permutation(n)).tolist() == drawn

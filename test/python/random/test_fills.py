"""The arguments and results of a generator's distributions."""

import fractions
import inspect

import numpy as np
import pytest

import kybos as kb


def same(first, second):
    first, second = np.asarray(first), np.asarray(second)
    return (first.dtype, first.shape, first.tobytes()) == (
        second.dtype,
        second.shape,
        second.tobytes(),
    )


@pytest.mark.parametrize(
    "name",
    [
        "random",
        "uniform",
        "normal",
        "exponential",
        "integers",
        "gamma",
        "beta",
        "poisson",
        "binomial",
        "permutation",
        "shuffle",
        "choice",
    ],
)
def test_arguments_are_numpys(name):
    def positional(generator):
        parameters = inspect.signature(getattr(generator, name)).parameters.values()
        return [
            (each.name, None if each.name == "dtype" else each.default)
            for each in parameters
            if each.kind != each.KEYWORD_ONLY
        ]

    assert positional(kb.Generator()) == positional(np.random.default_rng())


def test_bits_are_the_standards_philox():
    assert kb.Generator(20111115).bits(10_000)[-1] == 1955073260
    known = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert kb.Generator(0).bits(4).tolist() == known


def test_without_a_size_a_draw_is_a_python_scalar(draw):
    generator = kb.Generator(1)
    scalars = [draw(generator) for _ in range(41)]
    expected = draw(kb.Generator(1), 41).tolist()
    assert scalars == expected and type(scalars[0]) is type(expected[0])
    assert generator.get_state().position == 41


def test_a_scalar_needs_no_visible_native_device(run_python):
    script = "import kybos as kb; g = kb.Generator(1); print(g.normal(), g.choice(99))"
    generator = kb.Generator(1)
    printed = run_python(script, KYBOS_VISIBLE_DEVICES="cuda").stdout
    assert printed == f"{generator.normal()} {generator.choice(99)}\n"


def test_a_shape_is_filled_in_row_major_order(draw):
    flat = np.asarray(draw(kb.Generator(2), 24))
    assert same(draw(kb.Generator(2), (2, 3, 4)), flat.reshape(2, 3, 4))
    assert same(draw(kb.Generator(2), ()), flat[0])
    assert draw(kb.Generator(2), (3, 0)).shape == (3, 0)


@pytest.mark.parametrize(
    ("call", "dtype"),
    [
        (lambda g: g.random(2), kb.f32),
        (lambda g: g.random(2, float), kb.f64),
        (lambda g: g.normal([0.5, 1.5]), kb.f32),
        (lambda g: g.normal(np.arange(2)), kb.f32),
        (lambda g: g.normal(kb.f32(1), 2.0, 2), kb.f32),
        (lambda g: g.normal(kb.f64(0), 1, 2), kb.f64),
        (lambda g: g.normal(np.zeros(2)), kb.f64),
        (lambda g: g.normal(kb.zeros(2, kb.f32), np.ones(2)), kb.f64),
        (lambda g: g.normal(np.zeros(2), dtype=kb.f32), kb.f32),
        (lambda g: g.normal(fractions.Fraction(1, 3), size=2), kb.f32),
        (lambda g: g.bits(2), kb.u32),
        (lambda g: g.integers(np.int32(5), size=2), kb.i64),
        (lambda g: g.bernoulli(np.full(2, 0.5)), bool),
        (lambda g: g.poisson(np.ones(2, np.float32)), kb.i64),
    ],
)
def test_the_type_of_the_samples(call, dtype):
    samples = call(kb.Generator(3))
    assert isinstance(samples, kb.Array)
    assert (samples.dtype, samples.shape) == (dtype, (2,))


@pytest.mark.parametrize("dtype", [kb.u8, kb.i32, kb.f32, kb.f64])
def test_bernoulli_is_the_same_in_any_type(dtype):
    truths = np.asarray(kb.Generator(4).bernoulli(0.3, 99))
    assert same(kb.Generator(4).bernoulli(0.3, 99, dtype=dtype), truths.astype(dtype))


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("uniform", ([[0], [-5]], [1, 2, 3])),
        ("normal", (np.float32([[0], [10]]), np.arange(3))),
        ("exponential", (np.arange(6, dtype=np.uint8).reshape(3, 2).T,)),
        ("integers", (np.int32([[0], [-9]]), [1, 2**40, 7])),
        ("bernoulli", ([[0, 0.5, 1], [0.1, 0.9, 1e-9]],)),
        ("gamma", ([0.5, 1, 50], [[1], [2]])),
        ("beta", ([0.5, 1, 50], [[0.25], [2]])),
        ("poisson", (np.float32([[0, 3, 10], [1e6, 9.5, 40]]),)),
        ("binomial", (np.uint32([5, 100, 10**9]), [[0.1], [0.9]])),
    ],
)
def test_parameters_broadcast(name, parameters):
    samples = getattr(kb.Generator(5), name)(*parameters)
    one = getattr(kb.Generator(5), name)
    expected = [one(*(x.item() for x in each)) for each in np.broadcast(*parameters)]
    assert samples.shape == (2, 3) and np.ravel(samples).tolist() == expected
    stacked = getattr(kb.Generator(5), name)(*parameters, size=(4, 2, 3))
    assert same(stacked[0], samples)


@pytest.mark.parametrize("dtype", [kb.i32, kb.u32, kb.i64, kb.u64])
def test_integers_reach_both_ends_of_their_type(dtype):
    lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max

    def draw(low, high, endpoint=False):
        return kb.Generator(6).integers(low, high, 999, dtype, endpoint).tolist()

    assert set(draw(lowest, lowest + 2)) == {lowest, lowest + 1}
    assert set(draw(highest - 1, highest + 1)) == {highest - 1, highest}
    assert set(draw(highest, highest, True)) == {highest}
    assert draw(3, 9, True) == draw(3, 10) == draw(np.uint8([3]), [10])
    whole = draw(lowest, highest, True)
    assert whole == draw(lowest, highest + 1)
    assert whole == draw(dtype([lowest]), dtype([highest]), True)
    eighths = {(x - lowest) * 8 // (highest - lowest + 1) for x in whole}
    assert eighths == set(range(8))


def test_an_array_of_bounds_may_end_just_outside_the_type():
    samples = kb.Generator(6).integers(2**32 - 2, np.full(99, 2**32), dtype=kb.u32)
    assert set(samples.tolist()) == {2**32 - 2, 2**32 - 1}


VIEWS = [np.s_[2], np.s_[:, 3], np.s_[::-1, 1], np.s_[1:4], np.s_[::2, ::-3]]


def check_views(draw, make_array):
    for view in VIEWS:
        array, expected = make_array((5, 9), draw.dtype), np.zeros((5, 9), draw.dtype)
        out = array[view]
        generator = kb.Generator(7).advance(1)
        expected[view] = draw(generator.clone(), out.shape)
        assert draw(generator, out=out) is out
        assert same(array, expected)
        assert generator.get_state().position == 1 + out.size


@pytest.mark.parametrize("make_array", [np.zeros, kb.zeros])
def test_out_may_be_any_view(draw, make_array):
    check_views(draw, make_array)


def test_out_may_overlap_a_parameter():
    for view in (np.s_[:], np.s_[::-1], np.s_[:1]):
        for values in (np.arange(5000.0), kb.asarray(np.arange(5000.0)).copy()):
            expected = kb.Generator(8).normal(np.array(values[view]), size=5000)
            assert same(kb.Generator(8).normal(values[view], out=values), expected)


def test_out_may_be_a_tensor(need):
    tensor = need("torch").zeros(3, 4).T
    kb.Generator(9).normal(out=tensor)
    assert same(tensor.numpy(), kb.Generator(9).normal(size=(4, 3)))


def test_where_output_goes():
    first, second = kb.Device("native:cpu:0"), kb.Device("native:cpu:1")
    placed, on_second = kb.Generator(1, device=second), kb.zeros(3, device=second)
    assert placed.random(3).device == placed.permutation(3).device == second
    assert kb.Generator(1).normal(on_second).device == second
    assert placed.random(out=kb.zeros(3, device=first)).device == first
    with kb.device_context(second):
        assert kb.Generator(1).random(3).device == second
        assert kb.Generator(1, device=first).random(3).device == first


def test_every_device_gives_the_same_bytes(draw, other_device):
    expected = draw(kb.Generator(10).advance(3), 3001)
    with kb.device_context(other_device):
        samples = draw(kb.Generator(10).advance(3), 3001)
        assert samples.device == other_device and same(samples, expected)
        assert draw(kb.Generator(10).advance(3)) == expected[0]
        check_views(draw, kb.zeros)
        check_views(draw, np.zeros)


def test_parameters_on_another_device(other_device):
    rates = np.float32([[0.5], [20], [1e5]])
    expected = kb.Generator(11).poisson(rates, (3, 50))
    samples = kb.Generator(11).poisson(kb.asarray(rates, device=other_device), (3, 50))
    assert samples.device == other_device and same(samples, expected)


def read_only():
    return np.broadcast_to(np.float32(0), 3)


def on_device(index):
    return kb.zeros(3, device=f"native:cpu:{index}")


NAN, INF = float("nan"), float("inf")
BAD_PARAMETERS = [
    ("uniform", (2, 1), ValueError, r"`low` \(2\) must not be above `high` \(1\)"),
    ("uniform", (-3e38, 3e38), ValueError, "`low` .* infinitely far below `high`"),
    ("uniform", (0, INF), ValueError, "`high` must be finite, but it is inf"),
    ("normal", (NAN,), ValueError, "`loc` must be finite, but it is nan"),
    ("normal", (0, -1), ValueError, "`scale` must be finite and not negative"),
    ("normal", (1e300,), ValueError, "`loc`: 1e.300 does not fit in f32"),
    ("normal", (10**400,), ValueError, "`loc`: the integer does not fit"),
    ("normal", ("1",), TypeError, "`loc`: it must be a number or an array, not str"),
    ("normal", (0, None), TypeError, "`scale`: .* not NoneType"),
    ("normal", (1j,), TypeError, "`loc`: .* not complex"),
    ("normal", (True,), TypeError, "`loc` must be a number, not bool"),
    ("exponential", (-1,), ValueError, "`scale` must be .*, but it is -1"),
    ("integers", (0,), ValueError, r"`low` \(0\) must be below `high` \(0\)"),
    ("integers", (0, 2**63 + 1), ValueError, "`high` .* out of range for i64"),
    ("integers", (0, 2**65), ValueError, "`high`: the integer does not fit"),
    ("integers", (0, 2.5), TypeError, "`high` must be an integer, not 2.5"),
    ("bernoulli", (1.5,), ValueError, "`p` must be from 0 to 1, but it is 1.5"),
    ("bernoulli", (NAN,), ValueError, "`p` must be from 0 to 1"),
    ("gamma", (-1,), ValueError, "`shape` must be finite and not negative"),
    ("gamma", (1, INF), ValueError, "`scale` must be finite"),
    ("beta", (0, 1), ValueError, "`a` must be finite and positive"),
    ("beta", (1, 1e-40), ValueError, "`b` must be finite and positive"),
    ("poisson", (-1e-9,), ValueError, "`lam` must be from 0 to 2.62"),
    ("poisson", (1e19,), ValueError, "`lam` must be from 0 to 2.62"),
    ("binomial", (-1, 0.5), ValueError, "`n` must be zero or more"),
    ("binomial", (2**63, 0.5), ValueError, "`n`: .* does not fit in i64"),
    ("binomial", (2.5, 0.5), TypeError, "`n` must be an integer"),
    ("binomial", (1, 2), ValueError, "`p` must be from 0 to 1"),
]


@pytest.mark.parametrize("size", [None, 3])
@pytest.mark.parametrize(("name", "parameters", "kind", "message"), BAD_PARAMETERS)
def test_a_bad_parameter_names_itself(name, parameters, kind, message, size):
    generator = kb.Generator(12)
    with pytest.raises(kind, match=f"^{name}: {message}"):
        getattr(generator, name)(*parameters, size=size)
    assert generator.get_state() == kb.Generator(12).get_state()


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda g: g.gamma([1, 2, -3]), ValueError, "`shape` .* -3, in element 2"),
        (lambda g: g.uniform([0, 5], 1), ValueError, "`low` .* in element 1"),
        (lambda g: g.integers([1, 0]), ValueError, "`low` .* in element 1"),
        (lambda g: g.integers([1.5]), TypeError, "`high` must be an integer"),
        (lambda g: g.integers(-1, 1, 3, kb.u32), ValueError, "`low` .* for u32"),
        (lambda g: g.integers(2, 1, endpoint=True), ValueError, "not be above"),
        (lambda g: g.bits(3, np.uint8), TypeError, "i64 or u64, not u8"),
        (lambda g: g.integers(2, dtype=bool), TypeError, "integers, not bool"),
        (lambda g: g.integers(2, 5, 3, np.float16), TypeError, "integers, not f16"),
        (lambda g: g.normal([0, 1], [1, 2, 3]), ValueError, "do not broadcast"),
        (lambda g: g.normal([0, 1], size=3), ValueError, "`loc`: cannot broadcast"),
        (lambda g: g.normal([[0]], size=3), ValueError, "`loc`: cannot broadcast"),
        (lambda g: g.normal(["a"]), TypeError, "`loc`: Kybos has no dtype"),
        (lambda g: g.normal(dtype=int), TypeError, "f32 or f64, not i64"),
        (lambda g: g.poisson(dtype=kb.i32), TypeError, "are i64, not i32"),
        (lambda g: g.random(3, np.float16), TypeError, "f32 or f64, not f16"),
        (lambda g: g.random(-1), ValueError, "negative"),
        (lambda g: g.random(1.5), TypeError, "`size`: .* not float"),
        (lambda g: g.random(2**59), MemoryError, None),
        (lambda g: g.random(out=[0.0]), TypeError, "`out`: .* not list"),
        (lambda g: g.random(out=read_only()), ValueError, "`out` is read-only"),
        (lambda g: g.random(2, out=np.zeros(3)), ValueError, "`out`: .* `size` is 2"),
        (lambda g: g.random(3, kb.f32, np.zeros(3)), TypeError, "`out`: it holds f64"),
        (
            lambda g: g.normal(on_device(0), on_device(1)),
            ValueError,
            "`scale` is on native:cpu:1",
        ),
        (
            lambda g: g.normal(on_device(0), out=on_device(1)),
            ValueError,
            "`loc` is on native:cpu:0",
        ),
    ],
)
def test_a_bad_call_advances_nothing(call, kind, message):
    generator = kb.Generator(13)
    with pytest.raises(kind, match=message):
        call(generator)
    assert generator.get_state() == kb.Generator(13).get_state()


def test_the_stream_ends_without_wrapping(draw):
    generator = kb.Generator(14).advance(2**64 - 4)
    last = draw(generator.clone(), 3).tolist()
    with pytest.raises(OverflowError, match="positions end"):
        draw(generator, 4)
    assert [draw(generator) for _ in range(3)] == last
    with pytest.raises(OverflowError, match="positions end"):
        draw(generator)

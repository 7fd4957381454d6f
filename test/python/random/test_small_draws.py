"""Small draws take a short cut, and must give what a launched fill gives."""

import concurrent.futures
import random

import numpy as np
import pytest

import kybos as kb

ENGINES = ["philox", "sfc64"]
DRAWS = [
    ("random", (), np.float64),
    ("normal", (1.0, 2.0), np.float32),
    ("normal", (-0.0, 0.0), np.float32),
    ("normal", (0.0, 0.0), np.float32),
    ("integers", (3, 200), np.uint8),
    ("integers", (3, 201), np.uint8),
    ("bernoulli", (0.3,), np.bool_),
    ("poisson", (30.0,), np.int64),
]


def launched(generator, name, parameters, dtype, count):
    """A fill of `out` always goes through a queue."""
    return getattr(generator, name)(*parameters, out=np.empty(count, dtype))


@pytest.mark.parametrize("engine", ENGINES)
def test_any_order_of_small_draws_gives_the_samples_of_fills(engine):
    dice = random.Random(1)
    pairs = [[kb.Generator(seed, engine=engine) for _ in range(2)] for seed in range(3)]
    for _ in range(150):
        ours, model = dice.choice(pairs)
        name, parameters, dtype = dice.choice(DRAWS)
        size, calls = dice.choice(
            [(None, 1), (None, 300), (7, 3), (100, 30), (4096, 1)]
        )
        got = [
            getattr(ours, name)(*parameters, size, dtype=dtype) for _ in range(calls)
        ]
        expected = launched(model, name, parameters, dtype, calls * (size or 1))
        assert np.array(got, dtype).tobytes() == expected.tobytes()
        assert ours.get_state() == model.get_state()
        jump = dice.choice([0, 0, 1, 2047, 2**40])
        ours.advance(jump), model.advance(jump)


@pytest.mark.parametrize("engine", ENGINES)
def test_parameters_may_change_at_each_draw(engine):
    ours, model = (kb.Generator(5, engine=engine) for _ in range(2))
    highs = np.arange(1, 200)
    got = [ours.integers(0, high) for high in highs.tolist()]
    assert got == np.asarray(model.integers(0, highs)).tolist()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["uniform", "normal", "exponential"])
def test_the_host_scales_a_standard_sample_as_a_kernel_does(name, dtype, engine):
    tiny, step = map(float, (np.finfo(dtype).tiny, np.finfo(dtype).eps))
    pairs = [(-3, 7), (0.1, 0.3), (1.0, 1 + step), (-0.0, 2**62 + 2**38 + 1)]
    pairs += [(-tiny, 3 * tiny), (tiny / 2, 1.5 * tiny), (-4 * tiny, 4 * tiny)]
    ours, model = (kb.Generator(7, engine=engine) for _ in range(2))
    for pair in pairs:
        parameters = pair[1:] if name == "exponential" else pair
        draw = getattr(ours, name)
        got = [draw(*parameters, dtype=dtype) for _ in range(100)]
        got += np.asarray(draw(*parameters, 900, dtype=dtype)).tolist()
        expected = launched(model, name, parameters, dtype, 1000)
        assert np.array(got, dtype).tobytes() == expected.tobytes()


def test_samples_drawn_ahead_follow_a_change_of_state():
    generator = kb.Generator(1)
    start = generator.get_state()
    first = [generator.random(dtype=kb.f64) for _ in range(50)]
    generator.set_state(start)
    assert [generator.random(dtype=kb.f64) for _ in range(50)] == first
    for other in (kb.Generator(1, stream=1), kb.Generator(1, engine="sfc64")):
        generator.set_state(other.get_state())
        expected = launched(other, "random", (), np.float64, 50).tolist()
        assert [generator.random(dtype=kb.f64) for _ in range(50)] == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_the_last_positions_can_be_drawn(engine):
    ours, model = (kb.Generator(1, engine=engine).advance(2**64 - 41) for _ in range(2))
    expected = launched(model, "random", (), np.float64, 40).tolist()
    assert [ours.random(dtype=kb.f64) for _ in range(40)] == expected
    with pytest.raises(OverflowError, match="positions end below"):
        ours.random(dtype=kb.f64)


@pytest.mark.parametrize("size", [None, 10])
def test_a_bad_parameter_is_refused_each_time_and_advances_nothing(size):
    generator = kb.Generator(1)
    generator.normal(1.0, 2.0, size)
    state = generator.get_state()
    for _ in range(2):
        with pytest.raises(ValueError, match="`scale` must be"):
            generator.normal(1.0, -2.0, size)
    assert generator.get_state() == state


def test_threads_that_share_a_generator_draw_each_sample_once():
    ours, model = kb.Generator(1), kb.Generator(1)

    def draw(_):
        return [ours.random(dtype=kb.f64) for _ in range(5000)]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        got = np.concatenate(list(pool.map(draw, range(4))))
    assert sorted(got) == sorted(launched(model, "random", (), np.float64, 20_000))


def test_a_provider_is_still_offered_a_small_fill(monkeypatch):
    offered = []

    class Watcher(kb.Provider):
        def offer(self, request):
            offered.append(request.name)
            return kb.Decline("it only watches")

    generator = kb.Generator(1)
    generator.random(4), generator.random(4)
    monkeypatch.setattr(kb, "nested_context_factories", [lambda queue: Watcher()])
    with kb.device_context("native"):
        generator.random(4), generator.random(4)
    assert offered == ["fill.uniform.f32"] * 2


def test_an_offloader_that_attaches_later_is_offered_single_draws(run_python):
    run_python("""
        import kybos as kb

        class Watcher(kb.Provider):
            def offer(self, request):
                offered.append(request.name)
                return kb.Decline("it only watches")

        offered, generator = [], kb.Generator(1)
        [generator.random() for _ in range(9)]
        kb._native.add_standing_provider("watcher", Watcher())
        generator.random()
        assert offered == ["fill.uniform.f32"]
    """)

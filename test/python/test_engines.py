"""A generator chooses its engine, and every rule of generators holds under each."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import kybos as kb
from kybos import _native
from model import sfc64_streams, streams

ENGINES = ["philox", "sfc64"]
MODELS = {"philox": streams, "sfc64": sfc64_streams}


@kb.kernel
def third_word(rng: kb.Rng):
    rng.bits(dtype=kb.u64)
    rng.bits(dtype=kb.u64)
    return rng.bits(dtype=kb.u64)


def third_words(engine, seed, position, items):
    def of(item):
        rng = MODELS[engine].ItemRng.of_launch(streams.Stream(seed, 0), position, item)
        return [rng.draw("bits", np.uint64) for _ in range(3)][-1]

    return list(map(of, items))


def fast(seed=7):
    return kb.Generator(seed, engine="sfc64")


def test_one_kernel_runs_under_each_engine_in_turn():
    generators = {engine: kb.Generator(7, engine=engine) for engine in ENGINES}
    for position in range(2):
        for engine, generator in generators.items():
            actual = third_word.map(5, generator=generator).tolist()
            assert actual == third_words(engine, 7, position, range(5))


def test_each_engine_is_compiled_once():
    third_word.map(1, generator=fast())
    before = _native.jit_statistics()
    third_word.sum(range(3, 9), generator=fast(8).get_state())
    assert _native.jit_statistics() == before


def test_another_device_gives_the_same_bits(other_device):
    @kb.kernel
    def walk(rng: kb.Rng):
        x = rng.normal(dtype=kb.f64)
        while rng.bernoulli(0.8):
            x += rng.normal(dtype=kb.f64) + kb.f64(rng.gamma(kb.f32(0.7)))
        return x

    def run(device):
        with kb.device_context(device):
            filled = fast().advance(2000).normal(size=5000, dtype=kb.f64)
            return filled.tolist(), walk.map(3000, generator=fast()).tolist()

    assert run(other_device) == run("native")


DRAWS = {
    "one to a word": lambda g, **how: g.normal(dtype=kb.f64, **how),
    "two to a word": lambda g, **how: g.random(**how),
    "four to a word": lambda g, **how: g.bernoulli(0.3, **how),
    "three words": lambda g, **how: g.gamma(1.5, **how),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=list(DRAWS))
def test_fills_may_be_cut_anywhere(draw):
    sizes = [0, 1, 30, 1, 1, 31, 33, 100, 1850, 1, 2, 2047, 4100]
    whole = draw(fast(), size=sum(sizes) + 1).tolist()
    generator = fast()
    pieces = [x for size in sizes for x in draw(generator, size=size).tolist()]
    assert [*pieces, draw(generator)] == whole
    for position in (1, 33, 127, 2047, 2048, 5000):
        assert draw(fast().advance(position)) == whole[position]


def test_arrays_of_parameters_take_the_same_words():
    shapes = np.float32([0.5, 1, 30])[np.arange(2100) % 3]
    mixed = np.asarray(fast().advance(77).gamma(shapes))
    for k, shape in enumerate(shapes[:3]):
        alone = np.asarray(fast().advance(77).gamma(float(shape), size=2100))
        np.testing.assert_array_equal(mixed[k::3], alone[k::3])
    fast().advance(77).gamma(shapes, out=shapes)
    np.testing.assert_array_equal(shapes, mixed)


def test_a_fill_writes_only_its_own_elements():
    memory = np.full(400, -1, np.float32)
    fast().advance(2000).random(out=memory[100:300:2])
    expected = np.full(400, -1, np.float32)
    expected[100:300:2] = fast().advance(2000).random(size=100)
    np.testing.assert_array_equal(memory, expected)


def test_the_last_positions():
    first = 2**64 - 41
    expected = sfc64_streams.fill(streams.Stream(7, 0), first, 40, "bits", np.uint32)
    generator = fast().advance(first)
    assert generator.bits(size=40).tolist() == expected.tolist()
    with pytest.raises(OverflowError):
        generator.bits()


def test_relatives_keep_the_engine():
    parent = fast()
    relatives = [
        *parent.spawn(2),
        parent.fold_in(3),
        parent.clone(),
        copy.deepcopy(parent),
        pickle.loads(pickle.dumps(parent)),
        parent.clone().manual_seed(9),
    ]
    assert {relative.engine for relative in relatives} == {"sfc64"}
    child = streams.Stream(7, 0).derive(2).child(1)
    expected = sfc64_streams.fill(child, 0, 3, "bits", np.uint32)
    assert relatives[1].bits(size=3).tolist() == expected.tolist()


def test_a_state_brings_its_engine():
    generator = kb.Generator(7)
    assert generator.get_state() != fast().get_state()
    generator.set_state(fast().get_state())
    assert generator.random(size=3).tolist() == fast().random(size=3).tolist()
    assert "engine='sfc64'" in repr(generator)
    assert "engine='sfc64'" in repr(generator.get_state())


def test_a_stored_generator_opens():
    stored = Path(__file__).parents[1] / "compatibility/2/generator-sfc64.pickle"
    generator = pickle.loads(stored.read_bytes())
    expected = sfc64_streams.fill(streams.Stream(5, 6), 8, 4, "bits", np.uint32)
    assert generator.bits(size=4).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("engine", "error", "message"),
    [
        ("pcg64", ValueError, "no engine `pcg64`; the engines are philox, sfc64"),
        ("sobol", ValueError, r"kb\.Sobol\(seed\)"),
        (None, TypeError, "engine must be a string"),
    ],
)
def test_other_engines_are_refused(engine, error, message):
    with pytest.raises(error, match=message):
        kb.Generator(1, engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_state_survives_json_that_has_only_doubles(engine):
    generator = kb.Generator(2**64 - 1, stream=2**53 + 1, engine=engine)
    generator.advance(2**63 + 1).spawn(3)
    state = generator.get_state()
    text = json.dumps(state.to_dict())
    fields = json.loads(text, parse_int=lambda digits: int(float(digits)))
    assert kb.GeneratorState.from_dict(fields) == state


STORED_FIELDS = {
    "version": 1,
    "engine": "sfc64",
    "seed": "7",
    "stream": "0",
    "position": "2",
    "children": "0",
    "replicates": 0,
}


def test_the_fields_of_a_state():
    assert fast().advance(2).get_state().to_dict() == STORED_FIELDS


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        (None, TypeError, "not from NoneType"),
        ({}, ValueError, "lacks `version`"),
        (STORED_FIELDS | {"version": 2}, ValueError, "has version 2"),
        (STORED_FIELDS | {"key": 2}, ValueError, "no field 'key'"),
        (STORED_FIELDS | {"seed": 7.0}, ValueError, "`seed` must be a string"),
        (STORED_FIELDS | {"seed": str(2**64)}, ValueError, "a seed"),
        (STORED_FIELDS | {"engine": "mt"}, ValueError, "no engine `mt`"),
        (STORED_FIELDS | {"replicates": 4}, ValueError, "only Sobol points"),
    ],
)
def test_wrong_fields_are_refused(fields, error, message):
    with pytest.raises(error, match=message):
        kb.GeneratorState.from_dict(fields)


def test_default_rng_is_fast_and_in_f64():
    generator = kb.default_rng(7)
    assert generator.get_state() == fast().get_state()
    assert generator.normal(size=1).dtype == np.float64
    assert kb.default_rng(generator) is generator
    assert kb.default_rng().get_state() != kb.default_rng().get_state()


@pytest.mark.parametrize("seed", [2**64, 10**40, [1, 2, 3], (5,), np.arange(4), []])
def test_default_rng_hashes_other_seeds_as_numpy_does(seed):
    sequence = np.random.SeedSequence(seed)
    state = kb.default_rng(seed).get_state()
    assert [state.seed, state.stream] == sequence.generate_state(2, np.uint64).tolist()
    assert kb.default_rng(sequence).get_state() == state
    assert kb.default_rng(sequence.spawn(1)[0]).get_state() != state


@pytest.mark.parametrize(
    "make", [np.random.default_rng, np.random.PCG64, np.random.RandomState]
)
def test_default_rng_draws_its_seed_from_a_generator_of_numpy(make):
    source = make(3)
    first, second = (kb.default_rng(source).get_state() for _ in range(2))
    assert first != second
    assert kb.default_rng(make(3)).get_state() == first


@pytest.mark.parametrize(
    ("seed", "error"), [(-1, ValueError), ([1, -2], ValueError), (1.5, TypeError)]
)
def test_default_rng_refuses_what_numpy_refuses(seed, error):
    with pytest.raises(error):
        np.random.default_rng(seed)
    with pytest.raises(error, match="a seed is an integer that is not negative"):
        kb.default_rng(seed)


class Sevens(kb.Provider):
    def __init__(self):
        self.asked = []

    def offer(self, request):
        self.asked.append((request.engine, request.function))
        return lambda launch: [7] * len(launch.items)


def run_with(provider, generator):
    kb.nested_context_factories[:] = [lambda _: provider]
    with kb.device_context("native"):
        return third_word.map(2, generator=generator).tolist()


def test_a_provider_runs_only_the_engines_that_it_names():
    provider = Sevens()
    assert run_with(provider, kb.Generator(7)) == [7, 7]
    assert run_with(provider, fast()) == third_words("sfc64", 7, 0, range(2))
    provider.engines = ("sfc64",)
    assert run_with(provider, fast()) == [7, 7]
    assert provider.asked[1] == ("sfc64", third_word.__wrapped__)


def test_a_rewriter_is_compiled_for_the_engine_of_each_launch():
    asked = []

    class Unchanged(kb.Rewriter):
        def rewrite(self, request):
            asked.append(request.engine)
            return request.source

    rewriter = Unchanged()
    for engine in ENGINES * 2:
        actual = run_with(rewriter, kb.Generator(7, engine=engine))
        assert actual == third_words(engine, 7, 0, range(2))
    assert asked == ENGINES


@pytest.mark.parametrize("engine", ENGINES)
def test_a_clone_repeats_the_draws_that_follow(engine):
    @kb.kernel(default_float=kb.f32)
    def twice(rng: kb.Rng):
        before = rng.normal()
        twin = rng.clone()
        first = rng.normal() + rng.gamma(2.0)
        return before, first, twin.normal() + twin.gamma(2.0), rng.bits() ^ twin.bits()

    results = twice.map(50, generator=kb.Generator(7, engine=engine))
    before, first, second, difference = map(np.asarray, results)
    np.testing.assert_array_equal(first, second)
    assert len({*before, *first}) == 100
    assert not difference.any()

"""A stream goes on after it is saved, shared, forked or lent to NumPy."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import kybos as kb


def test_no_two_seeds_are_alike():
    bits = [1 << place for place in range(64)]
    seeds = {*range(300), *bits, *(bit - 1 for bit in bits), 2**64 - 1, 2**32 + 1}
    for draw in (
        lambda generator: generator.bits(4),
        lambda generator: generator.normal(size=4),
        lambda generator: generator.permutation(30),
    ):
        drawn = {tuple(draw(kb.Generator(seed)).tolist()) for seed in seeds}
        assert len(drawn) == len(seeds)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_continues_the_stream(draw, duplicate):
    generator = kb.Generator(1, stream=2)
    whole = draw(generator.clone(), 20).tolist()
    start = draw(generator, 7).tolist()
    assert start + draw(duplicate(generator), 13).tolist() == whole
    assert start + draw(generator, 13).tolist() == whole


def test_a_state_continues_on_another_device(other_device):
    generator, elsewhere = kb.Generator(2), kb.Generator(device=other_device)
    generator.normal(size=5)
    elsewhere.set_state(generator.get_state())
    samples = elsewhere.normal(size=9)
    assert samples.device == other_device
    assert samples.tolist() == generator.normal(size=9).tolist()


def test_a_pickle_continues_in_another_process(run_python):
    generator = kb.Generator(3)
    generator.normal(size=5)
    generator.spawn(2)
    script = f"""
        import pickle
        g = pickle.loads({pickle.dumps(generator)!r})
        print(g.normal(size=3).tolist(), g.spawn(1)[0].bits())
    """
    expected = f"{generator.normal(size=3).tolist()} {generator.spawn(1)[0].bits()}\n"
    assert run_python(script).stdout == expected


def test_threads_share_out_one_stream():
    generator = kb.Generator(4)

    def draw(size):
        return np.ravel(np.asarray(generator.bits(size, kb.u64), np.uint64))

    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(draw, [None, 1, 7, 300] * 400)))
    expected = kb.Generator(4).bits(len(drawn), kb.u64)
    assert np.array_equal(np.sort(drawn), np.sort(expected))


def test_threads_never_get_the_same_permutation():
    generator, alone = kb.Generator(5), kb.Generator(5)
    with ThreadPoolExecutor(4) as pool:
        drawn = [each.tolist() for each in pool.map(generator.permutation, [30] * 400)]
    assert sorted(drawn) == sorted(alone.permutation(30).tolist() for _ in drawn)


FORKS = """
    import os
    import kybos as kb

    @kb.kernel
    def word(rng: kb.Rng):
        return rng.bits(dtype=kb.u64)

    def report(children):
        for _ in range(2 if children else 0):
            if os.fork() == 0:
                report(children - 1)
                os._exit(0)
            os.wait()
        print(*word.map(3).tolist(), flush=True)

    if os.environ["SEED"]:
        kb.manual_seed(int(os.environ["SEED"]))
    word.map(1).wait()
    report(2)
"""


def test_forked_children_have_default_generators_of_their_own(run_python):
    runs = [run_python(FORKS, SEED=seed).stdout.split() for seed in ("6", "6", "")]
    assert runs[0] == runs[1]
    assert len({*runs[0], *runs[2]}) == 2 * 7 * 3


def test_numpy_reads_the_generators_words():
    words = np.asarray(kb.Generator(7, stream=9).bits(2000)).astype(np.uint64)
    wide = words[0::2] | words[1::2] << 32

    def numpys():
        return np.random.Generator(kb.BitGenerator(7, stream=9))

    assert np.array_equal(numpys().bit_generator.random_raw(2000), words)
    assert np.array_equal(numpys().integers(2**32, size=2000, dtype=np.uint32), words)
    assert np.array_equal(numpys().integers(2**64, size=1000, dtype=np.uint64), wide)
    assert np.array_equal(numpys().random(1000), (wide >> 11) * 2.0**-53)
    skipped = kb.BitGenerator(7, stream=9).advance(1001)
    assert np.array_equal(skipped.random_raw(999), words[1001:])


def test_numpy_and_scipy_draw_their_own_distributions():
    numpys = np.random.default_rng(kb.BitGenerator(8))
    assert stats.kstest(numpys.standard_t(5, 100_000), stats.t(5).cdf).pvalue > 1e-3
    first, again, other = (
        stats.qmc.Sobol(2, rng=np.random.Generator(kb.BitGenerator(seed))).random(4)
        for seed in (8, 8, 9)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_numpys_generator_continues(duplicate):
    numpys = np.random.Generator(kb.BitGenerator(9))
    numpys.random(3, np.float32)
    numpys.spawn(1)
    twin = duplicate(numpys)
    assert type(twin.bit_generator) is kb.BitGenerator
    assert twin.normal(size=9).tolist() == numpys.normal(size=9).tolist()
    (child,) = twin.spawn(1)
    assert child.bit_generator.random_raw() == kb.Generator(9).spawn(2)[1].bits()


def test_a_bit_generators_state():
    source, other = kb.BitGenerator(10), kb.BitGenerator()
    source.random_raw(5)
    numpys = np.random.Generator(other)
    other.state = source.state
    assert numpys.random() == np.random.Generator(source).random()
    with pytest.raises(ValueError, match="must be that of a kybos.BitGenerator"):
        other.state = np.random.PCG64().state
    with pytest.raises(ValueError, match="stream version 2"):
        other.state = source.state | {"version": 2}
    with pytest.raises(ValueError, match="a seed must be in"):
        kb.BitGenerator(2**64)

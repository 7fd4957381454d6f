import copy
import pickle

import numpy as np
import pytest

import kybos as kb


@kb.kernel
def word(rng: kb.Rng, mask: kb.u32 = 2**32 - 1):
    return rng.bits() & mask


def draw(generator):
    return word.map(4, generator=generator).tolist()


def test_a_launch_advances_a_generator_by_one():
    generator = kb.Generator(42)
    first, second, third = (draw(generator) for _ in range(3))
    assert first != second != third and generator.get_state().position == 3
    assert draw(kb.Generator(42).advance(2)) == third
    assert draw(generator.manual_seed(42)) == first != draw(kb.Generator(42, stream=1))


def test_a_refused_launch_advances_nothing():
    generator = kb.Generator(1)
    with pytest.raises(OverflowError):
        word.map(1, -1, generator=generator)
    assert generator.get_state() == kb.Generator(1).get_state()


def test_a_state_replays_and_runs_a_launch_in_chunks():
    generator = kb.Generator(7).advance(5)
    state = generator.get_state()
    assert draw(state) == draw(state) == draw(generator) != draw(generator)
    assert word.map(range(1, 3), generator=state).tolist() == draw(state)[1:3]
    generator.set_state(state)
    assert draw(generator) == draw(state)
    with pytest.raises(AttributeError):
        state.position = 0
    assert len({state, copy.copy(state), generator.get_state()}) == 2


def test_the_default_generator():
    kb.manual_seed(9)
    own = kb.Generator(9)
    assert [word.map(4).tolist(), draw(None)] == [draw(own), draw(own)]


def test_without_a_seed_the_system_gives_one():
    first, second = kb.Generator(stream=3), kb.Generator()
    assert first.initial_seed() != second.initial_seed()
    assert draw(kb.Generator(first.initial_seed(), stream=3)) == draw(first)


def test_children():
    parent = kb.Generator(3, device="native:cpu:1")
    children = parent.spawn(2) + parent.spawn(1)
    states = [child.get_state() for child in children]
    assert states == [child.get_state() for child in kb.Generator(3).spawn(3)]
    assert len({*states, parent.get_state()}) == 4

    folded = parent.fold_in(1).fold_in(2)
    assert folded.get_state() == parent.advance(9).fold_in(1).fold_in(2).get_state()
    assert folded.get_state() != parent.fold_in(2).fold_in(1).get_state()
    assert folded.device == children[0].device == kb.Device("native:cpu:1")
    assert kb.Generator().device is None


@pytest.mark.parametrize(
    "duplicate",
    [
        kb.Generator.clone,
        copy.copy,
        copy.deepcopy,
        lambda x: pickle.loads(pickle.dumps(x)),
        lambda x: pickle.loads(pickle.dumps(x, 0)),
    ],
)
def test_a_copy_is_independent(duplicate):
    original = kb.Generator(2**64 - 1, stream=5, device=kb.Queue("native:cpu:1"))
    original.advance(3).spawn(2)
    twin = duplicate(original)
    assert (twin.get_state(), twin.device) == (original.get_state(), original.device)
    assert draw(twin) == draw(original)


@pytest.mark.parametrize("seed", [-1, 2**64, np.int8(-3)])
def test_seeds_outside_64_bits_are_refused(seed):
    generator = kb.Generator(0)
    for use in (
        kb.Generator,
        lambda x: kb.Generator(0, stream=x),
        kb.manual_seed,
        generator.manual_seed,
        generator.advance,
        generator.fold_in,
        generator.spawn,
    ):
        with pytest.raises(ValueError, match=rf"\[0, 2\*\*64\), not {seed}"):
            use(seed)


def test_other_misuses():
    with pytest.raises(TypeError, match="seed must be an integer, not float"):
        kb.Generator(1.0)
    with pytest.raises(TypeError, match="get_state"):
        kb.Generator().set_state(kb.Generator())
    with pytest.raises(OverflowError, match="positions end"):
        kb.Generator().advance(2**64 - 1).advance(1)
    stored = pickle.dumps(kb.Generator(0x4141414141414141).get_state())
    with pytest.raises(ValueError, match="generator state"):
        pickle.loads(stored.replace(b"AAAAAAAA", b"AAAAAAAB"))

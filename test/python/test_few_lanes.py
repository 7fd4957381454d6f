"""A branch with a loop or a sampler gives the same, however many lanes take it."""

import numpy as np
import pytest

import kybos as kb
from model import streams

ITEMS = 2000
TARGETS = kb.Device("native").default_queue.targets


@pytest.fixture(params=TARGETS)
def queue(request):
    return kb.Queue("native", target=request.param)


@kb.kernel
def branching(i: kb.Index, one_in: int, bad: int, born: kb.Bank[kb.i64]):
    total, small = 0, kb.i32(i)
    for step in range(60 if i % 29 == 3 else i % 4):
        is_odd = (i + step) % 2 == 1
        if (i * 7 + step) % one_in == 0:
            for child in range((i + step) & 3):
                assert child < 2 or i < bad
                born.append(1000 * i + 4 * step + child)
                total += child if is_odd else -step
                small ^= kb.i32(total)
    return total + small


def branch_in_python(i, one_in, bad, born):
    total, small = 0, i
    for step in range(60 if i % 29 == 3 else i % 4):
        for child in range((i + step) & 3 if (i * 7 + step) % one_in == 0 else 0):
            if child == 2 and i >= bad:
                return None
            born.append(1000 * i + 4 * step + child)
            total += child if (i + step) % 2 else -step
            small ^= total
    return total + small


@pytest.mark.parametrize("one_in", [1, 3, 5, 23])
def test_results_and_entries(queue, one_in):
    born, entries = kb.Bank(kb.i64), []
    found = branching.map(ITEMS, one_in, ITEMS, born, device=queue)
    expected = [branch_in_python(i, one_in, ITEMS, entries) for i in range(ITEMS)]
    np.testing.assert_array_equal(found, expected)
    assert born.array().tolist() == entries


@pytest.mark.parametrize("bad", [0, 1500])
def test_the_lowest_failure_is_named(queue, bad):
    item = next(i for i in range(ITEMS) if branch_in_python(i, 23, bad, []) is None)
    born = kb.Bank(kb.i64)
    with pytest.raises(AssertionError, match=rf"item {item}\b"):
        np.asarray(branching.map(ITEMS, 23, bad, born, device=queue))
    assert len(born) == 0


@kb.kernel(default_float=kb.f64)
def losses(i: kb.Index, rng: kb.Rng, one_in: int, shapes: kb.Array[float]):
    total = 0.0
    for step in range(len(shapes)):
        if (i * 7 + step) % one_in == 0:
            total += rng.gamma(shapes[step], 2.0)
    return total


@pytest.mark.parametrize("one_in", [1, 9, 23])
def test_a_sampler_that_few_lanes_reach(queue, one_in):
    shapes, expected = np.array([0.5, 1.0, 7.0]), np.zeros(300)
    for i in range(len(expected)):
        rng = streams.ItemRng.of_launch(streams.Stream(5, 0), 0, i)
        for step, shape in enumerate(shapes):
            if (i * 7 + step) % one_in == 0:
                expected[i] += rng.draw("gamma", np.float64, shape, np.float64(2))
    found = losses.map(300, one_in, shapes, generator=kb.Generator(5), device=queue)
    np.testing.assert_array_equal(found, expected)


def test_a_bad_parameter_in_one_of_few_lanes(queue):
    shapes = np.array([1.0, -1.0])
    with pytest.raises(ValueError, match=r"(?s)`shape` must be.*item 13\b"):
        losses.sum(300, 23, shapes, generator=kb.Generator(5), device=queue)

"""Every rank ends with the tallies and banks that one process would have."""

import pickle

import pytest

import kybos as kb


@kb.kernel(default_float=kb.f64)
def walk(i: kb.Index, rng: kb.Rng, failing: int, bins: kb.Tally, out: kb.Bank[float]):
    for _ in range(rng.integers(4)):
        x = rng.normal()
        bins[rng.integers(5)] += x**9
        out.append(x)
    assert i != failing


@kb.kernel
def count(i: kb.Index, first: kb.Tally, second: kb.Tally):
    first[0] += 1
    second[1] += i
    return i


def run(across):
    bins, out, generator = kb.Tally(5, batches=4), kb.Bank(float), kb.Generator(7)
    for items in 1001, range(5, 7):
        walk.launch(items, -1, bins, out, generator=generator, across=across).wait()
    with pytest.raises(AssertionError, match="item 990"):
        walk.launch(1000, 990, bins, out, generator=generator, across=across).wait()
    return (
        pickle.dumps((bins, out)),
        count.sum(10, bins, bins, across=across),
        bins.count,
    )


def test_ranks_share_launches_and_refuse_unlike_tallies():
    def work(rank):
        with pytest.raises(kb.CollectiveError, match=r"`bins` of shape \(5,\) with 2"):
            bins = kb.Tally(5, batches=2 + rank)
            walk.launch(9, -1, bins, kb.Bank(float), across=kb.world())
        return run(kb.world())

    alone = run(None)
    assert alone[1:] == (45, 1013)
    assert run(kb.world()) == alone
    assert kb.spawn(work, nprocs=3) == [alone] * 3

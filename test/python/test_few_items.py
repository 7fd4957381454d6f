"""Narrow code gives the bits of any other, and only long launches compile it."""

import numpy as np
import pytest

import kybos as kb

TARGETS = kb.Device("native").default_queue.targets
BEST, SCALAR = TARGETS[0], TARGETS[-1]
LONG = 6 * 10**6
"""So many trips of a loop of draws take several times as long as a compilation."""

pytestmark = pytest.mark.skipif(BEST == SCALAR, reason="the CPU has no vectors")


def on(target, threads=1):
    return kb.Queue("native", target=target, threads=threads)


def codes_fetched():
    return sum(kb._native.jit_statistics().values())


@kb.kernel(default_float=kb.f64)
def in_phase(rng: kb.Rng, steps: int):
    x = rng.normal()
    earlier = rng.clone()
    for _ in range(steps):
        x = 0.5 * x + rng.normal() + rng.random() * rng.random() - rng.random()
    for _ in range(steps):
        x += earlier.normal() * float(rng.normal(dtype=kb.f32)) + rng.bernoulli(0.3)
    return x


@kb.kernel(default_float=kb.f64)
def out_of_phase(i: kb.Index, rng: kb.Rng, steps: int):
    x = 0.0
    earlier = rng.clone()
    for _ in range(steps if i % 9 == 0 else i % 4):
        if rng.random(dtype=kb.f32) < 0.4:
            x += rng.normal()
        elif x > 0:
            x -= rng.exponential() + earlier.random()
    return x


@pytest.mark.parametrize("kernel", [in_phase, out_of_phase])
@pytest.mark.parametrize("narrow", ["-w1", "-w4", ""])
def test_draws_made_ahead_are_those_made_one_at_a_time(kernel, narrow):
    state, items = kb.Generator(5).get_state(), range(2**32 - 100, 2**32 + 203)
    np.testing.assert_array_equal(
        kernel.map(items, 150, generator=state, device=on(BEST + narrow)),
        kernel.map(items, 150, generator=state, device=on(SCALAR)),
    )


@pytest.mark.parametrize("target", [f"{BEST}-w2", f"{BEST}-w32", f"{SCALAR}-w1", "-w1"])
def test_other_widths_are_refused(target):
    with pytest.raises(ValueError, match="does not run target"):
        on(target)


@pytest.mark.parametrize(("items", "threads"), [(1, 1), (3, 1), (3, 4)])
def test_a_long_launch_starts_again_and_collects_once(items, threads, capsys):
    @kb.kernel
    def heads(i: kb.Index, rng: kb.Rng, n: int, t: kb.Tally, bank: kb.Bank[kb.i64]):
        print(i)
        count = 0
        for step in range(n):
            count += rng.normal() > 0
            if step < 5000:
                t[0] += 1
                bank.append(step)
        return count

    def run(n, queue):
        t, bank = kb.Tally(1), kb.Bank(kb.i64)
        total = heads.sum(items, n, t, bank, generator=kb.Generator(1), device=queue)
        assert t.total[0] == items * min(n, 5000)
        assert bank.array().tolist() == items * list(range(min(n, 5000)))
        assert capsys.readouterr().out.split() == [str(i) for i in range(items)]
        return total

    queue = on(BEST, threads)
    run(1, queue)
    before = codes_fetched()
    run(2, queue)
    assert codes_fetched() == before
    total = run(LONG, queue)
    run(3, queue)
    assert codes_fetched() == before + 1
    assert total == run(LONG, on(SCALAR))


def test_a_launch_that_writes_an_array_runs_once():
    @kb.kernel
    def count(i: kb.Index, rng: kb.Rng, counts: kb.Array[int], millions: float):
        for _ in range(int(millions * 10**6)):
            counts[i] += rng.normal() < 100

    counts, queue = np.zeros(2, int), on(BEST)
    count.launch(2, counts, 0.0, device=queue)
    before = codes_fetched()
    # No argument shows the first launch to be long, but the second knows of it.
    for launches in (1, 2):
        count.launch(2, counts, LONG / 10**6, device=queue)
        assert counts.tolist() == [launches * LONG] * 2
        assert codes_fetched() == before + launches - 1


def test_a_large_argument_brings_narrow_code_at_once():
    @kb.kernel
    def squares(out: kb.Array[int]):
        for t in range(len(out)):
            out[t] = t * t

    out = np.zeros(2**16, int)
    squares.launch(1, out[:10])
    before = codes_fetched()
    squares.launch(1, out)
    assert codes_fetched() == before + 1
    np.testing.assert_array_equal(out, np.arange(2**16) ** 2)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_long_item_fails_before_a_short_one(threads):
    @kb.kernel
    def fail(i: kb.Index, rng: kb.Rng, n: int):
        steps = 0
        while steps < (n if i == 1 else 1) and rng.normal() < 100:
            steps += 1
        assert i == 0, f"item {i} after {steps}"
        return steps

    with pytest.raises(AssertionError, match=f"item 1 after {LONG}"):
        fail.sum(4, LONG, device=on(BEST, threads))


def test_narrow_code_can_be_listed():
    narrow = in_phase.ir("llvm", device=on(BEST + "-w4"))
    assert "<4 x double>" in narrow
    assert narrow != in_phase.ir("llvm", device=on(BEST))

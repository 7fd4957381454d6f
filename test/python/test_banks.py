"""A bank holds what items append, in one order."""

import dataclasses
import pickle
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
import test_tallies

device = test_tallies.device


@dataclasses.dataclass(frozen=True)
class Point:
    x: kb.f32
    y: kb.f64


class Site(NamedTuple):
    cell: kb.u8
    at: Point
    is_last: bool


@kb.kernel
def emit(i: kb.Index, counts: kb.Array[kb.i64], out: kb.Bank[kb.i64]):
    for j in range(counts[i]):
        out.append(i * 10**6 + j)
    assert counts[i] >= 0


def expected(counts, items):
    return [i * 10**6 + j for i in items for j in range(counts[i])]


def test_entries_go_by_launch_then_item_then_appending(device):
    counts, out = np.random.default_rng(0).poisson(2, 50000), kb.Bank(kb.i64)
    assert len(out) == 0 and out.array().shape == (0,)
    for items in range(20000, 50000), range(20000):
        emit.launch(items, counts, out, device=device)
    order = [*range(20000, 50000), *range(20000)]
    assert out.array().tolist() == expected(counts, order)
    assert len(out) == counts.sum()
    out.clear()
    assert len(out) == 0


def test_a_burst_late_in_a_launch_loses_nothing_and_repeats_nothing(device):
    @kb.kernel
    def burst(i: kb.Index, runs: kb.Array[kb.i32], out: kb.Bank[kb.i64], t: kb.Tally):
        runs[i] += 1
        t[0] += 1
        for j in range(9000 if i >= 199980 else int(i % 5000 == 0)):
            out.append(i * 10**6 + j)
            t[1] += 1e-200
        return i

    counts = [9000 if i >= 199980 else i % 5000 == 0 for i in range(200000)]
    runs, out, t = np.zeros(200000, np.int32), kb.Bank(int), kb.Tally(2)
    assert burst.sum(200000, runs, out, t, device=device) == sum(range(200000))
    assert out.array().tolist() == expected(counts, range(200000))
    assert (runs == 1).all()
    assert t.total.tolist() == [200000, len(out) * 1e-200]


def test_records_come_back_as_a_structured_array(device):
    @kb.kernel
    def split(i: kb.Index, sites: kb.Bank[Site]):
        for j in range(i % 3):
            sites.append(Site(kb.u8(200 + i), Point(kb.f32(j), -i / 4), j == i % 3 - 1))

    sites = kb.Bank(Site, device=device)
    split.launch(6, sites)
    wanted = [
        (200 + i, (j, -i / 4), j == i % 3 - 1) for i in range(6) for j in range(i % 3)
    ]
    dtype = [("cell", "u1"), ("at", [("x", "f4"), ("y", "f8")]), ("is_last", "?")]
    restored = pickle.loads(pickle.dumps(sites))
    for bank in sites, restored:
        assert bank.array().dtype == np.dtype(dtype)
        assert bank.array().tolist() == wanted
    split.launch(6, restored)
    assert restored.array().tolist() == wanted * 2


def test_a_failed_launch_changes_nothing(device):
    counts, out = np.full(5000, 3), kb.Bank(int)
    counts[-1] = -1
    emit.launch(2, counts, out, device=device)
    with pytest.raises(AssertionError, match="item 4999"):
        emit.launch(5000, counts, out, device=device)
    assert out.array().tolist() == expected(counts, range(2))


def test_running_out_of_memory_changes_nothing(run_python):
    run_python("""
        import resource
        import kybos as kb

        @kb.kernel
        def flood(i: kb.Index, count: int, out: kb.Bank[int]):
            for j in range(count):
                out.append(j)

        out = kb.Bank(int, device="native")
        flood.launch(1, 3, out).wait()
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**28, resource.RLIM_INFINITY))
        try:
            flood.launch(1, 10**15, out).wait()
        except MemoryError:
            flood.launch(1, 2, out)
        assert out.array().tolist() == [0, 1, 2, 0, 1]
    """)


def test_bad_banks_are_refused():
    class Other(NamedTuple):
        y: kb.f32
        x: kb.f64

    @kb.kernel
    def twice(first: kb.Bank[Point], second: kb.Bank[Point]):
        first.append(Point(kb.f32(1), 2.0))

    for kind in None, list, "not a type":
        with pytest.raises(TypeError, match="a bank holds numbers"):
            kb.Bank(kind)
    with pytest.raises(TypeError, match="expected a bank of i64, got one of f64"):
        emit.launch(1, np.ones(1, int), kb.Bank(float))
    points = kb.Bank(Point)
    with pytest.raises(TypeError, match=r"got one of records \(y: f32, x: f64\)"):
        twice.launch(1, points, kb.Bank(Other))
    with pytest.raises(ValueError, match="same bank as `first`"):
        twice.launch(1, points, points)


def test_a_kernel_appends_only_what_the_bank_holds():
    def bare(out: kb.Bank):
        out.append(1)

    def narrows(x: kb.f64, out: kb.Bank[kb.f32]):
        out.append(x)

    def number(out: kb.Bank[Point]):
        out.append(1.0)

    for function, message in [
        (bare, r"say what `out` holds"),
        (narrows, r"an entry of `out` is f32.*kb.f32\(\.\.\.\)"),
        (number, r"out.append\(Point\(\.\.\.\)\)"),
    ]:
        with pytest.raises(kb.CompileError, match=message):
            kb.kernel(function).ir()


@pytest.mark.parametrize("first", [0, 2**63 - 1 - 10**5])
@pytest.mark.parametrize("one_in", [1, 500])
def test_entries_keep_their_order_across_many_chunks(first, one_in):
    @kb.kernel
    def count_down(i: kb.Index, first: int, one_in: int, born: kb.Bank[kb.i64]):
        left = 40 if (i - first) % 29 == 3 else 1
        while left > 0:
            left -= 1
            if (i - first) % one_in == 0:
                born.append(64 * (i - first) + left)

    born = kb.Bank(kb.i64)
    count_down.launch(range(first, first + 10**5), first, one_in, born)
    expected = [
        64 * i + left
        for i in range(0, 10**5, one_in)
        for left in reversed(range(40 if i % 29 == 3 else 1))
    ]
    assert born.array().tolist() == expected

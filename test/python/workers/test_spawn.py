from __future__ import annotations

import os
import socket
import sys
from typing import Any, Literal

import numpy as np
import pytest

import kybos as kb
from kybos import Index, Rng, f32, f64


@kb.func
def twice(x: f32) -> f32:
    return 2 * x


@kb.kernel
def noise(rng: Rng) -> f32:
    unused: f64 = 0.0  # noqa: F841
    return twice(rng.normal())


def test_one_rank_is_a_plain_call():
    marker = object()
    call = lambda rank, x: (rank, os.getpid(), kb.world().size, x)  # noqa: E731
    assert kb.spawn(call, (marker,), nprocs=1) == [(0, os.getpid(), 1, marker)]
    with pytest.raises(ZeroDivisionError):
        kb.spawn(lambda rank: 1 / rank, nprocs=1)


def test_ranks_receive_closures_kernels_and_arrays():
    offset = 10

    @kb.vectorize
    def shift(x):
        return x + offset

    def work(rank, values):
        total = noise.sum(100, generator=kb.Generator(1))
        return os.getpid(), total, shift(values[rank:]), kb._native.jit_statistics()

    expected = noise.sum(100, generator=kb.Generator(1))
    shift(kb.asarray(np.arange(3)))
    pids, totals, arrays, counts = zip(
        *kb.spawn(work, (kb.asarray(np.arange(3)),), nprocs=3), strict=True
    )
    assert len({os.getpid(), *pids}) == 4
    assert totals == (expected,) * 3
    assert [np.asarray(a).tolist() for a in arrays] == [[10, 11, 12], [11, 12], [12]]
    assert [count["compilations"] for count in counts] == [0, 0, 0]


def test_a_rank_can_define_kernels():
    def work(rank):
        @kb.kernel
        def shifted(i: Index) -> f32:
            return i + rank

        return shifted.sum(4)

    assert kb.spawn(work, nprocs=2) == [6.0, 10.0]


def test_a_rank_can_read_annotations_from_typing():
    @kb.kernel
    def corner(grid: kb.Array[f32, Literal[2]]) -> Any:
        return grid[-1, -1]

    def work(rank):
        return corner.sum(3, np.eye(2, dtype=f32))

    assert kb.spawn(work, nprocs=2) == [3.0, 3.0]


def where(rank):
    queue = kb.get_current_queue()
    return queue.device.filter_string, queue.threads


def test_ranks_spread_over_devices_and_share_the_threads():
    assert kb.spawn(where) == [("native:cpu:0", 2), ("native:cpu:1", 2)]
    with kb.device_context("native:cpu:1"):
        assert kb.spawn(where, nprocs=3) == [
            ("native:cpu:1", 2),
            ("native:cpu:0", 1),
            ("native:cpu:1", 1),
        ]


def test_ranks_start_on_the_parents_backend_after_it_computed_there(other_device):
    def work(rank):
        return kb.get_current_backend(), noise.sum(99, generator=kb.Generator(1))

    with kb.device_context(other_device):
        before = work(0)
        assert kb.spawn(work, nprocs=2) == [before] * 2
        assert work(0) == before


def test_default_generators_are_children_whatever_nprocs_is():
    def draw(rank):
        return noise.sum(10)

    kb.manual_seed(5)
    children = [noise.sum(10, generator=g) for g in kb.Generator(5).spawn(2)]
    assert kb.spawn(draw, nprocs=2) == children
    second = kb.spawn(draw, nprocs=1)
    assert second[0] not in children
    kb.manual_seed(5)
    assert kb.spawn(draw, nprocs=1) == children[:1]
    assert kb.spawn(draw, nprocs=1) == second
    assert noise.sum(10) == noise.sum(10, generator=kb.Generator(5))


def test_prints_reach_the_parents_streams_in_whole_lines(capsys):
    def talk(rank):
        for line in range(200):
            print("rank", rank, "line", line, "é")
        os.write(2, b"from C")

    kb.spawn(talk, nprocs=2)
    out, err = capsys.readouterr()
    expected = [f"rank {r} line {n} é" for r in range(2) for n in range(200)]
    assert sorted(out.splitlines()) == sorted(expected)
    assert err == "from C" * 2


def test_a_script_needs_no_guard_and_runs_once(run_python):
    result = run_python("""
        import kybos as kb
        print("top level")

        @kb.kernel
        def item(i: kb.Index):
            return i

        print(kb.spawn(lambda rank: item.sum(10, across=kb.world()), nprocs=2))
    """)
    assert result.stdout == "top level\n[45, 45]\n"


def test_ranks_have_only_local_sockets_and_the_parent_keeps_no_descriptor():
    def families(rank):
        kb.world().barrier()
        found = []
        for name in os.listdir("/proc/self/fd"):
            path = f"/proc/self/fd/{name}"
            if os.path.islink(path) and os.readlink(path).startswith("socket:"):
                with socket.socket(fileno=os.dup(int(name))) as end:
                    found.append((end.family, end.getsockname()))
        return found

    before = os.listdir("/proc/self/fd")
    assert kb.spawn(families, nprocs=2) == [[(socket.AF_UNIX, "")]] * 2
    assert os.listdir("/proc/self/fd") == before


def test_bad_arguments():
    with pytest.raises(ValueError, match="at least 1, not 0"):
        kb.spawn(where, nprocs=0)
    with pytest.raises(TypeError, match="needs a function"):
        kb.spawn(None)
    with pytest.raises(TypeError, match=r"write args=\(x,\)"):
        kb.spawn(where, 5)
    with pytest.raises(TypeError, match="while pickling spawn's function"):
        kb.spawn(where, (sys._getframe(),), nprocs=2)
    with pytest.raises(kb.RankError, match="spawn cannot be called from rank"):
        kb.spawn(lambda rank: kb.spawn(where), nprocs=2)


@pytest.mark.full
def test_more_ranks_than_the_descriptor_limit_suggests(run_python):
    result = run_python("""
        import resource, kybos as kb
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))
        print(set(kb.spawn(lambda rank: kb.world().all_reduce(rank), nprocs=24)))
    """)
    assert result.stdout == "{276}\n"

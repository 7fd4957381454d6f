import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import kybos as kb

FOR_EVER = 600


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2][1] != "Z"
    return False


def assert_all_end(pids):
    deadline = time.monotonic() + 5
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def raise_error():
    raise KeyError("the cause")


@pytest.mark.parametrize(
    ("end", "message", "number"),
    [
        (
            raise_error,
            r"(?s)rank 1 raised.*in raise_error.*KeyError: 'the cause'",
            None,
        ),
        (lambda: os.kill(os.getpid(), 9), "rank 1 was killed by SIGKILL", 9),
        (lambda: os._exit(0), "rank 1 exited with status 0 before it returned", None),
        (sys.exit, "(?s)rank 1 raised.*SystemExit", None),
        (lambda: None, "rank 1 returned while rank 0 was waiting for it", None),
        (threading.Lock, "rank 1 returned a value that cannot be pickled", None),
    ],
    ids=["raises", "is killed", "vanishes", "exits", "returns", "cannot report"],
)
def test_the_parent_names_the_rank_and_leaves_no_process(end, message, number, capsys):
    def work(rank):
        print(os.getpid(), subprocess.Popen(["sleep", str(FOR_EVER)]).pid)
        kb.world().barrier()
        if rank == 0:
            kb.world().barrier()
        if rank == 1:
            print(time.monotonic(), file=sys.stderr)
            return end()
        time.sleep(FOR_EVER)

    with pytest.raises(kb.RankError, match=message) as caught:
        kb.spawn(work, nprocs=3)
    out, err = capsys.readouterr()
    assert time.monotonic() - float(err.split()[0]) < 5
    assert (caught.value.rank, caught.value.signal) == (1, number)
    assert len(out.split()) == 6
    assert_all_end(out.split())


def test_the_exception_is_the_cause_and_the_next_spawn_works():
    with pytest.raises(kb.RankError) as caught:
        kb.spawn(lambda rank: rank and raise_error(), nprocs=2)
    assert caught.value.__cause__.args == ("the cause",)
    assert kb.spawn(lambda rank: kb.world().all_reduce(rank), nprocs=2) == [1, 1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_or_the_parents_death_ends_all_ranks(write_file, number):
    script = write_file(
        "script.py",
        f"""
        import os, signal, subprocess, time, kybos as kb
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def work(rank):
            print(os.getpid(), subprocess.Popen(["sleep", "{FOR_EVER}"]).pid)
            kb.world().barrier() if rank else time.sleep({FOR_EVER})

        try:
            kb.spawn(work, nprocs=2)
        except KeyboardInterrupt:
            print(kb.spawn(lambda rank: rank, nprocs=2))
        """,
    )
    with subprocess.Popen(
        [sys.executable, script], stdout=subprocess.PIPE, text=True
    ) as parent:
        pids = (parent.stdout.readline() + parent.stdout.readline()).split()
        assert len(pids) == 4 and all(map(is_running, pids))
        parent.send_signal(number)
        assert_all_end(pids)
        assert parent.stdout.read() == ("[0, 1]\n" if number == signal.SIGINT else "")


def test_a_wait_in_a_collective_can_be_interrupted():
    def work(rank):
        if rank == 1:
            time.sleep(FOR_EVER)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            kb.world().barrier()
        kb.world().barrier()

    with pytest.raises(kb.RankError, match="rank 0 was interrupted in barrier"):
        kb.spawn(work, nprocs=2)


def test_a_result_that_cannot_be_read_names_its_rank_and_its_cause():
    class Picky(Exception):
        def __init__(self, first, second):
            super().__init__(first)

    @kb.kernel
    def read(i: kb.Index, a: kb.Array[kb.f64]):
        return a[i]

    with pytest.raises(kb.RankError, match=r"rank 1 returned .* cannot be unpickled"):
        kb.spawn(lambda rank: rank and Picky(1, 2), nprocs=2)
    with pytest.raises(kb.RankError, match="(?s)a launch that failed.*IndexError"):
        kb.spawn(lambda rank: read.map(10, kb.zeros(2)), nprocs=2)

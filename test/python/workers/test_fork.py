import textwrap

import pytest

PRELUDE = """
    import multiprocessing, os, signal, threading, time, traceback
    import kybos as kb

    def scaled(factor):
        def draw(rng: kb.Rng):
            return factor * rng.normal()
        return kb.kernel(draw)

    def fork(check):
        if pid := os.fork():
            return pid
        signal.alarm(60)
        try:
            check()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def join(*pids):
        assert [os.waitpid(pid, 0)[1] for pid in pids] == [0] * len(pids)
"""


@pytest.fixture
def run_forking(run_python):
    return lambda source, **environment: run_python(
        textwrap.dedent(PRELUDE) + textwrap.dedent(source), **environment
    )


def test_a_pool_computes_and_compiles_with_its_own_default_streams(run_forking):
    run_forking("""
        def work(_):
            return scaled(4).sum(10**5, generator=kb.Generator(1)), scaled(1).sum(9)

        expected = 4 * scaled(1).sum(10**5, generator=kb.Generator(1))
        kb.manual_seed(0)
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            totals, own = zip(*pool.map(work, range(3), chunksize=1))
        assert totals == (expected,) * 3
        assert len({*own, scaled(1).sum(9)}) == 4
    """)


def test_forks_while_another_thread_imports_compiles_and_launches(
    run_forking, tmp_path
):
    run_forking(
        """
        def work():
            for factor in range(100, 104):
                scaled(factor).sum(10**7)

        def check():
            one, two = (scaled(f).sum(99, generator=kb.Generator(1)) for f in (1, 2))
            assert two == 2 * one != 0

        busy = threading.Thread(target=work)
        busy.start()
        children = []
        for _ in range(12):
            time.sleep(0.004)
            children.append(fork(check))
        join(*children)
        busy.join()
        """,
        KYBOS_CACHE_DIR=str(tmp_path / "empty"),
    )


def test_a_driver_that_cannot_survive_says_where_it_was_opened(
    run_forking, other_device
):
    result = run_forking(f"""
        device = kb.Device("{other_device.backend}")
        expected = scaled(1).sum(9, generator=kb.Generator(1), device=device)

        def check():
            try:
                scaled(1).sum(9, device=device)
            except kb.DeviceError as error:
                print(error, flush=True)
            assert scaled(1).sum(9, generator=kb.Generator(1)) == expected

        join(fork(check))
    """)
    assert "cannot be used after a fork" in result.stdout
    assert f"script.py:{PRELUDE.count(chr(10)) + 2}," in result.stdout
    assert "start workers as new processes" in result.stdout


def test_a_ranks_child_knows_the_rank_but_cannot_speak_for_it(run_forking):
    run_forking("""
        def work(rank):
            def check():
                assert (kb.world().rank, kb.world().size) == (rank, 2)
                try:
                    kb.world().barrier()
                except kb.CollectiveError as error:
                    assert f"forked from rank {rank}" in str(error)
                else:
                    raise AssertionError

            join(fork(check))
            return kb.world().all_reduce(1)

        assert kb.spawn(work, nprocs=2) == [2, 2]
    """)


def test_a_forked_child_can_spawn(run_forking):
    run_forking("""
        def check():
            assert kb.spawn(lambda rank: kb.world().all_reduce(1), nprocs=2) == [2, 2]

        scaled(1).sum(10**5)
        join(fork(check))
    """)


def test_a_ranks_child_samples_the_ranks_share(run_forking):
    run_forking("""
        def work(rank):
            def check():
                sampler = kb.DistributedSampler(6, shuffle=False)
                assert list(sampler) == [rank, rank + 2, rank + 4]

            join(fork(check))

        kb.spawn(work, nprocs=2)
    """)

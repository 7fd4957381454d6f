"""`across=` an executor gives the bits of one process, whatever its workers do."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb

TABLE = np.random.default_rng(0).normal(size=50_000)


class Site(NamedTuple):
    x: float
    step: int


@kb.kernel(default_float=kb.f64)
def noisy(i: kb.Index, rng: kb.Rng, table: kb.Array[float], scale: float):
    x = rng.normal()
    return scale * x**3 + table[i % len(table)], x, rng.integers(100)


@kb.kernel(default_float=kb.f64)
def walk(i: kb.Index, rng: kb.Rng, failing: int, bins: kb.Tally, out: kb.Bank[Site]):
    for step in range(rng.integers(4)):
        x = rng.normal()
        bins[rng.integers(5)] += x**9
        out.append(Site(x, step))
    assert i < failing


@kb.kernel
def count(i: kb.Index, first: kb.Tally, second: kb.Tally):
    first[0] += 1
    second[1] += i
    return i


@kb.kernel
def look_up(i: kb.Index, table: kb.Array[float]):
    return table[i % len(table)]


def ask_everything(across):
    generator = kb.Generator(3)
    options = {"generator": generator, "across": across}
    bins, out = kb.Tally(5, batches=4), kb.Bank(Site)
    for items in 1001, range(5, 7), 0:
        walk.launch(items, 2000, bins, out, **options).wait()
    with pytest.raises(AssertionError, match="item 600") as failure:
        walk.launch(1000, 600, bins, out, **options).wait()
    sample = noisy.sample(20_000, TABLE, 2.0, **options)
    answers = [
        str(failure.value),
        (bins, out, count.sum(10, bins, bins, across=across)),
        noisy.sum(range(7, 9001), TABLE, scale=0.5, **options),
        noisy.mean(9001, TABLE, 0.5, **options),
        (sample[10:].mean(control=(1, 0.0)), sample.mean(stderr=0.5), sample.cov()),
        (sample.argmin(), sample.max(), sample.find_nonfinite()),
        (sample.quantile([0.01, 0.5]), sample.result(0).tail_mean(0.99)),
        sample.result(2).histogram(7),
        sample[:500].result(0).grad("scale"),
        look_up.sample(500, TABLE[:9], **options).value_and_grad("table"),
        generator.get_state(),
    ]
    return [pickle.dumps(answer) for answer in answers]


@pytest.fixture(scope="module")
def alone():
    return ask_everything(None)


class Watched(ThreadPoolExecutor):
    """Calls `before(chunk)` on the worker, ahead of each chunk."""

    def __init__(self, workers, before):
        super().__init__(workers)
        self.before = before

    def submit(self, function, errand, chunk, *rest):
        def run():
            self.before(range(*chunk))
            return function(errand, chunk, *rest)

        return super().submit(run)


class Weighed(ProcessPoolExecutor):
    """Counts the bytes that it is given."""

    sent = 0

    def submit(self, *call):
        self.sent += len(pickle.dumps(call))
        return super().submit(*call)


def forking(kind=ProcessPoolExecutor):
    return kind(2, mp_context=multiprocessing.get_context("fork"))


@pytest.mark.parametrize("make", [lambda: ThreadPoolExecutor(3), forking])
def test_every_answer_has_the_bits_of_one_process(make, alone):
    with make() as pool:
        assert ask_everything(pool) == alone


@pytest.mark.parametrize("generator", [kb.Sobol(1), kb.Generator(1, engine="sfc64")])
def test_the_engine_travels(generator):
    call, state = (4096, TABLE, 1.0), generator.get_state()
    with ThreadPoolExecutor(2) as pool:
        shared = noisy.mean(*call, generator=state, across=pool)
    assert pickle.dumps(shared) == pickle.dumps(noisy.mean(*call, generator=state))


def test_a_stuck_worker_holds_up_only_its_own_chunk():
    chunks, others_are_done = [], threading.Event()

    def before(chunk):
        chunks.append(chunk)
        if chunk.stop == 100_000:
            others_are_done.set()
        if chunk.start == 0:
            assert others_are_done.wait(60)

    bank, expected = kb.Bank(Site), kb.Bank(Site)
    with Watched(2, before) as pool:
        for out, across in (bank, pool), (expected, None):
            call = 100_000, 100_000, kb.Tally(5), out
            walk.launch(*call, generator=kb.Generator(1), across=across).wait()
    assert len(min(chunks, key=lambda chunk: chunk.start)) < 5000
    assert sum(map(len, chunks)) == 100_000
    assert bank.array().tobytes() == expected.array().tobytes()


def test_a_late_failure_of_a_lower_item_wins_and_prints_stay_in_order(capsys):
    @kb.kernel
    def talk(i: kb.Index):
        print(i)
        assert i != 3 and i != 30
        return i

    pool = Watched(2, lambda chunk: time.sleep(0.3 if 3 in chunk else 0))
    with pool, pytest.raises(AssertionError, match="in item 3\n"):
        talk.sum(64, across=pool)
    assert capsys.readouterr().out == "0\n1\n2\n3\n"


def test_a_lost_chunk_is_run_again_but_not_for_ever():
    losses = [1]

    def before(chunk):
        if 500 in chunk and losses[0]:
            losses[0] -= 1
            raise ConnectionError("the worker has gone")

    bins = kb.Tally(2)
    with Watched(2, before) as pool:
        assert count.sum(1000, bins, bins, across=pool) == 499_500
        losses[0] = 99
        with pytest.raises(ConnectionError):
            count.sum(1000, bins, bins, across=pool)
    assert (bins.count, losses[0]) == (1000, 95)


def test_a_killed_process_costs_only_the_chunks_that_are_left():
    class Killing(ProcessPoolExecutor):
        submitted = 0

        def submit(self, *call):
            self.submitted += 1
            if self.submitted == 3:
                return super().submit(signal.raise_signal, signal.SIGKILL)
            return super().submit(*call)

    bins = kb.Tally(2)
    with forking(Killing) as pool:
        with pytest.warns(RuntimeWarning, match="a worker has died"):
            assert count.sum(100_000, bins, bins, across=pool) == 4_999_950_000
        with pytest.raises(BrokenProcessPool):
            count.sum(10, bins, bins, across=pool)
    assert bins.total.tolist() == [100_000, 4_999_950_000]


def test_a_large_array_is_not_sent_with_each_chunk():
    table = np.arange(500_000.0)
    with forking(Weighed) as pool:
        sample = look_up.sample(len(table), table, across=pool)
        assert (sample.quantile(0.5), sample.sum()) == (249_999, table.sum())
        assert look_up.sum(10**6, table, across=pool) == 2 * table.sum()
        # A race may send it to a worker that has it, and so once more.
        assert pool.sent < 4.5 * table.nbytes
        table[0], pool.sent = 7, 0
        assert look_up.sum(1, table, across=pool) == 7
        pool.sent = 0
        assert look_up.sum(9, np.broadcast_to(2.0, 10**9), across=pool) == 18
        assert pool.sent < 100_000


def test_a_worker_keeps_few_spare_arrays(monkeypatch):
    monkeypatch.setattr("kybos._workers.errands._MOST_SPARE_BYTES", TABLE.nbytes)
    tables, was_sent = [TABLE + 1, TABLE + 2, TABLE + 3], []
    with Weighed(1, mp_context=multiprocessing.get_context("fork")) as pool:
        for j in 0, 1, 0, 2, 0, 1:
            pool.sent = 0
            assert look_up.sum(1, tables[j], across=pool) == tables[j][0]
            was_sent.append(pool.sent > TABLE.nbytes)
    assert was_sent == [True, True, False, True, False, True]


def test_what_cannot_be_shared_is_refused_before_the_generator_advances():
    @kb.kernel
    def store(i: kb.Index, rng: kb.Rng, out: kb.Array[kb.f32]):
        out[i] = rng.random()

    generator, out = kb.Generator(1), kb.zeros(4, kb.f32)
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(TypeError, match=r"writes the array `out`.*tally"):
            store.launch(4, out, generator=generator, across=pool)
        with pytest.raises(TypeError, match="expected an array of f64"):
            noisy.sum(4, out, 1.0, generator=generator, across=pool)
    with pytest.raises(TypeError, match="Executor or a Dask Client, not int"):
        noisy.sum(4, TABLE, 1.0, generator=generator, across=2)
    assert generator.get_state().position == 0


def test_a_named_device_is_used_by_the_workers(other_device):
    class Spy(ThreadPoolExecutor):
        def submit(self, function, errand, *rest):
            assert kb.Device(errand.device).backend == other_device.backend
            return super().submit(function, errand, *rest)

    with Spy(2) as pool:
        total = look_up.sum(1000, TABLE, device=other_device, across=pool)
    assert total == look_up.sum(1000, TABLE)


def test_ctrl_c_leaves_the_tally_as_it_was():
    release, bins = threading.Event(), kb.Tally(2)

    def before(chunk):
        if chunk.stop == 1000:
            os.kill(os.getpid(), signal.SIGUSR1)
            release.wait(60)

    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with Watched(1, before) as pool:
        try:
            with pytest.raises(KeyboardInterrupt):
                count.sum(1000, bins, bins, across=pool)
        finally:
            release.set()
            signal.signal(signal.SIGUSR1, previous)
    assert bins.count == 0


@pytest.fixture
def cluster(need, tmp_path):
    """It starts without workers."""
    with need("distributed").LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as cluster:
        yield cluster


@pytest.mark.parametrize("is_caller_slow", [False, True])
def test_dask_workers_that_join_late_get_chunks_and_the_array_once(
    need, cluster, is_caller_slow
):
    table = np.arange(4e6)

    class Growing(need("distributed").Client):
        """Adds a worker at the first chunk, and another once that has the array."""

        sent, scatters = (), 0

        def submit(self, function, errand, chunk, *rest, **options):
            if not self.sent or (chunk[0] > 0 and len(cluster.workers) == 1):
                cluster.scale(count := len(cluster.workers) + 1)
                self.wait_for_workers(count, timeout=60)
                time.sleep(2)  # So that Kybos counts the workers again.
            if is_caller_slow and self.sent:
                # Every worker is then idle, so Dask may choose any. At worst it
                # chooses the new one again, whose request is still unread.
                self.sent[-1].exception(timeout=60)
                options.setdefault("workers", [0 if len(self.sent) < 4 else 1])
            future = super().submit(function, errand, chunk, *rest, **options)
            self.sent += (future,)
            return future

        def scatter(self, *arguments, **options):
            self.scatters += 1
            return super().scatter(*arguments, **options)

    with Growing(cluster) as client:
        assert look_up.sum(8 * 10**7, table, across=client) == 20 * table.sum()
        places = client.who_has(client.sent)
        replies = [(places[x.key][0], x.result().outcome) for x in client.sent]
        workers = sorted(client.nthreads())
        logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
    assert sorted(worker for worker, outcome in replies if not outcome) == workers
    assert sum(x["total"] for log in logs.values() for x in log) // table.nbytes == 1
    assert sorted({worker for worker, outcome in replies if outcome}) == workers
    assert (len(workers), client.scatters) == (2, 1)


def test_a_chunk_leaves_a_dask_worker_that_another_task_has_taken(need, cluster):
    distributed = need("distributed")
    cluster.scale(2)

    def block():
        begun.set()
        return release.wait(60)

    class Shared(distributed.Client):
        """Blocks the first worker for which a chunk without the array is meant."""

        blocker = None

        def submit(self, function, *arguments, **options):
            if "workers" in options and not arguments[-1] and not self.blocker:
                self.blocker = super().submit(block, workers=options["workers"])
                assert begun.wait(60)
            return super().submit(function, *arguments, **options)

    with Shared(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        begun, release = distributed.Event(), distributed.Event()
        assert look_up.sum(10**7, TABLE, across=client) == look_up.sum(10**7, TABLE)
        release.set()
        assert client.blocker.result(60), "the launch waited for the other task"


def test_a_dask_cluster_survives_the_loss_of_a_worker(need, alone, cluster):
    distributed = need("distributed")
    cluster.scale(2)

    class Killing(distributed.Client):
        """Kills a worker, once it is given a chunk of the items from 10**6 on."""

        victims = ()

        def submit(self, function, *arguments, **options):
            future = super().submit(function, *arguments, **options)
            if self.victims and arguments[1][1] > 10**6:
                os.kill(self.victims.pop(), signal.SIGKILL)
            return future

    def define_and_sum(scale):
        @kb.kernel
        def scaled(i: kb.Index):
            return scale * i

        return scaled.sum(4)

    @kb.kernel
    def item(i: kb.Index):
        return i

    with Killing(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        assert ask_everything(client) == alone
        assert client.submit(define_and_sum, 3).result(60) == 18
        assert client.submit(item.sum, 4).result(60) == 6
        client.victims = list(client.run(os.getpid).values())[:1]
        assert look_up.sum(10**7, TABLE, across=client) == look_up.sum(10**7, TABLE)
        assert not client.victims

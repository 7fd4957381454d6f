"""Judges modules in worker processes, so that a crash is one more fault."""

import collections
import itertools
import multiprocessing
import os
import queue
import signal
import tempfile
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from differential.generator.kernels import write_module
from differential.generator.signatures import FAMILY
from differential.gradients import judge as gradients
from differential.judge import Fault, Trial
from differential.reducer import reduce

CPU_SECONDS = 300
"""For one module. A process that is stopped or starved uses none."""
MODULES_A_WORKER = 100
SUMS_EVERY = 12
"""Families between sums on a GPU driver, which compiles them as slowly as a module."""


def batches(seeds, size):
    groups = itertools.groupby(seeds, lambda s: (s // FAMILY, s % FAMILY // size))
    return [list(group) for _, group in groups]


def judge(seeds, targets):
    """The faults, and counts of what was done."""
    with_sums = seeds[0] // FAMILY % SUMS_EVERY == 0
    with Trial(write_module(seeds), len(seeds) > 1) as trial:
        faults = [x for seed in seeds for x in trial.faults(seed, targets, with_sums)]
    return faults, trial.tally


def reduced(seeds, fault):
    """A small module with the fault. `seeds` are those of the one that had it."""

    def has_fault(source):
        try:
            with Trial(source, len(seeds) > 1) as trial:
                with_sums = fault.kind in ("sum", "mean")
                found = trial.faults(fault.seed, [fault.target], with_sums)
                return any(x[:3] == fault[:3] for x in found)
        except Exception:
            # Most edits break the program, in ways that the model need not explain.
            return False

    together, seeds = seeds, [fault.seed]
    if not has_fault(write_module(seeds)):
        seeds = together
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return reduce(write_module(seeds), has_fault)


def _end_with_parent():
    multiprocessing.parent_process().join()
    os._exit(1)


def _start_worker(folder):
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # No kernel comes twice, so the caches would only grow.
    os.environ["KYBOS_CACHE_DIR"] = os.environ["POCL_CACHE_DIR"] = folder
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true", CUDA_CACHE_DISABLE="1")


def _judge_in_time(seeds, targets, of_gradients):
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    return (gradients.judge if of_gradients else judge)(seeds, targets)


class Worker:
    def __init__(self):
        self.folder = self.process = None
        self.modules = 0

    def close(self):
        if self.process:
            self.process.shutdown()
            self.folder.cleanup()
        self.process, self.modules = None, 0

    def judge(self, seeds, targets, of_gradients):
        if not self.process:
            self.folder = tempfile.TemporaryDirectory()
            spawn = multiprocessing.get_context("spawn")
            self.process = ProcessPoolExecutor(
                1, spawn, _start_worker, [self.folder.name]
            )
        self.modules += 1
        try:
            work = self.process.submit(_judge_in_time, seeds, targets, of_gradients)
            return work.result()
        except BrokenProcessPool:
            self.modules = MODULES_A_WORKER
            details = f"the worker died, or took {CPU_SECONDS} s of CPU, on {seeds}"
            return [
                Fault(seeds[0], "a target", "crash", details)
            ], collections.Counter()
        finally:
            if self.modules == MODULES_A_WORKER:
                self.close()


def judge_all(modules, targets, jobs, of_gradients=False):
    """Yields each module's seeds, faults and counts, in any order."""
    idle = queue.SimpleQueue()
    for _ in range(jobs):
        idle.put(Worker())

    def run(seeds):
        worker = idle.get()
        try:
            return seeds, *worker.judge(seeds, targets, of_gradients)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([threads.submit(run, seeds) for seeds in modules]):
            yield future.result()
    finally:
        threads.shutdown(cancel_futures=True)
        for _ in range(jobs):
            idle.get().close()

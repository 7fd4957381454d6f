"""The main program of a rank that `spawn` has started."""

from __future__ import annotations

import os
import pickle
import sys
from typing import NamedTuple

from kybos import _native, _seeding
from kybos._generator import Generator
from kybos._workers import linux, outcomes, start

LENGTH_BYTES = 8


class Job(NamedTuple):
    """What all ranks share."""

    argv: list[str]
    generators: list[_native.GeneratorState]
    is_seeded: bool
    call: bytes
    """The function and its arguments. Loading them may fail, or use the world."""


def _read_job(descriptor: int) -> Job:
    # Opened anew, as the ranks would otherwise share one position.
    with linux.reopen(descriptor) as file:
        job: Job = pickle.load(file)
    os.close(descriptor)
    return job


def main(
    parent: int, rank: int, job_file: int, reports: int, sockets: list[int]
) -> None:
    _native.end_with_parent(parent)
    _native.join_world(rank, sockets)
    start.is_in_rank = True
    os.set_inheritable(reports, False)
    job = _read_job(job_file)
    sys.argv = job.argv
    _native.exchange_default_generator(Generator(0)._with_state(job.generators[rank]))
    if job.is_seeded:
        _seeding.pass_on_to_workers()

    def call() -> object:
        function, args = pickle.loads(job.call)
        return function(rank, *args)

    own_process = os.getpid()
    report = pickle.dumps(outcomes.of_call(call))
    if os.getpid() != own_process:
        # The function forked, and the child has returned too.
        return
    # The parent may end this process as soon as it has the report.
    for stream in (sys.stdout, sys.stderr):
        if stream and not stream.closed:
            stream.flush()
    with open(reports, "wb") as file:
        file.write(len(report).to_bytes(LENGTH_BYTES))
        file.write(report)
    _native.leave_world()

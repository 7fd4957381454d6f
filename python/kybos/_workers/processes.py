"""Starts ranks as new interpreters, watches them, and leaves none behind."""

from __future__ import annotations

import contextlib
import os
import pickle
import resource
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from kybos import _native, _seeding
from kybos._native import Device
from kybos._workers import linux, outcomes
from kybos._workers.collectives import dumps
from kybos._workers.outcomes import Outcome
from kybos._workers.output import Relay
from kybos._workers.rank import LENGTH_BYTES, Job

# The pools of NumPy, PyTorch, Numba, lavapipe and PoCL.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "LP_NUM_THREADS",
    "POCL_CPU_MAX_CU_COUNT",
)
_SECONDS_BETWEEN_CHECKS = 0.05
_SECONDS_TO_AWAIT_THE_CAUSE = 2.0
# As much as a pipe can hold, so that one read empties it.
_PIPE_BYTES = 1 << 20


def _environments(count: int, devices: list[Device]) -> list[dict[str, str]]:
    """Gives each rank a device and its share of the cores."""
    native = _native.devices("native")
    cores = sum(device.properties["compute_units"] for device in native)
    cores = cores or linux.count_usable_cores()
    environments = []
    for rank in range(count):
        share = max(cores // count + (rank < cores % count), 1)
        environment = dict.fromkeys(_THREAD_VARIABLES, str(share)) | dict(os.environ)
        # The native devices divide the threads again, and a rank uses one.
        environment["KYBOS_NUM_THREADS"] = str(share * max(len(native), 1))
        environment["KYBOS_DEVICE"] = devices[rank % len(devices)].filter_string
        environment["PYTHONIOENCODING"] = "utf-8"
        environments.append(environment)
    return environments


def _allow_descriptors(count: int) -> None:
    """Half the ranks' sockets to the other half are open here at once."""
    wanted = linux.count_open_descriptors() + count * count // 4 + 6 * count + 64
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), hard))


class _Rank:
    """A process, and the pipes from it."""

    def __init__(self, selector: selectors.BaseSelector) -> None:
        self.relays = Relay("stdout"), Relay("stderr")
        self._selector = selector
        self._report = bytearray()
        self._outcome: Outcome | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def start(
        self, rank: int, job: int, sockets: list[int], environment: dict[str, str]
    ) -> None:
        sinks = (self.relays[0].feed, self.relays[1].feed, self._report.extend)
        with contextlib.ExitStack() as closing:
            stdout, stderr, reports = (self._pipe(sink, closing) for sink in sinks)
            program = (
                "import sys; sys.path[:] = sys.argv[1:]; "
                "from kybos._workers.rank import main; "
                f"main({os.getpid()}, {rank}, {job}, {reports}, {sockets})"
            )
            flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
            flags = [flag for flag in flags if flag != "-i"]
            # In a session of its own, Ctrl-C reaches only the parent, and one
            # signal ends all that the rank has started.
            self._process = subprocess.Popen(
                [sys.executable, *flags, "-u", "-c", program, *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                pass_fds=(job, reports, *sockets),
                env=environment,
                start_new_session=True,
            )

    def _pipe(
        self, sink: Callable[[bytes], None], closing: contextlib.ExitStack
    ) -> int:
        reader, writer = os.pipe()
        closing.callback(os.close, writer)
        self._selector.register(reader, selectors.EVENT_READ, sink)
        return writer

    def find_exit_status(self) -> int | None:
        """Leaves the process unreaped, so that its id stays that of its group."""
        assert self._process
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        try:
            ended = os.waitid(os.P_PID, self._process.pid, flags)
        except ChildProcessError:
            # The program ignores SIGCHLD, or reaps all children itself.
            return 0
        if not ended:
            return None
        return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status

    def outcome(self, exit_status: int | None) -> Outcome | None:
        length = int.from_bytes(self._report[:LENGTH_BYTES])
        if len(self._report) == LENGTH_BYTES + length:
            self._outcome = pickle.loads(memoryview(self._report)[LENGTH_BYTES:])
            self._report.clear()
        if self._outcome is None and exit_status is not None:
            return outcomes.of_exit(exit_status)
        return self._outcome

    def kill(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def reap(self) -> None:
        if self._process:
            self._process.wait()


class _Team:
    def __init__(self, count: int) -> None:
        self._selector = selectors.PollSelector()
        self._ranks = [_Rank(self._selector) for _ in range(count)]

    def start(self, job: int, environments: list[dict[str, str]]) -> None:
        sockets: list[list[socket.socket]] = [[] for _ in self._ranks]
        try:
            for number, rank in enumerate(self._ranks):
                for later in sockets[number + 1 :]:
                    near, far = socket.socketpair()
                    sockets[number].append(near)
                    later.append(far)
                own = [end.fileno() for end in sockets[number]]
                rank.start(number, job, own, environments[number])
                for end in sockets[number]:
                    end.close()
        finally:
            for ends in sockets:
                for end in ends:
                    end.close()

    def watch(self) -> dict[int, Outcome]:
        """Returns when all ranks have exited. Raises as soon as one is to blame."""
        deadline = None
        while True:
            # Before reading, so that all that an exited rank wrote is read.
            statuses = [rank.find_exit_status() for rank in self._ranks]
            self._read(timeout=0)
            known = {
                number: outcome
                for number, rank in enumerate(self._ranks)
                if (outcome := rank.outcome(statuses[number]))
            }
            if deadline is None and any(o.failure for o in known.values()):
                deadline = time.monotonic() + _SECONDS_TO_AWAIT_THE_CAUSE
            is_late = deadline is not None and time.monotonic() > deadline
            if error := outcomes.find_blame(known, is_final=is_late):
                raise error
            if None not in statuses:
                return known
            # An exit wakes nothing, but follows right after the pipes have closed.
            self._read(_SECONDS_BETWEEN_CHECKS if self._selector.get_map() else 0.001)

    def _read(self, timeout: float) -> None:
        for key, _ in self._selector.select(timeout):
            if data := os.read(key.fd, _PIPE_BYTES):
                key.data(data)
            else:
                self._selector.unregister(key.fd)
                os.close(key.fd)
        for rank in self._ranks:
            for relay in rank.relays:
                relay.release_if_old()

    def close(self) -> None:
        for rank in self._ranks:
            rank.kill()
        for rank in self._ranks:
            rank.reap()
        try:
            self._read(timeout=0)
            for rank in self._ranks:
                for relay in rank.relays:
                    relay.release()
        finally:
            for key in self._selector.get_map().values():
                os.close(key.fd)


def run(
    fn: Callable[..., Any], args: tuple[Any, ...], count: int, devices: list[Device]
) -> list[Any]:
    try:
        call = dumps((fn, args))
    except Exception as error:
        error.add_note("while pickling spawn's function and arguments for its ranks")
        raise
    environments = _environments(count, devices)
    _allow_descriptors(count)
    with contextlib.closing(_Team(count)) as team:
        with linux.open_unnamed_file("kybos-job") as job:
            states = _native.spawn_rank_states(count)
            pickle.dump(Job(sys.argv, states, _seeding.is_seeded, call), job)
            job.flush()
            team.start(job.fileno(), environments)
        ended = team.watch()
    return outcomes.results(ended)

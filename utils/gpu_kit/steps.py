"""Runs commands so that none's crash or hang can stop the others."""

import contextlib
import dataclasses
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

SKIPPED = 77
"""The exit status of a command that lacks what it needs."""


@dataclasses.dataclass(eq=False)
class Step:
    section: str
    name: str
    command: Sequence[str | Path]
    limit: float = 60
    """Seconds, after which it counts as hung."""
    is_shown: bool = False
    """Whether the report has its output even if it passes."""
    outcome: str = "not run"
    seconds: float = 0
    output: str = ""


def outcome_of(status: int) -> str:
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    return {0: "passed", SKIPPED: "skipped"}.get(status, "failed")


class Running:
    def __init__(self, step: Step, environment: Mapping[str, str], folder: Path):
        self.step, self.start = step, time.monotonic()
        # Unlike a pipe, a file cannot fill up, or be held open by a stray process.
        self.log = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.process = subprocess.Popen(
            step.command,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            env=environment,
            cwd=folder,
            start_new_session=True,
        )
        # What the report says if the machine goes down now.
        step.outcome = "started"

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def end(self, outcome: str) -> None:
        """It does not wait for long, as a process inside a driver may never die."""
        if self.process.poll() is None:
            # Python then prints where each thread is.
            self.send(signal.SIGABRT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(0.5)
        self.send(signal.SIGKILL)
        with self.log:
            self.log.seek(0)
            self.step.output = self.log.read(1 << 22).decode(errors="replace")
        self.step.outcome, self.step.seconds = outcome, time.monotonic() - self.start

    def has_ended(self, deadline: float) -> bool:
        if (status := self.process.poll()) is not None:
            self.end(outcome_of(status))
        elif time.monotonic() > self.start + self.step.limit:
            self.end("hung")
        elif time.monotonic() > deadline:
            self.end("out of time")
        else:
            return False
        return True


@dataclasses.dataclass
class Runner:
    environment: dict[str, str]
    folder: Path
    save: Callable[[], None]

    def run(self, steps: Sequence[Step], jobs: int, deadline: float) -> None:
        """Starts the steps in order, until `time.monotonic()` passes the deadline."""
        waiting, running = list(reversed(steps)), list[Running]()
        try:
            while running or (waiting and time.monotonic() < deadline):
                while waiting and len(running) < jobs and time.monotonic() < deadline:
                    running += self.start(waiting.pop())
                    self.save()
                time.sleep(0.02)
                for each in [x for x in running if x.has_ended(deadline)]:
                    running.remove(each)
                    step = each.step
                    self.save()
                    print(f"{step.section}, {step.name}: {step.outcome}", flush=True)
        finally:
            for each in running:
                each.end("interrupted")
            self.save()

    def start(self, step: Step) -> list[Running]:
        try:
            return [Running(step, self.environment, self.folder)]
        except OSError as error:
            step.outcome, step.output = "failed", str(error)
            return []

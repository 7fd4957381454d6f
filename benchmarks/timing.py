"""Times Kybos and its rivals in turns."""

import dataclasses
import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any

Call = Callable[[], Any]
Calls = Mapping[str, Call]


@dataclasses.dataclass(frozen=True)
class Row:
    workload: str
    rival: str
    must: float | None
    """The least ratio that the project accepts."""
    ours: list[float]
    theirs: list[float]
    """Seconds, one for each round."""

    @property
    def ratios(self) -> list[float]:
        return sorted(x / y for x, y in zip(self.theirs, self.ours, strict=True))

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    def __str__(self) -> str:
        medians = map(statistics.median, (self.ours, self.theirs))
        ours, theirs = (float(f"{1e3 * seconds:.3g}") for seconds in medians)
        goal = f"{self.must:g}x" if self.must else ""
        if self.must and self.ratio < self.must:
            goal += ", missed"
        return (
            f"| {self.workload} | {self.rival} | {ours:g} | {theirs:g} "
            f"| {self.ratio:.2f}x ({self.ratios[0]:.2f} to {self.ratios[-1]:.2f}) "
            f"| {goal} |"
        )


HEADER = (
    "| Workload | Fastest rival | Kybos, ms | Rival, ms | Ratio (range) | Goal |\n"
    "|---|---|---|---|---|---|"
)


def wall_seconds(call: Call, clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    call()
    return clock() - start


def cpu_seconds(call: Call) -> float:
    """Of all the process's threads, which other programs disturb less than the wall
    clock's."""
    return wall_seconds(call, time.process_time)


def compare(
    workload: str,
    must: float | None,
    ours: Call,
    rivals: Calls,
    is_right: Callable[[Any], bool] = lambda _: True,
    rounds: int = 7,
    measure: Callable[[Call], float] = cpu_seconds,
) -> Row:
    """Checks every contender's result, then races Kybos with the fastest rival."""
    for name, call in {"Kybos": ours, **rivals}.items():
        # This first call also compiles, and touches the memory.
        if not is_right(call()):
            raise SystemExit(f"{workload}: the result of {name} is wrong")
    trials = {name: min(map(measure, [call] * 2)) for name, call in rivals.items()}
    fastest = min(trials, key=trials.__getitem__)
    pairs = [(measure(ours), measure(rivals[fastest])) for _ in range(rounds)]
    row = Row(workload, fastest, must, *map(list, zip(*pairs, strict=True)))
    others = (f"{name} {1e3 * trials[name]:.3g}" for name in trials if name != fastest)
    print(row, "; ".join(others), flush=True)
    return row

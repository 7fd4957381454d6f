"""Races Kybos on a GPU with one family of rivals, or with itself.

    ./dev bench cuda {cuda,cupy,itself,jax,torch} [--device SELECTOR]

Each call is timed by the wall clock, until its result is complete on the device.
"""

import argparse
import dataclasses
import math
import statistics
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from contenders import RIVALS, Missing, Rival
from option import DRIFT, SHOCK, SPOT, STEPS, is_the_price, payoff_kernel
from timing import HEADER, Call, Calls, compare, wall_seconds

import kybos as kb

# A draw's name and type, and its mean and standard deviation.
FILLS = [
    ("bits", "uint32", 2**31, 2**32 / math.sqrt(12)),
    ("random", "float32", 0.5, 1 / math.sqrt(12)),
    ("random", "float64", 0.5, 1 / math.sqrt(12)),
    ("normal", "float32", 0, 1),
    ("normal", "float64", 0, 1),
]
CHECKED = 2**20
SKIPPED = 77


@kb.kernel
def add_to_bins(
    i: kb.Index, where: kb.Array[kb.i32], weights: kb.Array[kb.f32], bins: kb.Tally
) -> None:
    bins[where[i]] += weights[i]


@kb.kernel
def set_to_one(i: kb.Index, out: kb.Array[kb.f32]) -> None:
    out[i] = 1


def waiting(start: Callable[[], Any]) -> Call:
    def call() -> Any:
        result = start()
        result.wait()
        return result

    return call


def take_end(array: Any) -> Any:
    end = array[-CHECKED:]
    if not isinstance(array, kb.Array):
        # These are PyTorch's and CuPy's ways to the host.
        fetch = getattr(end, "cpu", None) or getattr(end, "get", None)
        return np.asarray(fetch() if fetch else end)
    # It is cleared, so that the next contender cannot pass on it.
    values = np.array(end)
    array[-CHECKED:] = np.zeros_like(values)
    return values


def has_moments(mean: float, deviation: float, array: Any) -> bool:
    z = (take_end(array).astype(np.float64) - mean) / deviation
    return bool(max(abs(z.mean()), abs(z.std() - 1)) < 5 / math.sqrt(len(z)))


@dataclasses.dataclass
class Races:
    device: kb.Device
    power: int
    """Of two: the paths, and the adds to a tally."""
    rounds: int
    generator: kb.Generator = dataclasses.field(default_factory=lambda: kb.Generator(1))

    def race(
        self,
        title: str,
        goal: float | None,
        ours: Call,
        rivals: Calls,
        is_right: Callable[[Any], bool] = lambda _: True,
    ) -> None:
        goal = goal and round(goal, 2)
        compare(title, goal, ours, rivals, is_right, self.rounds, wall_seconds)

    def fills(self, rival: Rival) -> None:
        for power in self.power + 4, self.power - 2:
            for name, dtype, mean, deviation in FILLS:
                if rivals := rival.fill(name, dtype, 2**power):
                    out = kb.empty(2**power, dtype, device=self.device)
                    ours = waiting(partial(getattr(self.generator, name), out=out))
                    title = f"2^{power} of {name}(), {dtype}"
                    is_right = partial(has_moments, mean, deviation)
                    self.race(title, rival.goals.get("fill"), ours, rivals, is_right)

    def price(self, mode: Callable[..., Any]) -> Any:
        arguments = 2**self.power, SPOT, DRIFT, SHOCK, STEPS
        return mode(*arguments, generator=self.generator, device=self.device)

    def paths(self, rival: Rival) -> None:
        for precision in "exact", "fast":
            if rivals := rival.paths(2**self.power, precision):
                self.race(
                    f"Asian option, 2^{self.power} paths of {STEPS} steps, {precision}",
                    rival.goals.get(precision),
                    waiting(partial(self.price, payoff_kernel(kb.f32, precision).map)),
                    rivals,
                    lambda payoffs: is_the_price(take_end(payoffs)),
                )

    def tally(self, rival: Rival, size: int) -> None:
        rng, count = np.random.default_rng(size), 2**self.power
        where = rng.integers(size, size=count, dtype=np.int32)
        weights = rng.random(count, np.float32)
        operands = [kb.asarray(x, device=self.device) for x in (where, weights)]
        bins, expected = kb.Tally(size), np.bincount(where, weights, size)

        def ours() -> Any:
            bins.clear()
            add_to_bins.launch(count, *operands, bins, device=self.device)
            return bins.total

        if rivals := rival.tally(where, weights, size):
            title = f"2^{self.power} exact adds to {size:,} bins, and their totals"
            is_right = partial(np.allclose, expected, rtol=1e-3)
            self.race(title, rival.goals.get("tally"), ours, rivals, is_right)

    def one_launch(self) -> Call:
        out = kb.empty(1, kb.f32, device=self.device)
        return waiting(lambda: set_to_one.launch(1, out))

    def launch(self, rival: Rival) -> None:
        if rivals := rival.launch():
            self.race("A waited launch", None, self.one_launch(), rivals)

    def reductions(self) -> None:
        kernel = payoff_kernel(kb.f32)
        own = {"its own `map`": waiting(partial(self.price, kernel.map))}
        for name in "mean", "sum":
            ours = partial(self.price, getattr(kernel, name))
            self.race(f"Asian option, exact `{name}`", 1 / 1.1, ours, own)

    def latency(self) -> None:
        times = list(map(wall_seconds, [self.one_launch()] * 50 * self.rounds))
        microseconds = 1e6 * statistics.median(times)
        print(f"\nA waited launch takes {microseconds:.1f} us. The goal is under 20.")

    def beside(self, rival: Rival) -> list[Call]:
        tallies = [partial(self.tally, rival, size) for size in (1000, 65536)]
        parts = [partial(part, rival) for part in (self.paths, self.fills)]
        return [*parts, *tallies, partial(self.launch, rival)]


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench cuda", description=__doc__)
    parser.add_argument("rival", choices=["itself", *RIVALS], nargs="?", default="cuda")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--power", type=int, default=24, help="of two, for the sizes")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    races = Races(kb.Device(options.device), options.power, options.rounds)
    parts: list[Call] = [races.reductions, races.latency]
    if options.rival != "itself":
        try:
            parts = races.beside(RIVALS[options.rival](races.device))
        except (Missing, ModuleNotFoundError) as error:
            print(error)
            return SKIPPED
    driver = races.device.properties["details"].get("driver", "no driver")
    print(f"{races.device.name}, {driver}")
    print("After a row come the other rivals' milliseconds.\n\n" + HEADER, flush=True)
    failures = 0
    for part in parts:
        # Time on a GPU is rare, so one row's failure must not cost the others.
        try:
            part()
        except (Exception, SystemExit):
            traceback.print_exc()
            failures += 1
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())

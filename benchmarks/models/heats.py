"""Times every contender on a model, and writes the rows of the table."""

import dataclasses
import statistics
from collections.abc import Sequence

import numpy as np
from contest import Model
from timing import Call, cpu_seconds

import kybos as kb

ENGINES = ("sfc64", "philox")
HEADER = (
    "| Model | Numba, ms | `sfc64` over Numba | Philox over Numba "
    "| Fastest rival | Kybos over it | Goals missed |\n|---|---|---|---|---|---|---|"
)
MEAN_MUST = 2.5
# With fewer items than this, a model cannot be expected to fill vectors.
MANY_ITEMS, MANY_ITEMS_MUST = 64, 1.2


@dataclasses.dataclass(frozen=True)
class Result:
    title: str
    seconds: dict[str, float]
    """Of each engine and each rival."""
    over_numba_must: float | None = None
    over_fastest_must: float | None = None

    @property
    def fastest_rival(self) -> str:
        return min(self.seconds.keys() - ENGINES, key=self.seconds.__getitem__)

    def speed(self, rival: str, engines: Sequence[str] = ENGINES) -> float:
        """That of the best of the engines, over the rival's."""
        return self.seconds[rival] / min(self.seconds[x] for x in engines)

    def __str__(self) -> str:
        fastest = self.fastest_rival
        goals = [("Numba", self.over_numba_must), (fastest, self.over_fastest_must)]
        missed = [f"{x:g}x {name}" for name, x in goals if x and self.speed(name) < x]
        cells = [
            self.title,
            f"{1e3 * self.seconds['Numba']:.3g}",
            *(f"{self.speed('Numba', [engine]):.2f}x" for engine in ENGINES),
            fastest,
            f"{self.speed(fastest):.2f}x",
            ", ".join(missed),
        ]
        return f"| {' | '.join(cells)} |"


def contenders(model: Model) -> dict[str, Call]:
    return {
        "Numba": lambda: model.numba(np.random.Generator(np.random.SFC64(1))),
        "sfc64": lambda: model.ours(kb.Generator(1, engine="sfc64")),
        "philox": lambda: model.ours(kb.Generator(1, engine="philox")),
        **model.others,
    }


def race(model: Model, rounds: int) -> Result:
    calls = contenders(model)
    # This first call also compiles, and touches the memory.
    figures = {name: float(call()) for name, call in calls.items()}
    expected = figures["Numba"] if model.exact is None else model.exact
    for name, figure in figures.items():
        if not abs(figure - expected) <= model.tolerance:
            raise SystemExit(f"{model.title}: {name} gives {figure}, not {expected}")
    turns = [[cpu_seconds(call) for call in calls.values()] for _ in range(rounds)]
    medians = map(statistics.median, zip(*turns, strict=True))
    return Result(
        model.title,
        dict(zip(calls, medians, strict=True)),
        model.must,
        MANY_ITEMS_MUST if model.items >= MANY_ITEMS else None,
    )


def geometric_mean(results: Sequence[Result]) -> Result:
    seconds = {
        name: statistics.geometric_mean(x.seconds[name] for x in results)
        for name in ("Numba", *ENGINES)
    }
    seconds["each model's"] = statistics.geometric_mean(
        x.seconds[x.fastest_rival] for x in results
    )
    return Result("Geometric mean", seconds, MEAN_MUST)

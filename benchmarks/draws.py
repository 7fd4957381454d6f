"""Races fills against those of `numpy.random.default_rng`, both on one core.

    ./dev bench draws [--engine philox] [--float f32] [NAME ...]

Both sides allocate their results. NumPy has these distributions only in f64.
"""

import argparse
import functools
import os
from typing import Any

import numpy as np
import timing
from scipy import special, stats

os.environ.setdefault("KYBOS_NUM_THREADS", "1")

import kybos as kb

GOAL = 1.5
ELEMENTS = 2**18

CALLS: list[tuple[str, tuple[Any, ...]]] = [
    ("lognormal", (0.5, 0.25)),
    ("gumbel", (1, 2)),
    ("laplace", (1, 2)),
    ("logistic", (1, 2)),
    ("pareto", (3,)),
    ("power", (2.5,)),
    ("rayleigh", (2,)),
    ("weibull", (1.5,)),
    ("triangular", (-1, 0.5, 4)),
    ("standard_cauchy", ()),
    ("standard_t", (5,)),
    ("vonmises", (1, 4)),
    ("wald", (1, 3)),
    ("chisquare", (1,)),
    ("chisquare", (5,)),
    ("noncentral_chisquare", (0.5, 4)),
    ("noncentral_chisquare", (5, 4)),
    ("f", (5, 8)),
    ("noncentral_f", (3, 20, 3)),
    ("geometric", (0.05,)),
    ("geometric", (0.5,)),
    ("logseries", (0.6,)),
    ("negative_binomial", (5, 0.4)),
    ("negative_binomial", (50, 0.1)),
    ("zipf", (2,)),
    ("hypergeometric", (7, 13, 5)),
    ("hypergeometric", (60, 40, 30)),
    ("hypergeometric", (120, 80, 100)),
    ("hypergeometric", (200, 200, 200)),
    ("hypergeometric", (400, 400, 400)),
    ("hypergeometric", (7000, 3000, 6000)),
    ("dirichlet", ([2, 3, 1, 4],)),
    ("dirichlet", ([0.5] * 4,)),
    ("multinomial", (20, [0.1, 0.2, 0.3, 0.4])),
    ("multinomial", (1000, [0.1, 0.2, 0.3, 0.4])),
    ("multivariate_hypergeometric", ([16, 8, 4, 12], 6)),
]


def race(name: str, workload: str, ours: timing.Call, theirs: timing.Calls) -> None:
    def run() -> Any:
        return np.asarray(ours())

    def column(samples: Any) -> Any:
        return np.reshape(samples, (len(samples), -1))[: 2**14, 0]

    expected = column(next(iter(theirs.values()))())

    def is_right(samples: Any) -> bool:
        return bool(
            stats.ks_2samp(column(samples), expected, method="asymp").pvalue > 1e-6
        )

    timing.compare(f"`{name}({workload})`", GOAL, run, theirs, is_right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--engine", default="sfc64", choices=["sfc64", "philox"])
    parser.add_argument("--float", default="f64", choices=["f64", "f32"])
    options = parser.parse_args()
    real = getattr(kb, options.float)
    ours = kb.Generator(1, engine=options.engine, device="native", default_float=real)
    numpys, call = np.random.default_rng(1), functools.partial

    races: list[tuple[str, str, timing.Call, timing.Calls]] = []
    for name, parameters in CALLS:
        size = ELEMENTS // max([1, *map(np.size, parameters)])
        both = [call(getattr(g, name), *parameters, size=size) for g in (ours, numpys)]
        races.append(
            (name, ", ".join(map(str, parameters)), both[0], {"NumPy": both[1]})
        )
    for dtype in np.uint8, np.int16:
        both = [call(g.integers, 0, 100, ELEMENTS, dtype) for g in (ours, numpys)]
        races.append(
            ("integers", f"100, dtype={dtype.__name__}", both[0], {"NumPy": both[1]})
        )
    lanes = np.tile(np.arange(32.0), (ELEMENTS // 32, 1))
    both = [call(g.permuted, lanes, axis=1) for g in (ours, numpys)]
    races.append(("permuted", "rows of 32", both[0], {"NumPy": both[1]}))

    # NumPy lacks these, so the rivals are what its users write.
    for low, high in (-1, 2), (40, np.inf):
        scipys = call(stats.truncnorm.rvs, low, high, size=2**15, random_state=numpys)
        own = call(ours.truncated_normal, low, high, size=2**15)
        races.append(("truncated_normal", f"{low}, {high}", own, {"SciPy": scipys}))
    logits = numpys.normal(size=(2**13, 64)).astype(real)

    def by_gumbel() -> Any:
        return np.argmax(logits + numpys.gumbel(size=logits.shape), axis=1)

    def by_sums() -> Any:
        ends = np.cumsum(special.softmax(logits, axis=1), axis=1)
        return np.sum(ends < numpys.random((len(logits), 1)), axis=1)

    rivals = {"NumPy, Gumbel": by_gumbel, "NumPy, sums": by_sums}
    races.append(("categorical", "rows of 64", call(ours.categorical, logits), rivals))

    print(timing.HEADER)
    for one in races:
        if one[0] in options.names or not options.names:
            race(*one)


if __name__ == "__main__":
    main()

"""Races Kybos, in exact mode and f64 on one core, with Numba, Dr.Jit, NumPy and
randompack on everyday models."""

import argparse
import importlib
import sys
from pathlib import Path

import rivals

MODELS = [
    "passage",
    "half_space",
    "mcml",
    "slab",
    "network",
    "metropolis",
    "heston",
    "local_volatility",
    "particle_filter",
    "stored_paths",
    "regression",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench models", description=__doc__)
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(MODELS)}")
    parser.add_argument("--rounds", type=int, default=7, help="of timing (default: 7)")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw")
    options = parser.parse_args()
    if unknown := set(options.models) - set(MODELS):
        parser.error(f"unknown model: {', '.join(unknown)}")

    machine = rivals.prepare("numpy", "numba", "drjit", "randompack")
    # Some of the models are the examples' own kernels.
    sys.path.append(str(Path(__file__).parents[2] / "examples"))
    import heats

    print(heats.HEADER)
    results = []
    for name in options.models or MODELS:
        for model in importlib.import_module(name).models():
            results.append(heats.race(model, options.rounds))
            print(results[-1], flush=True)
    results.append(heats.geometric_mean(results))
    print(results[-1])
    if options.chart:
        import chart

        chart.draw(results, machine, options.chart)


if __name__ == "__main__":
    main()

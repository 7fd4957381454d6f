"""Races Kybos, in exact mode on one core, with the tools that a user might pick."""

import argparse
import importlib

import rivals
from timing import HEADER

WORKLOADS = [
    "asian",
    "gillespie",
    "dropout",
    "fills",
    "simd_fills",
    "latency",
    "compiling",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench peers", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"unknown workload: {', '.join(unknown)}")

    rivals.prepare("numpy", "numba", "jax", "torch", "warp-lang", "drjit", "randompack")
    import mkl_asian

    print(mkl_asian.describe())
    print("After a row come the other rivals' milliseconds.\n\n" + HEADER)
    for workload in options.workloads or WORKLOADS:
        # Each row prints itself as it is measured.
        list(importlib.import_module(workload).rows())


if __name__ == "__main__":
    main()

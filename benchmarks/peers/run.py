"""Races Kybos, in exact mode on one core, with the tools that a user might pick."""

import argparse
import importlib
import os
from pathlib import Path

import libraries
from timing import HEADER, Row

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
    parser.add_argument("--chart", type=Path, help="an SVG file to draw")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"unknown workload: {', '.join(unknown)}")

    # Each library sizes its threads by this as it loads.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ |= {"JAX_PLATFORMS": "cpu", "KYBOS_DEVICE": "native"}
    import mkl_asian

    import kybos as kb

    libraries.configure()
    device = kb.Device("native")
    print(f"{device.name}, {device.properties['targets'][0]}; {libraries.describe()}")
    print(mkl_asian.describe())
    print("After a row come the other rivals' milliseconds.\n\n" + HEADER)

    rows: list[Row] = []
    for workload in options.workloads or WORKLOADS:
        rows += importlib.import_module(workload).rows()
    if options.chart:
        import chart

        chart.draw([row for row in rows if row.must], device.name, options.chart)


if __name__ == "__main__":
    main()

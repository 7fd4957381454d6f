"""Races Kybos, in exact mode on one core, with the tools that a user might pick."""

import argparse
import importlib
import importlib.metadata
import os
from pathlib import Path

from timing import HEADER, Row

WORKLOADS = ["asian", "gillespie", "dropout", "fills", "latency", "compiling"]
PACKAGES = ["numpy", "numba", "jax", "torch", "warp-lang"]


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
    import chart
    import mkl_asian
    import torch
    import warp

    import kybos as kb

    torch.set_num_threads(1)
    warp.config.log_level = warp.LOG_ERROR
    device = kb.Device("native")
    versions = (f"{name} {importlib.metadata.version(name)}" for name in PACKAGES)
    print(f"{device.name}, {device.properties['targets'][0]}; {', '.join(versions)}")
    print(mkl_asian.describe())
    print("After a row come the other rivals' milliseconds.\n\n" + HEADER)

    rows: list[Row] = []
    for workload in options.workloads or WORKLOADS:
        rows += importlib.import_module(workload).rows()
    if options.chart:
        chart.draw([row for row in rows if row.must], device.name, options.chart)


if __name__ == "__main__":
    main()

"""Prices Linetsky's Asian options, then repeats the job in every other way."""

import argparse
import dataclasses
import hashlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from collections.abc import Sequence
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "asian_option.mlir"
ALLOWED_ERRORS = 4
MPIRUN = "mpirun.mpich"
TWO_RANKS = f"{MPIRUN} -launcher fork -hosts 127.0.0.1 -iface lo -n 2".split()


@dataclasses.dataclass(frozen=True)
class Run:
    table: str
    paths_a_second: float

    @property
    def digest(self) -> str:
        """Covers every bit of the estimates, which the table shows."""
        return hashlib.sha256(self.table.encode()).hexdigest()[:16]

    @property
    def worst_deviation(self) -> float:
        """From the published prices, in standard errors."""
        rows = [line.split()[4:7] for line in self.table.splitlines()[1:]]
        return max(abs(float(x) - float(price)) / float(se) for x, se, price in rows)


def output_of(command: list[str], settings: dict[str, str]) -> str:
    done = subprocess.run(
        command, env=os.environ | settings, stdout=subprocess.PIPE, text=True
    )
    if done.returncode != 0:
        sys.exit(f"demo: `{' '.join(command)}` failed")
    return done.stdout


def price(
    kybos: str, paths: int, settings: dict[str, str], launcher: Sequence[str] = ()
) -> Run:
    command = [*launcher, kybos, "run", str(EXAMPLE)]
    # Leaves compiling out of the time.
    output_of([*command, "2"], settings)
    start = time.perf_counter()
    table = output_of([*command, str(paths)], settings)
    seconds = time.perf_counter() - start
    return Run(table, (len(table.splitlines()) - 1) * paths / seconds)


def other_ways(kybos: str) -> dict[str, dict[str, str]]:
    """The environment for each device, SIMD width and a few thread counts."""
    ways = {}
    for device in json.loads(output_of([kybos, "devices", "--json"], {}))["devices"]:
        name = device["filter_string"]
        chosen = {"KYBOS_DEVICE": name}
        if not name.startswith("native"):
            label = f"{name}, {device['name']}"
            ways[textwrap.shorten(label, 44, placeholder="...")] = chosen
            continue
        for target in device["targets"]:
            width = target.split("-")[1]
            ways[f"{name}, {width}"] = chosen | {"KYBOS_SIMD": width}
        for count, threads in ("1", "1 thread"), ("7", "7 threads"):
            ways[f"{name}, {threads}"] = chosen | {"KYBOS_NUM_THREADS": count}
    return ways


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("kybos", help=argparse.SUPPRESS)
    parser.add_argument("--paths", type=int, default=10**7, help="for the prices")
    parser.add_argument("--compared", type=int, default=10**5, help="for the digests")
    options = parser.parse_args()

    run = price(options.kybos, options.paths, {})
    print(run.table)
    print(
        f"{options.paths:,} paths of 64 steps a case: "
        f"{run.paths_a_second:,.0f} paths a second, digest {run.digest}\n"
        f"The worst estimate is {run.worst_deviation:.1f} standard errors "
        "from its published price.\n"
    )
    if not run.worst_deviation <= ALLOWED_ERRORS:
        sys.exit(f"demo: that is more than {ALLOWED_ERRORS}")

    print(f"{f'{options.compared:,} paths a case on':46}digest")
    digests = set()

    def compare(
        label: str, settings: dict[str, str], launcher: Sequence[str] = ()
    ) -> None:
        digest = price(options.kybos, options.compared, settings, launcher).digest
        digests.add(digest)
        print(f"{label:46}{digest}", flush=True)

    for label, settings in other_ways(options.kybos).items():
        compare(label, settings)
    if shutil.which(MPIRUN):
        compare("2 ranks under mpirun", {"UCX_TLS": "self,sm"}, TWO_RANKS)
    else:
        print(f"{'2 ranks under mpirun':46}skipped: there is no {MPIRUN}")
    if len(digests) != 1:
        sys.exit("demo: the digests differ; `kybos check` may tell why")
    print("\nOne seed, the same bits.")


if __name__ == "__main__":
    main()

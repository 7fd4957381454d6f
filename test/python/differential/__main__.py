"""Runs random kernels on each target, and compares them with a model."""

import argparse
import collections
import contextlib
import json
import sys
import time
from pathlib import Path

from differential import emulator, runner
from differential.generator.signatures import FAMILY
from differential.gradients import judge as gradients
from differential.judge import Fault, all_targets, queue_of


def parse_arguments():
    parser = argparse.ArgumentParser("./dev differential", description=__doc__)
    add = parser.add_argument
    add("first", type=int, help="the first seed; each seed is one kernel")
    add("count", type=int, help="how many seeds")
    add(
        "--targets",
        nargs="+",
        metavar="TARGET",
        help="native targets and selectors, such as x86_64-avx2 or vulkan:gpu "
        "(default: every native target and every other device)",
    )
    add("--jobs", type=int, default=1, help="worker processes")
    add(
        "--batch",
        type=int,
        default=1,
        choices=range(1, FAMILY + 1),
        help="kernels in a module, which spares a driver's fixed costs",
    )
    add("--log", type=Path, help="a file of results, whose seeds are not run again")
    add("--seconds", type=float, help="stop early after about this long")
    add("--reduce", action="store_true", help="print a small kernel for each fault")
    add("--gradients", action="store_true", help="compare derivatives instead")
    options = parser.parse_args()
    if options.gradients and any(map(emulator.emulates, options.targets or [])):
        parser.error("gradients cannot run under qemu")
    return options


def main():
    options = parse_arguments()
    targets = options.targets or all_targets()
    for target in targets:
        name = "qemu" if emulator.emulates(target) else queue_of(target).device.name
        print(f"{target}: {name}", file=sys.stderr)
    done, faulty, totals = set(), set(), collections.Counter()

    def record(seeds, faults, tally):
        done.update(seeds)
        totals.update(tally)
        for fault in map(Fault._make, faults):
            print("seed {}, {}, {}: {}".format(*fault), flush=True)
            if options.reduce and fault.seed not in faulty and fault.kind != "crash":
                reduced = gradients.reduced if options.gradients else runner.reduced
                print(reduced(seeds, fault), flush=True)
            faulty.add(fault.seed)

    if options.log and options.log.exists():
        for line in options.log.read_text().splitlines():
            record(*json.loads(line))
    seeds = range(options.first, options.first + options.count)
    modules = runner.batches([s for s in seeds if s not in done], options.batch)
    start = time.monotonic()
    with contextlib.closing(
        runner.judge_all(modules, targets, options.jobs, options.gradients)
    ) as results:
        for result in results:
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps(result), file=log)
            record(*result)
            if options.seconds and time.monotonic() - start > options.seconds:
                break
    for what, amount in sorted(totals.items()):
        print(f"{amount:9.0f} {what}")
    print(f"{len(faulty):9} kernels with a fault")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())

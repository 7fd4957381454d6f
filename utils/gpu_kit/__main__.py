"""Proves and times this machine's GPUs, and writes one report.

It exits with 0 if every step passed, or was skipped for lack of a library or a device.
"""

import argparse
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

from gpu_kit import plan
from gpu_kit.report import Report
from gpu_kit.steps import Runner, Step
from gpu_kit.unpack import KIT, environment_for, unpack

VULKAN = "vulkan:gpu:0"
DEVICES = "cuda:0", VULKAN


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("run", description=__doc__)
    add = parser.add_argument
    add("--report", type=Path, default="kybos-report.md", help="default: %(default)s")
    add("--devices", nargs="+", metavar="SELECTOR", help="default: cuda:0 vulkan:gpu:0")
    add("--seconds", type=float, default=460, help="in all; default: %(default)s")
    add(
        "--jobs", type=int, help="steps at once, but for benchmarks; default: the cores"
    )
    add("--short", action="store_true", help="a little of each part, to try the kit")
    return parser.parse_args()


def run_all(options: argparse.Namespace, report: Report, runner: Runner) -> None:
    start = time.monotonic()
    jobs = options.jobs or min(len(os.sched_getaffinity(0)), 16)

    def run(steps: list[Step], until: float, jobs: int = 1) -> None:
        """`until` is a share of all the time, so what is left goes to the next."""
        report.steps += [x for x in steps if x not in report.steps]
        runner.run(steps, jobs, start + until * options.seconds)

    unpack(runner.folder / "site")
    machine, checks = plan.describe_machine(), plan.list_checks()
    found = {x: plan.find_device(x) for x in options.devices or DEVICES}
    run([machine, checks, *found.values()], 0.15, jobs=4)
    if VULKAN in found and found[VULKAN].outcome == "skipped":
        # Containers often have NVIDIA's library, but not the file that lists it.
        runner.environment["VK_ADD_DRIVER_FILES"] = f"{KIT}/gpu_kit/nvidia_icd.json"
        found[VULKAN] = plan.find_device(VULKAN)
        found[VULKAN].name += ", with the kit's driver list"
        run([found[VULKAN]], 0.2)
    if "Exclusive" in machine.output:
        jobs = 1

    # A probe that crashed may be Python's fault, and the suite needs no Python.
    devices = [x for x, step in found.items() if step.outcome != "skipped"]
    if options.devices or not devices:
        for step in found.values():
            step.outcome = step.outcome.replace("skipped", "not found")
    work = plan.Plan(devices, options.short)
    names = checks.output.split() if checks.outcome == "passed" else []
    stages = [
        (work.conformance(names), 0.35, jobs),
        (work.programs(), 0.62, jobs),
        (work.benchmarks(), 1, 1),
    ]
    report.steps += [step for steps, _, _ in stages for step in steps]
    for stage in stages:
        run(*stage)
    # What had no turn may use the time that the benchmarks left.
    for steps, _, at_once in stages:
        run([x for x in steps if x in report.unfinished], 1, at_once)


def main() -> int:
    options = parse_arguments()
    if sys.version_info < (3, 12):  # noqa: UP036
        sys.exit("the kit needs Python 3.12 or later; name one in PYTHON")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    with tempfile.TemporaryDirectory("-kybos", ignore_cleanup_errors=True) as name:
        private = {name: "SCRATCH", str(KIT): "KIT", f"{Path.home()}/": "~/"}
        report = Report(options.report, {x: y for x, y in private.items() if x != "//"})
        try:
            report.save()
        except OSError as error:
            sys.exit(f"{error}\nname another file with --report")
        runner = Runner(environment_for(Path(name)), Path(name), report.save)
        try:
            run_all(options, report, runner)
        except KeyboardInterrupt:
            print("Interrupted.")
            return 130
        finally:
            report.save()
            print(f"\n{report.summary()}\n\nThe report is {options.report}")
    return 1 if report.faults or report.unfinished else 0


if __name__ == "__main__":
    sys.exit(main())

"""What the kit runs. Within each list, the most important comes first."""

import dataclasses
import sys
from collections.abc import Sequence

from gpu_kit.steps import Step
from gpu_kit.unpack import KIT

EXAMPLES = {
    "asian_option": 200_000,
    "dropout": 200_000,
    "gillespie": 4000,
    "basket_option": 20_000,
    "ising": 30,
    "reaction_network": 2000,
    "path_tracer": 2,
}
KERNELS, KERNELS_A_STEP = 200, 8
PROBE = sys.executable, "-m", "gpu_kit.probes"


def describe_machine() -> Step:
    return Step("Machine", "system", [*PROBE, "machine"], 20, is_shown=True)


def find_device(selector: str) -> Step:
    return Step("Machine", selector, [*PROBE, "device", selector], 30, is_shown=True)


def list_checks() -> Step:
    return Step("Machine", "the wheel", ["kybos", "check", "--list"], 20)


@dataclasses.dataclass
class Plan:
    devices: Sequence[str]
    is_short: bool

    def conformance(self, checks: Sequence[str]) -> list[Step]:
        """A process for each family, so that a lost device costs only that one."""
        families: dict[str, list[str]] = {}
        for name in checks[:3] if self.is_short else checks:
            families.setdefault(name.partition(".")[0], []).append(name)
        return [
            Step(f"Conformance on {device}", family, [*command, *names])
            for device in self.devices
            for command in [["kybos", "check", "--device", device]]
            for family, names in families.items()
        ]

    def examples(self, device: str) -> list[Step]:
        sizes = {"dropout": 2000} if self.is_short else EXAMPLES
        return [
            Step(f"Examples on {device}", x, [*PROBE, "example", x, str(size), device])
            for x, size in sizes.items()
        ]

    def random_kernels(self, device: str) -> list[Step]:
        total, count = (1, 1) if self.is_short else (KERNELS, KERNELS_A_STEP)
        command = [sys.executable, "-m", "differential", "--batch", "4"]
        return [
            Step(
                f"Random kernels on {device}",
                f"seeds {first} to {first + count - 1}",
                [*command, str(first), str(count), "--targets", device],
            )
            for first in range(0, total, count)
        ]

    def sharing(self, device: str) -> list[Step]:
        if not device.startswith("cuda"):
            return []
        command = ["env", "KYBOS_TEST_CUDA=real", *PROBE, "tests"]
        return [
            Step("Sharing memory", path.stem, [*command, path], 90, is_shown=True)
            for path in sorted(KIT.glob("test/python/on_cuda/test_*.py"))
        ]

    def programs(self) -> list[Step]:
        parts = self.examples, self.sharing, self.random_kernels
        return [x for device in self.devices for part in parts for x in part(device)]

    def benchmarks(self) -> list[Step]:
        def race(rival: str, device: str) -> Step:
            script = KIT / "benchmarks/cuda/race.py"
            size = ["--power", "14", "--rounds", "1"] if self.is_short else []
            command = [sys.executable, str(script), rival, "--device", device, *size]
            return Step(f"Speed on {device}", f"beside {rival}", command, 80, True)

        def speed(device: str) -> Step:
            command = ["kybos", "check", "--speed", "--device", device, "bits"]
            return Step(f"Speed on {device}", "alone", command, 40, True)

        if not self.devices:
            return []
        first, *others = self.devices
        if self.is_short:
            return [race("itself", first), race("jax", first)]
        return [
            *(race(rival, first) for rival in ("cuda", "itself", "jax", "torch")),
            *map(speed, self.devices),
            race("cupy", first),
            *(race(rival, x) for x in others for rival in ("cuda", "itself")),
        ]

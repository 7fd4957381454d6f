"""With KYBOS_SYMBOLS, the real gdb and perf see kernels."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KYBOS = ROOT / "build/bin/kybos"
# The local array gives the kernel a frame, which only its table describes.
SPIN = """
import os

import kybos as kb

@kb.kernel
def spin(rng: kb.Rng, steps: kb.i64):
    counts = kb.local(64, kb.i32)
    for _ in range(steps):
        counts[rng.integers(64)] += 1
    return counts[0]
"""


@pytest.fixture
def script(tmp_path):
    def write(rest):
        (tmp_path / "spin.py").write_text(SPIN + rest)
        return [sys.executable, tmp_path / "spin.py"]

    return write


def run(command, symbols, **environment):
    environment = os.environ | {"KYBOS_NUM_THREADS": "1"} | environment
    return subprocess.run(
        command,
        env=environment | {"KYBOS_SYMBOLS": symbols},
        capture_output=True,
        text=True,
        timeout=300,
    )


def debug(program, function, *commands, symbols="gdb", **environment):
    steps = ["set breakpoint pending on", f"break {function}", "run", *commands]
    options = [word for step in steps for word in ("-ex", step)]
    gdb = ["gdb", "-nx", "-batch", *options, "--args", *program]
    return run(gdb, symbols, **environment).stdout


def backtraces(output):
    """Each is the addresses and names of the callers of a kernel."""
    found = re.findall(r"^#0 .* in kybos_\w+ \(\)\n((?:#.*\n)+)", output, re.M)
    assert found, output
    return found


def test_gdb_unwinds_from_anywhere_in_a_kernel(script):
    # With fewer items, a pause at a breakpoint could make Kybos narrow the code.
    program = script("spin.sum(32, 1000); spin.sum(32, 1000)")
    # A breakpoint by name may come after the prologue, so start again before it.
    commands = ["delete", "break *kybos_kernel_spin", "continue"]
    commands += ["backtrace", "stepi"] * 30 + ["stepi 500", "backtrace"]
    output = debug(program, "kybos_kernel_spin", *commands)
    found = backtraces(output)
    assert len(found) == 31 and len(set(found)) == 1
    assert "libKybosRuntime" in found[0] and "?? ()\n" not in found[0]


def test_gdb_sees_an_artifact_and_its_host_program(tmp_path):
    artifact = tmp_path / "asian.kyb"
    source = ROOT / "examples/asian_option.mlir"
    subprocess.run([KYBOS, "compile", source, "-o", artifact], check=True)
    program = [KYBOS, "run", artifact, "--device", "native", "100"]
    (found,) = backtraces(debug(program, "kybos_main", "stepi 20", "backtrace"))
    assert "kybos::runMain" in found and " main " in found


def test_gdb_names_a_kernel_of_the_first_format():
    artifact = ROOT / "test/compatibility/1/program.kyb"
    source = artifact.with_suffix(".txt").read_text()
    name = "kybos_kernel_" + re.findall(r"kybos.kernel @(\w+)", source)[0]
    output = debug([KYBOS, "run", artifact, "--device", "native"], name)
    assert re.search(rf"Breakpoint 1, .* in {name} ", output), output


def test_gdb_sees_kernels_beside_a_driver_with_a_jit(script, other_device):
    launch = f"spin.sum(1, 9, device={other_device.filter_string!r})\n"
    program = script(launch + "spin.sum(1, 9)")
    (found,) = backtraces(debug(program, "kybos_kernel_spin", "backtrace"))
    assert "libKybosRuntime" in found


def test_nothing_is_announced_unless_asked(script):
    rest = "spin.sum(1, 9); print(os.getpid(), open('/proc/self/maps').read())"
    process, maps = run(script(rest), "").stdout.split(maxsplit=1)
    assert "libKybosRuntime" in maps and "libKybosGdb" not in maps
    assert not Path(f"/tmp/perf-{process}.map").exists()


def test_an_unknown_tool_is_refused(script):
    assert (
        "ValueError: KYBOS_SYMBOLS must be gdb, perf or gdb,perf, not 'perf,1'"
        in run(script("spin.sum(1, 9)"), "perf,1").stderr
    )


FORK = """
spin.sum(1, 9)
if child := os.fork():
    os.waitpid(child, 0)
else:
    spin.sum(64, 200_000)
print(os.getpid())
"""


def take_map(process):
    path = Path(f"/tmp/perf-{process}.map")
    text = path.read_text()
    path.unlink()
    return text


def test_a_forked_child_has_a_map_of_its_own(script):
    child, parent = map(take_map, run(script(FORK), "gdb,perf").stdout.split())
    assert child == parent
    assert re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ kybos_kernel_spin\n", parent)


def test_perf_names_a_kernel(script, tmp_path):
    data = tmp_path / "perf.data"
    record = ["perf", "record", "-N", "-e", "cpu-clock:u", "-o", data, "--"]
    if (probe := run([*record, "true"], "")).returncode != 0:
        pytest.skip(f"this system does not let perf record: {probe.stderr[:200]}")
    processes = run([*record, *script(FORK)], "perf").stdout.split()
    report = ["perf", "report", "--stdio", "--sort", "symbol", "-i", data]
    output = run(report, "").stdout
    assert len(list(map(take_map, processes))) == 2
    assert re.search(r"% +\[\.\] kybos_kernel_spin", output), output

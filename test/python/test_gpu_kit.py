"""The kit's parts. `./dev test-gpu-kit` runs the packed kit itself."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run_steps(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "utils")
    from gpu_kit.report import Report
    from gpu_kit.steps import Runner, Step

    def run(scripts, seconds=60, limits=None):
        steps = [
            Step("Part", name, ["sh", "-c", script], (limits or {}).get(name, 60))
            for name, script in scripts.items()
        ]
        report = Report(tmp_path / "report.md", {str(tmp_path): "SCRATCH"}, steps)
        runner = Runner(dict(os.environ), tmp_path, report.save)
        runner.run(steps, 1, time.monotonic() + seconds)
        return {x.name: x.outcome for x in steps}, report.path.read_text()

    return run


def test_a_step_survives_the_crash_or_hang_of_another(run_steps):
    outcomes, report = run_steps(
        {
            "crashes": "ulimit -c 0; echo last words in $PWD; kill -SEGV $$",
            "hangs": "trap '' ABRT TERM; sleep 600",
            "lacks": "exit 77",
            "leaves a child": "sleep 600 &",
            "reads the report": "grep -q '1 hung' report.md",
        },
        limits={"hangs": 0.5},
    )
    assert list(outcomes.values()) == [
        *("crashed (Segmentation fault)", "hung", "skipped", "passed", "passed")
    ]
    assert "last words in SCRATCH" in report


def test_the_report_names_what_had_no_time(run_steps):
    outcomes, report = run_steps({"slow": "ulimit -c 0; sleep 600", "next": "true"}, 1)
    assert outcomes == {"slow": "out of time", "next": "not run"}
    assert "Part: slow, next" in report


def test_the_report_of_many_faults_fits_a_bug_tracker(run_steps):
    script = "echo '```'; seq 30000; exit 1"
    _, report = run_steps({f"step {i}": script for i in range(20)})
    assert len(report) < 65536
    assert report.count("\n30000\n``````\n") == 20


@pytest.mark.parametrize(
    "body, outcome",
    [("pass", "passed"), ("pytest.skip()", "skipped"), ("assert False", "failed")],
)
def test_a_file_of_tests_passes_only_if_one_ran(run_steps, tmp_path, body, outcome):
    (tmp_path / "test_x.py").write_text(f"import pytest\ndef test(): {body}")
    environment = f"PYTHONPATH='{ROOT}/utils' PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    script = f"{environment} '{sys.executable}' -m gpu_kit.probes tests test_x.py"
    assert run_steps({"x": script})[0] == {"x": outcome}


@pytest.mark.parametrize("rival, rows", [("torch", 12), ("jax", 7)])
def test_a_race_checks_and_times_each_row(rival, rows, need):
    need(rival)
    script = ROOT / "benchmarks/cuda/race.py"
    flags = ["--device=native", "--power=12", "--rounds=1"]
    environment = os.environ | {"JAX_PLATFORMS": "cpu"}
    environment["PYTHONPATH"] = f"{ROOT}/benchmarks:{os.environ.get('PYTHONPATH', '')}"
    command = [sys.executable, script, rival, *flags]
    table = subprocess.check_output(command, env=environment, text=True)
    assert table.count("x (") == rows


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_the_rivals_in_cuda_compile(monkeypatch):
    for folder in "benchmarks", "benchmarks/cuda":
        monkeypatch.syspath_prepend(ROOT / folder)
    from contenders import build

    library = build("-O3", "sm_90")
    assert all(hasattr(library, f"run_{x}") for x in ("fill", "asian", "tally", "set"))

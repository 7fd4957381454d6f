"""Random kernels after MLIR's own passes in random orders, against the model."""

import dataclasses
import random
import re
import subprocess
from pathlib import Path

import pytest

from differential import runner
from differential.judge import all_targets
from kybos import _frontend

BUILD = Path(__file__).resolve().parents[3] / "build"
STOCK = [
    "canonicalize",
    "cse",
    "inline",
    "loop-invariant-code-motion",
    "sccp",
    "symbol-dce",
]


def optimize(text, passes, tool=(BUILD / "bin/kybos-opt",)):
    pipeline = f"--pass-pipeline=builtin.module({','.join(passes)})"
    result = subprocess.run(
        [*tool, pipeline, "--mlir-print-debuginfo"],
        input=text,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, ""), passes
    return result.stdout


def random_order(seed, passes=STOCK):
    r = random.Random(f"passes {seed}")
    return r.choices(passes, k=r.randint(2, 8))


@pytest.fixture
def faults_after(monkeypatch):
    """Judges a seed's kernel once a function has rewritten its MLIR."""
    translate = _frontend.translate_kernel

    def faults_after(seed, rewrite):
        rewritten = []

        def translate_and_rewrite(*arguments, **options):
            translation = translate(*arguments, **options)
            rewritten.append(rewrite(translation.text))
            return dataclasses.replace(translation, text=rewritten[-1])

        monkeypatch.setattr(_frontend, "translate_kernel", translate_and_rewrite)
        # The passes come before the targets part, so the cheapest one will do.
        scalar = all_targets()[0].partition("-")[0] + "-scalar"
        faults, tally = runner.judge([seed], [scalar])
        # The front end refuses such a kernel, so no pass has anything to work on.
        assert rewritten or tally["kernels refused for an array that is copied"]
        return faults

    return faults_after


def some_seeds(first):
    """A few for every run, and a hundred more for a full one."""
    full = pytest.param(range(first + 12, first + 112), marks=pytest.mark.full)
    return pytest.mark.parametrize("seeds", [range(first, first + 12), full], ids=str)


@some_seeds(1000)
def test_passes_on_a_source_change_nothing(faults_after, seeds):
    for seed in seeds:
        passes = random_order(seed)
        assert faults_after(seed, lambda x, p=passes: optimize(x, p)) == [], passes


@some_seeds(2000)
def test_passes_on_a_prepared_module_change_nothing(faults_after, seeds):
    for seed in seeds:
        passes = ["kybos-prepare", *random_order(seed)]
        assert faults_after(seed, lambda x, p=passes: optimize(x, p)) == [], passes


@some_seeds(4000)
def test_the_passes_of_mlir_opt_change_nothing_once_prepared(faults_after, seeds):
    plugin = BUILD / "lib/libKybosMLIR.so"
    if not plugin.exists():
        pytest.skip("an MLIR without libMLIR.so takes no plugins")
    package = re.search(
        "^MLIR_DIR:.*?=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M
    )
    tool = Path(package[1], "../../../bin/mlir-opt"), f"--load-dialect-plugin={plugin}"
    more = [*STOCK, "control-flow-sink", "mem2reg", "sroa"]
    for seed in seeds:
        passes = ["kybos-prepare", *random_order(seed, more)]
        assert faults_after(seed, lambda x, p=passes: optimize(x, p, tool)) == [], (
            passes
        )


def test_preparing_twice_changes_nothing(faults_after):
    def prepare_twice(text):
        once = optimize(text, ["kybos-prepare"])
        assert optimize(once, ["kybos-prepare"]) == once
        return once

    for seed in range(3000, 3008):
        assert faults_after(seed, prepare_twice) == []

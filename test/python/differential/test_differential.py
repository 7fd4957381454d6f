"""A seeded share of `./dev differential`, and proof that it finds faults."""

import dataclasses
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import kybos as kb
from differential import emulator, runner
from differential.generator.kernels import write_module
from differential.generator.signatures import Signature
from differential.judge import all_targets
from differential.model import library, values
from kybos import _frontend

SPELLINGS = {
    "absolute": "np.abs(",
    "matmul": " @ ",
    "float16": "kb.f16(",
    "bfloat16": "kb.bf16(",
}
"""Of the functions that are not called by their own names."""
SYNTAX = [
    *(r"tally\[.*\] -= ", r"\.clone\(", "size=", r"rng\.round\(", r"l\d+, l\d+ = l"),
    *(r":=", r"\*\(.*,\)\)", r" for \w+ in .* if ", "    def ", "raise "),
    *(r"break\n +else:", r"@kb.kernel\n", "default_float=kb.f64", "kb.i16", "kb.u16"),
]

needs_qemu = pytest.mark.skipif(
    not emulator.BUILDS, reason="./dev test cross-builds the runtime for AArch64"
)


@pytest.mark.parametrize(
    ("first", "count", "batch"),
    [
        (0, 8, 1),
        *((first, 8, 4) for first in range(8, 48, 8)),
        pytest.param(48, 152, 1, marks=pytest.mark.full),
        pytest.param(200, 400, 4, marks=pytest.mark.full),
    ],
)
def test_every_target_does_what_the_model_does(first, count, batch):
    for seeds in runner.batches(range(first, first + count), batch):
        faults, tally = runner.judge(seeds, all_targets())
        assert faults == []
        assert tally["launches"] >= len(seeds)


@needs_qemu
@pytest.mark.parametrize(
    ("first", "count"), [(1000, 4), pytest.param(1008, 64, marks=pytest.mark.full)]
)
def test_arm_code_does_what_the_model_does(first, count):
    for seeds in runner.batches(range(first, first + count), 4):
        faults, tally = runner.judge(seeds, emulator.TARGETS)
        assert faults == []
        assert tally["launches"] >= len(seeds)


def test_the_other_devices_take_part(other_device):
    assert other_device.filter_string in all_targets()


def test_the_generator_writes_all_that_the_model_knows():
    seeds = [seed for seed in range(3000) if not Signature.of(seed).has_tangle]
    text = "".join(write_module([seed]) for seed in seeds)
    functions = *library.APPROXIMATE, *library.EXACT, *library.ROUNDINGS
    names = *library.DRAWS, *(function.__name__ for function in functions)
    names += tuple(x[1] if type(x) is tuple else x.__name__ for x in values.RULES)
    missing = [name for name in names if SPELLINGS.get(name, f"{name}(") not in text]
    assert missing == []
    assert [syntax for syntax in SYNTAX if not re.search(syntax, text)] == []


@pytest.fixture
def plant(monkeypatch):
    """Makes the front end write one text for another, in random kernels alone."""
    translate = _frontend.translate_kernel

    def plant(right, wrong):
        def mistranslate(*arguments, **options):
            translation = translate(*arguments, **options)
            text = translation.text.replace(right, wrong)
            return dataclasses.replace(translation, text=text)

        monkeypatch.setattr(_frontend, "translate_kernel", mistranslate)

    return plant


def plain_seeds_with(text):
    """Of short modules, which are quick to compile and to reduce."""
    for seed in range(2000):
        if not Signature.of(seed).has_tangle:
            source = write_module([seed])
            if text in source and len(source) < 1500:
                yield seed


def first_fault(seeds=range(200), target=None):
    target = target or all_targets()[0].partition("-")[0] + "-scalar"
    return next(x for seed in seeds for x in runner.judge([seed], [target])[0])


def test_a_failure_on_the_wrong_line_is_found(plant):
    plant('.py":', '.py":1')
    assert first_fault(plain_seeds_with("raise")).details.count("line=") == 2


def test_a_wrong_value_is_found_and_reduced(plant):
    plant("arith.shrsi", "arith.shrui")
    fault = first_fault(plain_seeds_with(">>"))
    assert "output" in fault.details
    small = runner.reduced([fault.seed], fault)
    assert small.count(">>") == 1
    assert small.count("\n") < write_module([fault.seed]).count("\n") / 2


@pytest.mark.parametrize(
    "target", [None, pytest.param("aarch64-neon", marks=needs_qemu)]
)
def test_a_wrong_write_of_a_launch_is_found(plant, target):
    plant("arith.addi", "arith.subi")
    seeds = (seed for seed in range(200) if Signature.of(seed).sinks)
    assert first_fault(seeds, target).kind == "launch"


@pytest.mark.parametrize("part", ["value", "stderr"])
def test_an_estimate_that_is_one_ulp_off_is_found(monkeypatch, part):
    right = getattr(kb.Estimate, part).fget
    wrong = property(lambda estimate: np.nextafter(right(estimate), np.inf))
    monkeypatch.setattr(kb.Estimate, part, wrong)
    assert first_fault().kind == "mean"


def test_the_command_goes_on_from_its_log(tmp_path):
    log = tmp_path / "log"
    log.write_text(json.dumps([[0], [[0, "cuda", "map", "as logged"]], {}]) + "\n")
    options = ["--jobs", "2", "--targets", "native", "--log", log]
    result = subprocess.run(
        [sys.executable, "-m", "differential", "0", "3", *options],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1, result.stderr
    assert "seed 0, cuda, map: as logged" in result.stdout
    assert " 2 kernels\n" in result.stdout
    assert len(log.read_text().splitlines()) == 3

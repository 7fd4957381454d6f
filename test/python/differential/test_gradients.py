"""A share of `./dev differential --gradients`, and proof that it finds faults."""

import os
import re
import subprocess
import sys

import pytest

from differential.gradients import duals
from differential.gradients.judge import judge
from differential.gradients.writer import write_kernel
from differential.judge import all_targets


# Seed 19 returns a loop's own result, which reverse mode replaces. Seed 34 has a loop
# that carries one stream to its next turn, and another to its exit.
@pytest.mark.parametrize("seed", [0, 19, 34])
def test_both_modes_agree_with_dual_numbers(seed):
    assert judge([seed], all_targets()[:1])[0] == []


@pytest.mark.full
@pytest.mark.parametrize("seed", range(1, 11))
def test_both_modes_agree_with_dual_numbers_on_every_target(seed):
    assert judge([seed], all_targets())[0] == []


def test_the_kernels_have_every_kind_of_control_flow():
    text = "".join(map(write_kernel, range(50)))
    syntax = [
        *("break", "continue", "         return", "else:", r"\n {12}(for|while) "),
        *("bernoulli", "poisson", "fold_in", "ballast", r"u\[:\]", r"\n {8}w = np"),
    ]
    assert [each for each in syntax if not re.search(each, text)] == []


def test_a_rule_that_is_slightly_wrong_is_found(monkeypatch):
    def slightly_wrong(x):
        sign = 1 if x.value > 0 else -1
        return duals.chain(abs(x.value), (x, sign * (1 + 1e-7)))

    monkeypatch.setattr(duals.Dual, "__abs__", slightly_wrong)
    faults, _ = judge([0], all_targets()[:1])
    assert [fault.kind for fault in faults] == ["forward", "reverse"]


@pytest.mark.full
def test_the_command_compares_gradients():
    options = ["--gradients", "--targets", "native"]
    output = subprocess.check_output(
        [sys.executable, "-m", "differential", "1", "1", *options],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        text=True,
    )
    assert " 1 kernels with gradients\n" in output

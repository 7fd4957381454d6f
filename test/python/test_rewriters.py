"""Offloaders that change a kernel's MLIR and hand it back."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import kybos as kb

OPTIMIZER = Path(__file__).parents[2] / "build/bin/kybos-opt"


@kb.kernel
def scaled(i: kb.Index, x: kb.Array[kb.i64], factor: kb.i64):
    return x[i] * factor


class Edit(kb.Rewriter):
    def __init__(self, edit):
        self.edit, self.calls = edit, 0

    def rewrite(self, request):
        self.calls += 1
        return self.edit(request.source)


def run(rewriter, device="native", items=3):
    kb.nested_context_factories[:] = [lambda _: rewriter]
    with kb.device_context(device):
        return scaled.map(items, np.arange(3), 10).tolist()


def adding(source):
    return source.replace("arith.muli", "arith.addi")


def test_it_is_asked_once():
    rewriter = Edit(adding)
    assert run(rewriter) == run(rewriter, "native:1") == [10, 11, 12]
    assert rewriter.calls == 1
    assert scaled.map(3, np.arange(3), 10).tolist() == [0, 10, 20]


def test_it_serves_other_devices(other_device):
    rewriter = Edit(adding)
    assert run(rewriter) == run(rewriter, other_device) == [10, 11, 12]
    assert rewriter.calls == 2


@pytest.mark.parametrize("last_pass", ["--cse", "--kybos-portable"])
def test_failures_keep_their_line_through_passes(last_pass):
    def optimize(source):
        command = [OPTIMIZER, "--kybos-prepare", last_pass, "--mlir-print-debuginfo"]
        return subprocess.check_output(command, input=adding(source), text=True)

    assert run(Edit(optimize)) == [10, 11, 12]
    with pytest.raises(IndexError, match=r"(?s)test_rewriters.py.*return x\[i\]"):
        run(Edit(optimize), items=4)


def test_it_may_decline():
    assert run(Edit(lambda _: kb.Decline("no"))) == [0, 10, 20]


@pytest.mark.parametrize(
    ("answer", "kind", "message"),
    [
        (None, TypeError, "Edit.rewrite must give a str or a Decline, not NoneType"),
        ("nonsense", kb.CompileError, "<rewritten scaled>:1:"),
        ("", ValueError, "has no kernel @scaled"),
        (
            "kybos.kernel @scaled(%i: i64) -> i64 { kybos.return %i : i64 }",
            kb.NoCodeError,
            "Edit offered code that does not fit kernel `scaled`: the number of "
            "parameters is 0 in the code and 2 in the kernel",
        ),
    ],
)
def test_a_bad_answer(answer, kind, message):
    with pytest.raises(kind, match=message):
        run(Edit(lambda _: answer))


INSTALLED = """
import kybos as kb

class Adding(kb.Rewriter):
    def rewrite(self, request):
        return request.source.replace("arith.muli", "arith.addi")

def attach(queue):
    return Adding()
"""


def test_an_installed_one_serves_other_devices(other_device, tmp_path, run_python):
    (tmp_path / "adding.py").write_text(INSTALLED)
    package = tmp_path / "adding-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: adding\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[kybos.offloaders]\na = adding:attach")
    source = f"""
        import kybos as kb

        @kb.kernel
        def scaled(i: kb.Index, factor: kb.i64):
            return i * factor

        print(scaled.map(3, 10, device={other_device.filter_string!r}).tolist())
    """
    assert run_python(source).stdout == "[10, 11, 12]\n"

"""What mypy, pyright and `help` make of kernels."""

import inspect
import json
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kybos as kb

ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    if re.search(r"^@kb\.(kernel|func|vectorize)", page.read_text(), re.M)
]
EXAMPLES = ["asian_option", "gillespie", "ising", "path_tracer", "reaction_network"]

# A line that ends in `# wrong` must be reported, and no other.
CASES = """
from typing import NamedTuple

import numpy as np

import kybos as kb


class Site(NamedTuple):
    x: kb.f32
    hits: kb.i32


@kb.func
def norm(v: kb.Array[float]) -> float:
    return v.dot(v) ** 0.5


@kb.kernel
def single(i: kb.Index, rng: kb.Rng, a: kb.Array[kb.f32, 2], n: kb.i32) -> kb.f32:
    total = 0.0
    count: kb.u8 = 0
    for j in range(n):
        i += 1
        count += a[i].argmax() > 2
        total += a[i, j] * rng.normal() + kb.f32(j) / len(a) + a.sum(axis=0)[j]
    return total + norm(np.zeros(3)) + np.sum(2 * a[0] @ a)


@kb.kernel(default_float=kb.f64)
def pair(rng: kb.Rng, flip: bool = False) -> tuple[float, kb.i64]:
    return -rng.random() if flip else 0.5, rng.integers(4)


@kb.kernel
def record(i: kb.Index, sites: kb.Array[Site], start: Site) -> Site:
    return Site(sites[i].x + start.x, start.hits)


def size_of(x: kb.Array) -> int:
    return x.nbytes


g, a = kb.Generator(1), np.zeros((2, 2), kb.f32)
print(single.mean(10, a, 3, generator=g).stderr, single.sum(range(3), n=1, a=a) + 1)
print(size_of(single.map(10, a=kb.asarray(a), n=np.int32(3), device="cpu") * 2))
print((single.map(1, a, 1) - 1).mean() + 1, (kb.zeros(2) + a).argmax())
left, right = pair.mean(10, flip=True, generator=g, across=kb.world(), progress=True)
print(left.value, record.mean(3, a, start=Site(1, 2)).x.value, record.map(3, a, a).x)
kernel: kb.Kernel = single

single.mean(10, a, 3, generater=g)  # wrong
single.sum(10, a, 3, devise="cpu")  # wrong
pair.mean(10, acros=kb.world())  # wrong
single.map(10, a, 3, generator=42)  # wrong
single.mean(1e6, a, 3)  # wrong
single.average(10, a, 3)  # wrong
print(single.mean(10, a, 3).std_error)  # wrong
print(single.map(10, a, 3).shap)  # wrong
print(single.sum(10, a, 3).value)  # wrong
print(pair.mean(10).value)  # wrong
print(right.vaule)  # wrong
print(single.sample(10, a, 3).quantiles(0.5))  # wrong
kb.kernel(precison="fast")  # wrong
kb.vectorize(precision="quick")  # wrong
kb.Generator(1, devise="cpu")  # wrong


@kb.kernel
def faulty(rng: kb.Rng, start: Site) -> float:
    x = rng.gaussian()  # wrong
    x += rng.normal(sigma=2)  # wrong
    return x + start.y  # wrong
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checked")
    (folder / "cases.py").write_text(CASES)
    for page in PAGES:
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S)
        assert blocks
        name = re.sub(r"\W", "_", str(page.relative_to(ROOT).with_suffix("")))
        (folder / f"page_{name}.py").write_text("\n".join(blocks))
    for name in EXAMPLES:
        (folder / f"{name}.py").write_text((ROOT / f"examples/{name}.py").read_text())
    return folder


def run(folder, *command):
    return subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True
    ).stdout


def mypy(folder):
    (folder / "mypy.ini").write_text(
        f"[mypy]\nmypy_path = {ROOT / 'python'}\ncheck_untyped_defs = True\n"
        f"ignore_missing_imports = True\n"
        f"follow_imports = silent\ncache_dir = {ROOT / 'build/mypy-editors'}\n"
    )
    for line in run(folder, "mypy", "--output=json", ".").splitlines():
        report = json.loads(line)
        if report["severity"] == "error":
            yield report["file"], report["line"], report["message"]


def pyright(folder):
    settings = {
        "extraPaths": [str(ROOT / "python")],
        "reportMissingModuleSource": False,
        # The pages import PyTorch, JAX and Dask, which only some runs install.
        "reportMissingImports": False,
    }
    (folder / "pyrightconfig.json").write_text(json.dumps(settings))
    # With JSON for its output, it does not look for a newer version of itself.
    output = run(folder, "pyright", "--outputjson", "--pythonpath", sys.executable)
    for report in json.loads(output)["generalDiagnostics"]:
        line = report["range"]["start"]["line"] + 1
        yield Path(report["file"]).name, line, report["message"]


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_a_checker_reports_the_mistakes_and_nothing_else(checker, folder):
    lines = enumerate(CASES.splitlines(), 1)
    wrong = {("cases.py", n): line for n, line in lines if line.endswith("# wrong")}
    reports = {(file, line): message for file, line, message in checker(folder)}
    assert {x: reports[x] for x in reports if x not in wrong} == {}
    assert [wrong[x] for x in wrong if x not in reports] == []


@kb.kernel
def decay(i: kb.Index, rng: kb.Rng, a: kb.Array[kb.f32, 2], *, rate: float = 0.5):
    """Waits for an atom to decay."""
    return rng.exponential(rate) * a.shape[i]


def help_of(thing):
    return " ".join(pydoc.render_doc(thing, renderer=pydoc.plaintext).split())


@pytest.mark.parametrize("name", ["", "map", "sum", "mean", "launch", "sample"])
def test_help_shows_the_parameters_and_the_options(name):
    # From Python 3.13 on, `help` gives each parameter a line.
    text = help_of(getattr(decay, name, decay)).replace("( ", "(")
    assert (
        f"{name or 'decay'}(items, /, a: Array[f32, 2], *, rate: float = 0.5, "
        "generator=None, device=None, "
    ) in text
    assert ("across=None" in text) == (name != "map")
    assert "Waits for an atom to decay." in text
    assert not name or "generator: A Generator" in text


def test_help_says_what_a_launch_gives():
    assert "An `Estimate` of the items' mean" in help_of(decay.mean)
    assert "**kwargs" not in help_of(decay.mean)


def test_a_subclass_can_wrap_a_launch():
    class Doubling(kb.Kernel):
        def sum(self, *args):
            return 2 * super().sum(*args)

    def item(i: kb.Index):
        return i

    kernel = Doubling(item)
    assert [kernel.sum(4), kernel.sum(4)] == [12, 12]


def test_inspect_still_sees_the_function():
    assert inspect.signature(decay) == inspect.signature(decay.__wrapped__)

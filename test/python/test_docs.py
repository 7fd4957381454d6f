"""The manual's examples run, and its links lead somewhere."""

import math
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kybos as kb

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def name(page):
    return str(page.relative_to(ROOT)).removeprefix("docs/")


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def large_imports(source):
    return re.findall(r"^(?:import|from) (torch|jax|dask|joblib)\b", source, re.M)


@pytest.mark.parametrize("page", pages_with("python"), ids=name)
def test_python_examples(page, run_python):
    source = "\n".join(b for b in blocks(page, "python") if not large_imports(b))
    run_python(source, PATH=f"{ROOT}/build/bin:{os.environ['PATH']}")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(map(large_imports, blocks(p, "python")))], ids=name
)
def test_python_examples_with_large_libraries(page, run_python, need):
    source = "\n".join(blocks(page, "python"))
    for library in large_imports(source):
        need(library)
    run_python(source)


CANNOT_RUN = {
    r"sudo ": "it changes the system",
    r"\./dev ": "./dev builds Kybos, and is what runs these tests",
    r"own_pass": "test/Examples/own-pass.test runs it",
    r"cmake |ninja |pip install": "it builds Kybos anew",
    r"benchmarks/": "it is a benchmark",
    r"srun ": "it needs Slurm",
}
if "KYBOS_TEST_AARCH64" not in os.environ:
    CANNOT_RUN["qemu-"] = "./dev test makes the cross-build that it needs"
if subprocess.call("perf record -q -o - true >/dev/null 2>&1", shell=True) != 0:
    CANNOT_RUN["perf "] = "this system does not let perf record"
if platform.machine() != "x86_64":
    CANNOT_RUN["x86_64"] = "it is for x86-64"

# The same commands, with less work, on loopback, and on the double of a GPU.
STAND_INS = {
    r"--print-source": r"""\g<0> | grep 'declare_fill "bits"' """,
    r"(kybos check --device|kybos-conformance) .*": r"\g<0> bits",
    r"kybos run .*asian_option\.mlir": r"\g<0> 100",
    r"^mpirun -n \d+": "UCX_TLS=self,sm mpirun.mpich -launcher fork "
    "-hosts 127.0.0.1 -iface lo -n 2",
    r"^.* (cuda|gpu)( bits)?$": r"KYBOS_CUDA_LIBRARY=$DOUBLE \g<0>",
}


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return list(filter(None, (re.sub(r"(^|\s+)#.*", "", line) for line in lines)))


def obstacle(command):
    return next((why for x, why in CANNOT_RUN.items() if re.search(x, command)), None)


@pytest.fixture
def run_commands(tmp_path):
    """Runs a page's commands in a folder with the files that the manual names."""
    program = blocks(ROOT / "docs/tools.md", "mlir")[0]
    (tmp_path / "noise.mlir").write_text(program)
    circle = blocks(ROOT / "docs/guides/spirv.md", "mlir")[0]
    (tmp_path / "circle.mlir").write_text(circle)
    (tmp_path / "noise.c").write_text(blocks(ROOT / "docs/tools.md", "c")[0])
    for file in ("kernel.mlir", "kernels.mlir"):
        (tmp_path / file).write_text(program.partition("func.func @main")[0])
    (tmp_path / "price.py").write_text(blocks(ROOT / "README.md", "python")[0])
    (tmp_path / "build").mkdir()
    for folder in ("build/bin", "build/test", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    if cross_builds := os.environ.get("KYBOS_TEST_AARCH64"):
        (tmp_path / "build-arm").symlink_to(f"{cross_builds}/plain")
    programs = [ROOT / "build/bin", Path(sys.executable).parent, os.environ["PATH"]]
    cache = (ROOT / "build/CMakeCache.txt").read_text()
    llvm = Path(re.search(r"^LLVM_DIR:\w+=(.*)", cache, re.M)[1]).parents[2]
    programs.insert(1, llvm / "bin")
    environment = os.environ | {
        "PATH": ":".join(map(str, programs)),
        "DOUBLE": str(ROOT / "build/test/cuda/libcuda-double.so"),
    }

    def run(page):
        script = "\n".join(c for c in commands(page) if not obstacle(c))
        for pattern, stand_in in STAND_INS.items():
            script = re.sub(pattern, stand_in, script, flags=re.M)
        return subprocess.check_output(
            ["sh", "-exc", script],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            text=True,
            timeout=300,
        )

    return run


@kb.kernel
def square(rng: kb.Rng) -> kb.f32:
    z = rng.normal()
    return z * z


@pytest.mark.parametrize(
    "page", [p for p in PAGES if not all(map(obstacle, commands(p)))], ids=name
)
def test_commands(page, run_commands):
    output = run_commands(page)
    if page.name == "debugging.md":
        assert re.search(r"^#0 .* kybos_kernel_payoff ", output, re.M)
        assert obstacle("perf ") or "[.] kybos_kernel_payoff" in output
    if page.name == "spirv.md":
        first, second = re.findall(r"^pi is (\S+)", output, re.M)
        assert first == second
        assert abs(float(first) - math.pi) < 0.007
    if page.name == "tools.md":
        first, *others = re.findall(r"^variance (\S+)", output, re.M)
        assert others == [first, first]
        assert (
            f"item 3 gives {square.map(4, generator=kb.Generator(42))[3]:.9g}" in output
        )
        assert abs(float(first) - 1) < 0.002


@pytest.mark.parametrize(
    "command", sorted({c for page in PAGES for c in commands(page) if obstacle(c)})
)
def test_commands_that_cannot_run_name_what_exists(command):
    usage = subprocess.check_output([ROOT / "dev", "--help"], text=True)
    for subcommand in re.findall(r"\./dev [\w-]+", command):
        assert f"{subcommand} " in usage
    for option in re.findall(r"\b(?:-?D)?(KYBOS_\w+)=(?:ON|OFF)", command):
        assert f"option({option} " in (ROOT / "CMakeLists.txt").read_text()
    for path in re.findall(r"\b(?:benchmarks|cmake)/\S+", command):
        assert (ROOT / path).exists()


CPP_PRELUDE = """
#include <kybos/Jit/Jit.h>
#include <kybos/Jit/Random.h>
#include <kybos/Runtime.h>
#include <kybos/Jit/Gradients.h>
#include <algorithm>
#include <cassert>

std::vector<int> deck{0, 1, 2, 3, 4, 5, 6, 7};
int rows = 80, rank = 3, epoch = 2, trained = 0;
double seconds = 1.5;
void train(int64_t) { ++trained; }
kybos::Kernel payoff = kybos::openProgram("option.mlir").kernel("payoff");
"""
CPP_CHECKS = {
    "devices.md": "assert(price.value() == 6400);",
    "gradients.md": "assert(value[0].value() == 6400 && delta == 64 && error == 0);",
    "offloaders.md": 'kybos::Scope scope("native"); payoff.sum(65, {1.0, 1});',
    "random.md": "assert(waits.size() == 1000 && !std::ranges::is_sorted(deck));",
    "samples.md": "assert(atRisk == 6400 && variance == 0 && quick.value() == 6400);",
    "sampler.md": "assert(trained == 10);",
    "workers.md": "assert(price.value() == 6400 && slowest == seconds);",
}
OPTION = """
kybos.kernel @payoff(%item: i64, %rng: !kybos.rng, %spot: f32, %steps: i32) -> f32 {
  %count = arith.sitofp %steps : i32 to f32
  %product = arith.mulf %spot, %count : f32
  kybos.return %product : f32
}
"""


def test_cpp_fragments(tmp_path):
    """test/Examples/cpp.test runs the blocks that are whole programs."""
    scopes = [
        f'{{\n#line 1 "{page.name}"\n{block}{CPP_CHECKS.get(page.name, "")}\n}}\n'
        for page in PAGES
        for block in blocks(page, "cpp")
        if "int main()" not in block
    ]
    (tmp_path / "all.cpp").write_text(f"{CPP_PRELUDE}int main() {{{''.join(scopes)}}}")
    (tmp_path / "option.mlir").write_text(OPTION)
    script = """
        "$0/build/bin/kybos" compile option.mlir -o option.kyb
        c++ -std=c++20 all.cpp -I"$0/include" -L"$0/build/lib" \
            -Wl,-rpath,"$0/build/lib" -lKybosJit -lKybosCompiler -lKybosRuntime
        KYBOS_VISIBLE_DEVICES=native ./a.out
    """
    subprocess.run(["sh", "-ec", script, ROOT], cwd=tmp_path, check=True, timeout=300)


def test_mlir_fragments_parse():
    """The parser names values that nothing defines only after all else is right."""
    undefined = "builtin.unrealized_conversion_cast %undefined : i1 to i8\n"
    fragments = [block + undefined for page in PAGES for block in blocks(page, "mlir")]
    messages = subprocess.run(
        [ROOT / "build/bin/kybos-opt", "--split-input-file"],
        input="// -----\n".join(fragments),
        capture_output=True,
        text=True,
    ).stderr
    errors = re.findall("error: (.*)", messages)
    assert set(errors) == {"use of undeclared SSA value name"}, messages
    assert messages.count("%undefined") == len(fragments)


def test_toml_is_quoted_from_the_example():
    example = (ROOT / "examples/interpreter_offloader/pyproject.toml").read_text()
    assert [b for p in PAGES for b in blocks(p, "toml") if b not in example] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_api_page_has_every_public_name():
    named = re.findall(r"`(?:kybos\.|kb\.)?(\w+)`", (ROOT / "docs/api.md").read_text())
    assert set(kb.__all__) - set(named) == set()


def test_the_site(tmp_path):
    """Any warning fails it, such as that of a page which the contents do not list."""
    subprocess.run([sys.executable, ROOT / "utils/site_pages.py", tmp_path], check=True)
    assert "One seed gives" in (tmp_path / "index.html").read_text()
    assert 'id="kybos.Kernel.mean"' in (tmp_path / "docs/api.html").read_text()
    assert "kybos.Tally" in (tmp_path / "searchindex.js").read_text()


def test_the_notebook():
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "examples/convergence.ipynb", as_version=4)
    nbclient.execute(notebook, timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2

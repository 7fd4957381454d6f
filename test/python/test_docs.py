"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def name(page):
    return page.name


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=name)
def test_python_examples(page, run_python, need):
    source = "\n".join(blocks(page, "python"))
    for library in re.findall(r"^(?:import|from) (torch|jax)\b", source, re.M):
        need(library)
    run_python(source)


def test_the_commands_of_the_tools_page(tmp_path, monkeypatch):
    page = ROOT / "docs/tools.md"
    (tmp_path / "noise.mlir").write_text(blocks(page, "mlir")[0])
    monkeypatch.setenv("PATH", str(ROOT / "build/bin"), prepend=":")
    # The suite's own commands need a GPU.
    commands = "".join(b for b in blocks(page, "sh") if "noise" in b)
    output = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, text=True)
    first, second = re.findall(r"^variance (\S+)", output, re.M)
    assert first == second
    assert abs(float(first) - 1) < 0.002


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


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [p.name for p in ROOT.glob("docs/*.md") if f"/{p.name}" not in readme] == []


def test_the_notebook():
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "examples/convergence.ipynb", as_version=4)
    nbclient.execute(notebook, timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2

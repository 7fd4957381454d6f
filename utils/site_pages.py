"""A Sphinx extension that makes a site of Markdown which has no Sphinx in it.

As a script, it builds the site into the folder that it is given.
"""

import importlib
import inspect
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, String, Text
from sphinx.application import Sphinx
from sphinx.cmd.build import build_main
from sphinx.ext.autodoc.mock import mock  # type: ignore[attr-defined]

ROOT = Path(__file__).parents[1]
CONTENTS, API = "docs/contents", "docs/api"
# The site builds without them.
FRAMEWORKS = ["jax", "torch"]
# What the pages link to.
PARTS = ["CONTRIBUTING.md", "LICENSE", "NOTICE", "docs", "examples"]


class MlirLexer(RegexLexer):  # type: ignore[misc]
    tokens = {  # noqa: RUF012
        "root": [
            (r"//.*", Comment.Single),
            (r'"(\\.|[^"\\])*"', String),
            (r"[%^][\w.$#]+", Name.Variable),
            (r"@[\w.$]+", Name.Function),
            (r"![\w.]+|\b([iuf]\d+|bf16|index|memref|tensor)\b", Keyword.Type),
            (r"\b[a-z_]+(\.\w+)+", Keyword),
            (r"\d[\w.]*", Number),
            (r"\w+|[\s\S]", Text),
        ]
    }


def navigation() -> str:
    """A tree for each section of the contents, of the pages that start its rows."""
    trees = []
    for section in (ROOT / f"{CONTENTS}.md").read_text().split("\n## ")[1:]:
        pages = re.findall(r"^\| \[[^]]+\]\(([^)#]+)\.md\) \|", section, re.M)
        paths = [(ROOT / "docs" / page).resolve().relative_to(ROOT) for page in pages]
        options = [":hidden:", f":caption: {section.splitlines()[0]}"]
        trees.append("\n".join(["```{toctree}", *options, "", *map(str, paths), "```"]))
    return "\n\n".join([f"```{{toctree}}\n:hidden:\n\n{CONTENTS}\n```", *trees])


def autodoc(name: str) -> str:
    module, _, attribute = name.rpartition(".")
    with mock(FRAMEWORKS):
        thing = getattr(importlib.import_module(module), attribute)
    if inspect.ismodule(thing):
        directive = f".. automodule:: {name}\n   :members:"
    elif not inspect.isclass(thing):
        directive = f".. autofunction:: {name}"
    elif issubclass(thing, BaseException):
        directive = f".. autoexception:: {name}"
    else:
        # A base that is public has an entry of its own.
        bases = "int, tuple, Enum, RandomState, BitGenerator, Generator"
        inherited = bases if attribute != "Generator" else "object"
        directive = (
            f".. autoclass:: {name}\n   :members:\n   :inherited-members: {inherited}"
        )
    return f"```{{eval-rst}}\n{directive}\n```\n"


def with_docstrings(page: str) -> str:
    """Replaces each line that lists names with their entries."""

    def entries(line: re.Match[str]) -> str:
        return "\n".join(map(autodoc, re.findall(r"`([\w.]+)`", line[0])))

    return re.sub(
        r"^- `kybos\.[\w.]+`(,\s+`kybos\.[\w.]+`)*$", entries, page, flags=re.M
    )


def rewrite(_: Sphinx, name: str, source: list[str]) -> None:
    if name == "index":
        source[0] += "\n" + navigation()
    elif name == API:
        source[0] = with_docstrings(source[0])


def keep_first_line(_: Sphinx, kind: str, *details: Any) -> None:
    """Napoleon would take the start of a property's text, up to a colon, for a type."""
    lines = details[-1]
    if kind in ("attribute", "data", "property") and lines:
        lines[0] = f": {lines[0]}"


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension("sphinx.ext.autodoc")
    app.add_lexer("mlir", MlirLexer)
    app.connect("source-read", rewrite)
    app.connect("autodoc-process-docstring", keep_first_line, priority=100)
    return {"parallel_read_safe": True}


def build(site: Path) -> int:
    """From a copy, in which the README can be the site's first page."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        source.mkdir()
        shutil.copy(ROOT / "README.md", source / "index.md")
        for part in PARTS:
            copy = shutil.copytree if (ROOT / part).is_dir() else shutil.copy
            copy(ROOT / part, source / part)
        shutil.rmtree(site, ignore_errors=True)
        options = ["--quiet", "--fail-on-warning", "--doctree-dir", f"{folder}/trees"]
        options += ["--conf-dir", str(ROOT / "docs/site")]
        return build_main([*options, str(source), str(site)])


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1])))

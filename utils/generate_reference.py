"""Writes docs/reference.md from the dialect's and the passes' TableGen."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from tablegen import ROOT, Reader, Record, run_generator

HEADERS = ROOT / "include" / "kybos"
PAGE = ROOT / "docs" / "reference.md"

INTRODUCTION = """\
# Op and pass reference

`./dev docs` generates this page from the TableGen files in `include/kybos`.
[tools.md](tools.md) shows how to run programs and passes.
"""

DRAWS = """\
## Draws

A draw takes a stream and the distribution's parameters, and returns a value and
the stream that follows it. Drawing twice from one stream value gives the same
number twice. A parameter has the value's type unless another is named. The launch
fails if a parameter is not what it must be, even if the value is never used, so
only a draw without parameters is pure."""


def prose(record: Record) -> str:
    return textwrap.dedent(record["description"]).strip()


def entry(title: str, record: Record) -> str:
    return f"### `{title}`\n\n{record['summary']}.\n\n{prose(record)}".strip()


def sections(reader: Reader) -> Iterator[str]:
    dialect = HEADERS / "Dialect"
    yield (
        INTRODUCTION
        + "\n"
        + prose(reader.records(dialect / "Dialect.td", "Dialect")[0])
    )
    yield "## Types\n\n| Type | Meaning |\n|---|---|\n" + "\n".join(
        f"| `!kybos.{kind['mnemonic']}` | {' '.join(prose(kind).split())} |"
        for file in ("Dialect.td", "CollectorOps.td")
        for kind in reader.records(dialect / file, "TypeDef")
    )
    for heading, file in [
        ("## Kernel ops", "KernelOps.td"),
        ("## Stream ops", "StreamOps.td"),
        (DRAWS, "Distributions.td"),
        ("## Math ops", "MathOps.td"),
        ("## Gradient ops", "GradientOps.td"),
        ("## Tallies, banks and printing", "CollectorOps.td"),
        ("## Host ops", "HostOps.td"),
        ("## Ops that the compiler creates", "LoweredOps.td"),
    ]:
        yield heading
        for op in reader.records(dialect / file, "Op"):
            yield entry(f"kybos.{op['opName']}", op)
    yield "## Passes"
    folders = "Import", "Gradients", "Transforms"
    early = [HEADERS / folder / "Passes.td" for folder in folders]
    for table in [*early, *sorted(HEADERS.glob("Target/**/Passes.td"))]:
        for step in reader.records(table, "PassBase"):
            yield entry(f"--{step['argument']}", step)


def generate(reader: Reader) -> dict[Path, str]:
    return {PAGE: "\n\n".join(sections(reader)) + "\n"}


if __name__ == "__main__":
    run_generator(generate, __doc__)

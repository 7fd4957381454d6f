"""Writes docs/reference.md from the dialect's and the passes' TableGen."""

import argparse
import json
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include" / "kybos"
PAGE = ROOT / "docs" / "reference.md"

INTRODUCTION = """\
# Op and pass reference

`./dev docs` generates this page from the TableGen files in `include/kybos`.
[tools.md](tools.md) shows how to run programs and passes.
"""

Record = dict[str, Any]


class Reader:
    def __init__(self, tablegen: str, includes: str) -> None:
        self.command = [tablegen, "--dump-json", f"-I{includes}", f"-I{ROOT}/include"]

    def records(self, file: Path, base: str) -> list[Record]:
        """What the file itself defines of a class, in the order written."""
        dump = json.loads(subprocess.check_output([*self.command, str(file)]))
        lines = {}
        for name in dump["!instanceof"][base]:
            source, line = dump[name]["!locs"][0].rsplit(":", 1)
            if Path(source).name == file.name:
                lines[name] = int(line)
        return [dump[name] for name in sorted(lines, key=lines.__getitem__)]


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
        for kind in reader.records(dialect / "Dialect.td", "TypeDef")
    )
    for title, file in [
        ("Kernel ops", "KernelOps.td"),
        ("Host ops", "HostOps.td"),
        ("Ops that the compiler creates", "LoweredOps.td"),
    ]:
        yield f"## {title}"
        for op in reader.records(dialect / file, "Op"):
            yield entry(f"kybos.{op['opName']}", op)
    yield "## Passes"
    portable = HEADERS / "Transforms" / "Passes.td"
    for table in [portable, *sorted(HEADERS.glob("Target/**/Passes.td"))]:
        for step in reader.records(table, "PassBase"):
            yield entry(f"--{step['argument']}", step)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tablegen")
    parser.add_argument("includes")
    parser.add_argument("--check", action="store_true", help="only compare")
    options = parser.parse_args()
    text = "\n\n".join(sections(Reader(options.tablegen, options.includes))) + "\n"
    if not options.check:
        PAGE.write_text(text)
    elif PAGE.read_text() != text:
        sys.exit(f"{PAGE.name} is out of date; run ./dev docs")


if __name__ == "__main__":
    main()

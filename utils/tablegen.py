"""What the scripts that write checked-in files from TableGen have in common."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

Record = dict[str, Any]


class Reader:
    def __init__(self, tablegen: str, includes: str) -> None:
        self.command = [tablegen, "--dump-json", f"-I{includes}", f"-I{ROOT}/include"]

    def dump(self, file: Path) -> dict[str, Any]:
        """Every record that the file defines or includes, by name."""
        return dict(json.loads(subprocess.check_output([*self.command, str(file)])))

    def records(self, file: Path, base: str) -> list[Record]:
        """What the file itself defines of a class, in the order written."""
        dump = self.dump(file)
        lines = {}
        for name in dump["!instanceof"][base]:
            source, line = dump[name]["!locs"][0].rsplit(":", 1)
            if Path(source).name == file.name:
                lines[name] = int(line)
        return [dump[name] for name in sorted(lines, key=lines.__getitem__)]


def run_generator(generate: Callable[[Reader], dict[Path, str]], purpose: str) -> None:
    """Writes the files that differ from their text, or with --check names them."""
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("tablegen")
    parser.add_argument("includes")
    parser.add_argument("--check", action="store_true", help="only compare")
    options = parser.parse_args()
    stale = {
        path: text
        for path, text in generate(Reader(options.tablegen, options.includes)).items()
        if not path.exists() or path.read_text() != text
    }
    if stale and options.check:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"out of date: {names}; run ./dev docs")
    for path, text in stale.items():
        path.write_text(text)

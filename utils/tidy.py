"""Runs clang-tidy on the C++ files named, with the flags that they have in build/.

Most of clang-tidy's time goes to the headers, so a folder's files are checked as one
text. A text that fails, if only because two private names collide, is halved until its
parts pass or are single files, whose findings are shown.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy"]


def group_by_flags(files: list[Path]) -> dict[tuple[Path, str], list[Path]]:
    database = json.loads((ROOT / "build/compile_commands.json").read_text())
    flags = {
        Path(entry["file"]): re.sub(r"^\S+ | -o \S+ -c .*", "", entry["command"])
        for entry in database
    }
    groups = defaultdict(list)
    for file in files:
        groups[file.parent, flags.get(file, "")].append(file)
    return groups


def pass_together(files: list[Path], flags: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write("\n".join(file.read_text() for file in files))
        joined.flush()
        command = [*TIDY, joined.name, "--", f"-iquote{files[0].parent}"]
        result = subprocess.run(command + shlex.split(flags), capture_output=True)
    return result.returncode == 0


def check(files: list[Path], flags: str) -> bool:
    if len(files) == 1:
        return subprocess.call([*TIDY, "-p", ROOT / "build", *files]) == 0
    if flags and pass_together(files, flags):
        return True
    half = len(files) // 2
    return check(files[:half], flags) & check(files[half:], flags)


def main() -> int:
    groups = group_by_flags([ROOT / name for name in sys.argv[1:]])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(check, groups.values(), [flags for _, flags in groups])
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

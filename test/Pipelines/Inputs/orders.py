"""Runs every ordered pair of Kybos's passes and pipelines on the given files.

One process runs a pass on all the distinct modules that the step before left.
"""

import re
import subprocess
import sys
from pathlib import Path

MARKER = "// -----\n"


def run(flag, modules):
    return subprocess.run(
        ["kybos-opt", flag, "--split-input-file", "--mlir-disable-threading"],
        input=MARKER.join(modules),
        capture_output=True,
        text=True,
    )


def crashed(process):
    return process.returncode != 0 and not (
        process.returncode == 1
        and "error: " in process.stderr
        and "LLVM ERROR" not in process.stderr
    )


def step(flags, histories):
    """Maps each module that a flag makes of these to how it was made."""
    results = {}
    for flag in flags:
        process = run(flag, histories)
        if crashed(process):
            for module, history in histories.items():
                if crashed(run(flag, [module])):
                    print("crash:", history, flag)
            continue
        outputs = process.stdout.split(MARKER)
        for history, output in zip(histories.values(), outputs, strict=True):
            if output.strip():
                results.setdefault(output.strip() + "\n", f"{history} {flag}")
    return results


usage = subprocess.check_output(["kybos-opt", "--help"], text=True)
flags = re.findall(r"^ +(--kybos-[\w-]+)", usage, re.M)
sources = {Path(file).read_text(): Path(file).name for file in sys.argv[1:]}
prepared = step(["--kybos-prepare"], sources)
portable = step(["--kybos-portable"], prepared)
assert len(portable) == len(sources)
modules = step(flags, sources | prepared | portable)
if (reading := run("--verify-each", modules)).returncode != 0:
    print("cannot be read back:", reading.stderr)
step(flags, modules)
print("ran", len(flags), "passes and pipelines")

"""Compares Kybos's SASS with that of curand_reference.cu. It needs no GPU.

    count_instructions.py [ARCHITECTURE]

`kybos`, `nvcc`, `ptxas` and `nvdisasm` must be on the path.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FILL = """func.func @main(%count: i64) {{
  %out = kybos.alloc(%count) : memref<?x{1}>
  kybos.fill %out with "{0}" : memref<?x{1}>
  return
}}"""
BRANCH = re.compile(r"BRA.*\((\.L_x_\d+)\)")


def run(*words: str | Path) -> str:
    return subprocess.check_output(words, text=True, stderr=subprocess.STDOUT)


def loop_length(listing: str) -> int:
    """The shortest way round the costliest loop, avoiding calls of slow paths."""
    instructions: list[str] = []
    labels = {}
    for line in listing.splitlines():
        if line.startswith(".L_x_"):
            labels[line.rstrip(":")] = len(instructions)
        elif found := re.search(r"/\*[0-9a-f]{4}\*/\s*(.*);", line):
            instructions.append(found[1])
    targets = {
        at: labels[found[1]]
        for at, instruction in enumerate(instructions)
        if (found := BRANCH.search(instruction))
    }

    def shortest(start: int, end: int) -> int:
        lengths = {start: 1}
        for at in range(start, end):
            if at not in lengths or "CALL" in instructions[at]:
                continue
            following = [targets[at]] if targets.get(at, 0) > at else []
            if at not in targets or instructions[at].startswith("@"):
                following.append(at + 1)
            for place in following:
                lengths[place] = min(lengths.get(place, sys.maxsize), lengths[at] + 1)
        return lengths.get(end, 0)

    return max(shortest(start, end) for end, start in targets.items() if start < end)


def describe(cubin: Path, log: str, entry: str) -> str:
    listing = run("nvdisasm", "--print-code", cubin).split(f"\n.text.{entry}:")[1]
    usage = log.split(f"Function properties for {entry}\n")[1]
    stack, spilled = re.findall(r"(\d+) bytes", usage)[:2]
    registers = re.findall(r"Used (\d+) registers", usage)[0]
    length = loop_length(listing.split("\n.text.")[0])
    return f"{length:6}{registers:>6}{stack:>7}{spilled:>7}"


def main(folder: Path, architecture: str) -> None:
    asian = (HERE.parents[1] / "examples/asian_option.mlir").read_text()
    fast = asian.replace(") -> f32 {", ') -> f32 attributes {precision = "fast"} {')
    cases = [
        (f"{name}_{dtype}", "", FILL.format(name, dtype))
        for name, dtype in [
            ("bits", "i32"),
            ("uniform", "f32"),
            ("normal", "f32"),
            ("normal", "f64"),
        ]
    ] + [("asian", "", asian), ("asian", " (fast)", fast)]

    arch = f"-arch={architecture}"
    ours, theirs = folder / "kybos.cubin", folder / "curand.cubin"
    reference = HERE / "curand_reference.cu"
    print(f"{architecture:14}{'Kybos':>26}{'cuRAND':>26}")
    print(" " * 14 + "  loop  regs  stack  spill" * 2)
    for entry, remark, source in cases:
        mlir, artifact, ptx = (folder / f"k.{end}" for end in ("mlir", "kyb", "ptx"))
        mlir.write_text(source)
        run("kybos", "compile", mlir, "--target", "cuda-ptx", "-o", artifact)
        # An artifact holds PTX as it is.
        ptx.write_bytes(
            re.findall(rb"\.version[\t\n -~]*\n}", artifact.read_bytes())[0]
        )
        our_log = run("ptxas", arch, "-v", ptx, "-o", ours)
        flags = ["-cubin", "-Xptxas=-v", *(["-use_fast_math"] if remark else [])]
        their_log = run("nvcc", arch, *flags, reference, "-o", theirs)
        print(
            f"{entry + remark:14}{describe(ours, our_log, 'kybos_kernel')}"
            f"{describe(theirs, their_log, entry)}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1] if len(sys.argv) > 1 else "sm_90")

"""How the time of a first call grows with a kernel's length, by kind of statement."""

import argparse
import os
import runpy
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import kybos as kb

HEAD = """\
import math
import numpy as np
import kybos as kb

@kb.func
def helper(x, y):
    return x * y if x < y else x - y

@kb.kernel(default_float=kb.f64)
def k(i: kb.Index, rng: kb.Rng, p: kb.f64, m: kb.i64, a: kb.Array[kb.f64],
      b: kb.Array[kb.f64, 2], counts: kb.Array[kb.i64]{more}):
    x = p + i
    n = i * i
    w = np.zeros(32)
"""

# Each has the number of its statements in the shorter kernel, and the `j`th of them.
KINDS = {
    "arithmetic": (1000, "x = x * 0.99 + {j}.5"),
    "variables": (200, "v{j} = x * {j}.5\nx += v{half}"),
    "division": (50, "n += (n + {j}) // m"),
    "math": (30, "x = math.exp(-x) + {j}"),
    "helper": (100, "x = helper(x, {j}.5 + p)"),
    "load": (50, "x += a[i + {j}]"),
    "gather": (50, "x += a[n % 64 + {j}]"),
    "store": (50, "b[i, {j}] = x + {j}"),
    "local": (50, "w[(n + {j}) % 32] += x\nx += w[{j} % 32]"),
    "new array": (15, "u{j} = np.zeros(4)\nu{j}[n % 4] = x\nx += u{j}[m]"),
    "atomic": (30, "kb.atomic_add(counts, n % 64 + {j}, 1)"),
    "tally": (30, "tally[n % 64 + {j}] += x"),
    "bank": (30, "bank.append(x + {j})"),
    "assert": (50, "assert x != -{j}.5"),
    "print": (20, "if x < -1:\n    print(x, {j})"),
    "branch": (50, "if x > {j}:\n    x = math.sqrt(x) + p"),
    "return": (50, "if x < -{j}:\n    return x\nx += p"),
    "for": (30, "for t in range(m):\n    x = x * p + {j}"),
    "while": (20, "x += {j}\nwhile x > 1:\n    x *= 0.25"),
    "break": (10, "for t in range(m):\n    x += p\n    if x > {j}:\n        break"),
    "uniform": (30, "x += rng.random()"),
    "normal": (20, "x += rng.normal()"),
    "drawn branch": (10, "if rng.random() < p:\n    x += rng.exponential()"),
    "gamma": (3, "x += rng.gamma(p)"),
}
COLLECTORS: dict[str, tuple[str, Callable[[int], object]]] = {
    "tally": ("tally: kb.Tally", lambda size: kb.Tally(size)),
    "bank": ("bank: kb.Bank[kb.f64]", lambda _: kb.Bank(kb.f64)),
}


def source_of(kind: str, count: int) -> str:
    statements = (KINDS[kind][1].format(j=j, half=j // 2) for j in range(count))
    lines = [*"\n".join(statements).splitlines(), "return x + n"]
    more = f", {COLLECTORS[kind][0]}" if kind in COLLECTORS else ""
    return HEAD.format(more=more) + "".join(f"    {line}\n" for line in lines)


def first_call(kind: str, count: int) -> float:
    """The seconds from the kernel's definition to its result, with an empty cache."""
    size = 64 + count
    arguments = [0.5, 3, np.ones(size), np.ones((64, count)), np.zeros(size, np.int64)]
    if kind in COLLECTORS:
        arguments.append(COLLECTORS[kind][1](size))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KYBOS_CACHE_DIR"] = folder
        path = Path(folder, "kernel.py")
        path.write_text(source_of(kind, count))
        start = time.process_time()
        runpy.run_path(str(path))["k"].map(64, *arguments).wait()
        return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev bench compile_times", description=__doc__
    )
    parser.add_argument("kinds", nargs="*", help=f"any of {', '.join(KINDS)}")
    parser.add_argument("--scale", type=float, default=1, help="of both kernels")
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"unknown kind: {', '.join(unknown)}")

    first_call("arithmetic", 1)
    print("| Kind | Statements | Seconds | Ten times as many | Ratio |")
    print("|---|---|---|---|---|")
    for kind in options.kinds or KINDS:
        count = max(1, round(KINDS[kind][0] * options.scale))
        short = min(first_call(kind, count) for _ in range(2))
        long = first_call(kind, 10 * count)
        figures = f"{count:,} | {short:.3f} | {long:.2f} | {long / short:.1f}"
        print(f"| {kind} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

"""Whether a kernel ten times as long takes ten times as long to compile."""

import itertools
import os
import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from timing import Row, compare

HEAD = """\
import math
import kybos as kb

@kb.kernel
def walk(rng: kb.Rng) -> kb.f32:
    x = kb.f32({start})
"""
STEP = """\
    x += rng.normal()
    if x > {wall}:
        x *= math.exp(-rng.random())
"""
starts = itertools.count()


def first_call(steps: int) -> None:
    source = HEAD.format(start=next(starts))
    source += "".join(STEP.format(wall=i) for i in range(steps)) + "    return x\n"
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, KYBOS_CACHE_DIR=folder),
    ):
        Path(folder, "walk.py").write_text(source)
        runpy.run_path(f"{folder}/walk.py")["walk"].sum(1)


def rows() -> Iterator[Row]:
    def ten_short() -> None:
        for _ in range(10):
            first_call(5)

    yield compare(
        "Compiling a kernel of 100 draws",
        None,
        lambda: first_call(50),
        {"ten kernels of 10": ten_short},
        rounds=3,
    )

"""Writes random well-typed kernels that end, and whose items do not race."""

import collections
import random

from differential.generator import arrays, records
from differential.generator.expressions import ExpressionWriter
from differential.generator.operands import indented, literal, number
from differential.generator.signatures import FAMILY, GRID, Signature
from differential.generator.statements import FunctionWriter
from differential.generator.tangles import HELPERS, TangleWriter
from differential.model import arithmetic as a
from differential.model.arithmetic import NAMES

HEADER = """import dataclasses
import math
from typing import NamedTuple

import numpy as np

import kybos as kb
"""
SCARCE = [
    *("rejections", "slow", "risks", "uneven"),
    *("reductions", "closures", "functions", "prints"),
]
"""What a kernel and its helpers spend from one budget."""
COSTLY = "arrays", "records", "reductions", "closures"


def write_helper(r, signature, budget, name, earlier):
    writer = FunctionWriter(r, signature, budget)
    writer.helpers = list(earlier)
    passed = r.sample(list(signature.arrays), r.randint(0, 1))
    writer.arrays = {array: signature.arrays[array] for array in passed}
    writer.collectors = [x for x in signature.collectors() if r.random() < 0.5]
    passed = ["i", "rng", *passed, *writer.collectors]
    helper, lines = writer.helper(name, passed, ["p0", "p1"])
    return helper, ["", "", "@kb.func", *lines]


def head_of(decorator, name, parameters):
    listed = ", ".join(f"{name}: {kind}" for name, kind in parameters.items())
    return ["", "", decorator, f"def {name}({listed}):"]


def main_head(signature, more):
    lines = head_of(
        "@kb.kernel" + signature.option, "main", signature.parameters() | more
    )
    if signature.row:
        T, shape = signature.row
        lines.append(f"    last = kb.local({shape}, {NAMES[T]})")
    return lines


def write_kernel(seed, head):
    r, signature = random.Random(f"kernel {seed}"), Signature.of(seed)
    budget = collections.Counter(
        draws=r.choice([0, 0, 1, 1, 1, 2, 3]),
        rejections=r.random() < 0.1,
        folds=r.random() < 0.2,
        slow=r.choice([0, 1, 1, 2]),
        risks=r.choice([0, 0, 0, 1, 2, 4]),
        nests=r.choice([1, 2, 2, 3, 3, 4, 6]),
        calls=2,
        locals=r.random() < 0.5,
        uneven=r.random() < 0.5,
        reductions=r.choice([0, 1, 2]),
        arrays=r.choice([2, 3, 4]),
        functions=r.choice([1, 2]),
        records=r.choice([2, 3]),
        prints=r.choice([0] * 8 + [1, 2]),
        halves=2
        * (
            "narrow" in signature.arrays
            or a.f32 in signature.types
            and r.random() < 0.2
        ),
        closures=r.choice([0, 1, 1]),
    )
    # All of these at once would make a kernel too slow to compile.
    for what in r.sample(COSTLY, len(COSTLY) - 2):
        budget[what] = 0
    if budget["arrays"]:
        budget["nests"] = min(budget["nests"], 2)
    writer, lines = FunctionWriter(r, signature, budget), []
    for k in range(r.choice([0] * 7 + [1, 1, 1, 2])):
        # Some may call the one before, if they have its arrays.
        earlier = [helper for helper in writer.helpers if not helper.passed[2:]]
        share = budget + collections.Counter()
        share.update(nests=min(share["nests"], 2) - share["nests"], calls=-1)
        share["arrays"] = share["records"] = share["halves"] = 0
        helper, text = write_helper(r, signature, share, f"helper{seed}_{k}", earlier)
        for what in SCARCE:
            budget[what] = share[what]
        writer.helpers.append(helper)
        lines += text
    writer.arrays, writer.sinks = dict(signature.arrays), signature.sinks
    writer.collectors, writer.record = signature.collectors(), signature.record
    if "grid" in signature.arrays:
        writer.shapes["grid"] = GRID[: signature.arrays["grid"][1]]
    if signature.records:
        records.declare(writer, "given", "Nest")
    for scalar, T in signature.scalars.items():
        writer.declare(scalar, T)
    if r.random() < 0.15:
        T, table = writer.any_type(), f"TABLE{seed}"
        size = r.choice([2, 7, 20])
        values = ", ".join(literal(number(r, T)) for _ in range(size))
        lines += ["", "", f"{table} = np.array([{values}], np.{T.__name__})"]
        writer.arrays[table], writer.shapes[table] = (T, 1), (size,)
    if signature.row:
        writer.row, (T, shape) = "last", signature.row
        writer.arrays["last"], writer.shapes["last"] = (T, len(shape)), shape
    if not signature.has_tangle:
        count = r.choice([1, 2, 2, 3])
        return lines + writer.function(head, signature.results, count, 4)
    tangle = TangleWriter(r, f"tangle{seed}", signature.default_float)
    text, result = tangle.write()
    called = tangle.name, tangle.parameters, result
    return lines + text + writer.function(head, signature.results, 1, 2, called)


def write_module(seeds):
    """A file with the kernel `main`.

    Several seeds, which must be of one family, become helpers, and a last argument
    of `main` says which of them runs.
    """
    signature = Signature.of(seeds[0])
    header = HEADER + arrays.HELPERS + HELPERS * signature.has_tangle
    if signature.records:
        r = random.Random(f"classes {seeds[0] // FAMILY}")
        writer = ExpressionWriter(r, signature, collections.Counter())
        header += "\n".join(records.classes(writer)) + "\n"
    if len(seeds) == 1:
        return header + "\n".join(write_kernel(*seeds, main_head(signature, {}))) + "\n"
    parameters, lines = signature.parameters(), []
    if signature.row:
        parameters["last"] = (
            f"kb.Array[{NAMES[signature.row[0]]}, {len(signature.row[1])}]"
        )
    for seed in seeds:
        lines += write_kernel(seed, head_of("@kb.func", f"k{seed}", parameters))
    lines += main_head(signature, {"which": "int"})
    for seed in seeds:
        call = f"return k{seed}({', '.join(parameters)})"
        choice = [f"if which == {seed}:", f"    {call}"]
        lines += indented([call] if seed == seeds[-1] else choice)
    return header + "\n".join(lines) + "\n"

"""Writes random well-typed kernels that end, and whose items do not race."""

import collections
import random

from differential.generator.operands import Signature, indented, literal, number
from differential.generator.statements import FunctionWriter
from differential.generator.tangles import HELPERS, TangleWriter
from differential.model.arithmetic import NAMES

HEADER = "import math\n\nimport numpy as np\n\nimport kybos as kb\n"


def write_helper(r, signature, budget, name, earlier):
    writer = FunctionWriter(r, signature, budget)
    writer.helpers = list(earlier)
    arrays = r.sample(list(signature.arrays), r.randint(0, 1))
    writer.arrays = {array: signature.arrays[array] for array in arrays}
    helper, lines = writer.helper(name, ["i", "rng", *arrays], ["p0", "p1"])
    return helper, ["", "", "@kb.func", *lines]


def head_of(decorator, name, parameters):
    listed = ", ".join(f"{name}: {kind}" for name, kind in parameters.items())
    return ["", "", decorator, f"def {name}({listed}):"]


def main_head(signature, more):
    lines = head_of(
        "@kb.kernel" + signature.option, "main", signature.parameters() | more
    )
    if signature.row:
        lines.append(f"    last = kb.local(3, {NAMES[signature.row]})")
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
        reductions=r.choice([0, 0, 1, 2]),
        closures=r.choice([0, 0, 0, 1, 2]),
    )
    writer, lines = FunctionWriter(r, signature, budget), []
    for k in range(r.choice([0] * 7 + [1, 1, 1, 2])):
        # Some may call the one before, if they have its arrays.
        earlier = [helper for helper in writer.helpers if not helper.passed[2:]]
        share = budget + collections.Counter()
        share.update(nests=min(share["nests"], 2) - share["nests"], calls=-1)
        helper, text = write_helper(r, signature, share, f"helper{seed}_{k}", earlier)
        for what in "rejections", "slow", "risks", "uneven", "reductions", "closures":
            budget[what] = share[what]
        writer.helpers.append(helper)
        lines += text
    writer.arrays, writer.sinks = dict(signature.arrays), signature.sinks
    for scalar, T in signature.scalars.items():
        writer.declare(scalar, T)
    if r.random() < 0.15:
        T, table = writer.any_type(), f"TABLE{seed}"
        values = ", ".join(literal(number(r, T)) for _ in range(r.choice([2, 7, 20])))
        lines += ["", "", f"{table} = np.array([{values}], np.{T.__name__})"]
        writer.arrays[table] = T, 1
    if signature.row:
        writer.ending, writer.arrays["last"] = ", last", (signature.row, 1)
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
    header = HEADER + HELPERS * signature.has_tangle
    if len(seeds) == 1:
        return header + "\n".join(write_kernel(*seeds, main_head(signature, {}))) + "\n"
    parameters, lines = signature.parameters(), []
    if signature.row:
        parameters["last"] = f"kb.Array[{NAMES[signature.row]}]"
    for seed in seeds:
        lines += write_kernel(seed, head_of("@kb.func", f"k{seed}", parameters))
    lines += main_head(signature, {"which": "int"})
    for seed in seeds:
        call = f"return k{seed}({', '.join(parameters)})"
        choice = [f"if which == {seed}:", f"    {call}"]
        lines += indented([call] if seed == seeds[-1] else choice)
    return header + "\n".join(lines) + "\n"

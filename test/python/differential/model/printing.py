"""`print`, as docs/debugging.md describes it. Python itself formats the numbers."""

import numpy as np

from differential.model import values as v
from differential.model.arithmetic import FLOATS

MOST_CALLS = 10_000
SPACE, NEWLINE = v.constant(" "), v.constant("\n")

printed = []
"""The text of each call, by the items that have run so far."""


def _plain(x):
    """A Python value that looks as the kernel's does."""
    if isinstance(x, np.ndarray):
        return [_plain(v.load(x, k)) for k in range(len(x))]
    if type(x) is tuple:
        return tuple(map(_plain, x))
    return float(str(x)) if type(x) in FLOATS else x


def formatted(x, specification):
    def show(x):
        return format(x, specification) if specification else str(_plain(x))

    return v.computed(v.OBJECT, show, x)


def joined(parts):
    return v.computed(v.OBJECT, lambda *texts: "".join(texts), *parts)


@v.rule(print)
def _print(*values, sep=SPACE, end=NEWLINE):
    def show(*texts):
        printed.append(sep.constant.join(texts) + end.constant)

    return v.computed(None, show, *(formatted(x, "") for x in values))

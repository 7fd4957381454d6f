"""What `map`, `sum`, `mean` and `launch` give, in one form that can be compared."""

from typing import NamedTuple

import numpy as np

from model import estimates


class Failed(NamedTuple):
    kind: str
    line: int
    item: int


class Finished(NamedTuple):
    results: list
    """NumPy arrays. An estimate is three: its value, standard error and count."""
    arrays: list
    """The arguments that are arrays, as the launch has left them."""


def _total(x):
    """Integers become Python's, as their sums have any size."""
    return np.array(x, None if np.asarray(x).dtype.kind == "f" else object)


def observed(method, given):
    """The results, from what a kernel's method has returned."""
    if method == "launch":
        given.wait()
        return []
    if method == "mean":
        return [np.array(x) for e in given for x in (e.value, e.stderr, e.count)]
    return list(map(_total if method == "sum" else np.asarray, given))


def of(method, outcome):
    """What a method must give, from the outcome with a result for each item."""

    def over_items(function, column):
        if column.ndim == 1:
            return function(column.tolist())
        return [function(values) for values in column.T.tolist()]

    if isinstance(outcome, Failed) or method in ("launch", "map"):
        return outcome
    results = []
    for column in outcome.results:
        if method == "sum":
            T = float if column.dtype.kind == "f" else object
            results.append(np.array(over_items(estimates.total, column), T))
        else:
            parts = estimates.mean, estimates.standard_error
            results += [np.array(over_items(part, column)) for part in parts]
            results.append(np.array(len(column)))
    return outcome._replace(results=results)


def difference(actual, expected):
    """Says where two outcomes differ, if they do."""
    failed = [x if isinstance(x, Failed) else "no failure" for x in (actual, expected)]
    if failed != ["no failure"] * 2:
        return None if failed[0] == failed[1] else "{}, not {}".format(*failed)
    outputs = actual.results + actual.arrays, expected.results + expected.arrays
    for k, (x, y) in enumerate(zip(*outputs, strict=True)):
        if (x.dtype, x.shape) != (y.dtype, y.shape):
            return f"output {k} is {x.dtype}{x.shape}, not {y.dtype}{y.shape}"
        bits = x.dtype if x.dtype == object else f"u{x.itemsize}"
        wrong = (x.view(bits) != y.view(bits)) & ~((x != x) & (y != y))
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            return f"output {k} at {at} is {x[at]!r}, not {y[at]!r}"
    return None

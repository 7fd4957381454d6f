"""What `map`, `sum`, `mean` and `launch` give, in one form that can be compared."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

import kybos as kb
from differential.model import collectors, records
from model import estimates


class Failed(NamedTuple):
    kind: str
    line: int
    item: int
    printed: str
    keeps_collectors: bool = True

    def __str__(self):
        changed = "" if self.keeps_collectors else ", which changed a tally or a bank"
        return f"{self.kind}(line={self.line}, item={self.item}){changed}"


class Finished(NamedTuple):
    results: list
    """NumPy arrays. An estimate is three: its value, standard error and count."""
    arrays: list
    """What the launch has left in its arguments."""
    printed: str


def columns(T, rows):
    """An array for each number or array in the model's values of the type `T`."""
    parts = T if type(T) is tuple else getattr(T, "types", None)
    if parts is None:
        return [np.array(rows, getattr(T, "element", T))]
    return [
        x for k, S in enumerate(parts) for x in columns(S, [row[k] for row in rows])
    ]


def _leaves(x):
    """Takes tuples, records and structured arrays apart."""
    if isinstance(x, np.ndarray) and x.dtype.names:
        x = tuple(x[name] for name in x.dtype.names)
    elif dataclasses.is_dataclass(x):
        x = tuple(vars(x).values())
    return [y for part in x for y in _leaves(part)] if isinstance(x, tuple) else [x]


def left_in(arguments):
    left = []
    for x in arguments:
        if isinstance(x, np.ndarray | kb.Bank):
            left += _leaves(x if isinstance(x, np.ndarray) else x.array())
        elif isinstance(x, collectors.Bank):
            left += columns(records.type_of(x.kind), x.entries)
        elif isinstance(x, kb.Tally | collectors.Tally):
            left.append(x.total)
    return left


def are_empty(arguments):
    """Whether the tallies and banks among them are."""
    banks = [x for x in arguments if isinstance(x, kb.Bank)]
    tallies = [x for x in arguments if isinstance(x, kb.Tally)]
    return not any(map(len, banks)) and not any(
        x.count or x.total.any() for x in tallies
    )


def _total(x):
    """Integers become Python's, as their sums have any size."""
    return np.array(x, None if np.asarray(x).dtype.kind == "f" else object)


def observed(method, given):
    """The results, from what a kernel's method has returned."""
    if method == "launch":
        given.wait()
        return []
    given = _leaves(given)
    if method == "mean":
        return [np.array(x) for e in given for x in (e.value, e.stderr, e.count)]
    return list(map(_total if method == "sum" else np.asarray, given))


def of(method, outcome):
    """What a method must give, from the outcome with a result for each item."""

    def over_items(function, column):
        if column.ndim == 1:
            return function(column.tolist())
        return [over_items(function, part) for part in column.swapaxes(0, 1)]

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
    if actual.printed != expected.printed:
        lines = (x.printed.split("\n") for x in (actual, expected))
        wrong = next(p for p in itertools.zip_longest(*lines) if p[0] != p[1])
        return "it prints {!r}, not {!r}".format(*wrong)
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

"""Launches kernels on each target, and compares what they do with the model."""

import collections
import contextlib
import functools
import itertools
import re
import runpy
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import kybos as kb
from differential.generator.operands import Signature
from differential.model import arithmetic as a
from differential.model import values
from differential.model.statements import Model
from model.streams import ItemRng, Stream

CHECKS = IndexError, ZeroDivisionError, AssertionError, ValueError


class Failed(NamedTuple):
    kind: str
    line: int
    item: int


class Expected(NamedTuple):
    items: range
    outcome: Any
    """`Failed`, or the results followed by the arguments that are arrays."""
    subnormals: set


class Fault(NamedTuple):
    seed: int
    target: str
    kind: str
    details: str


def all_targets():
    widths = kb.Device("native").default_queue.targets
    return widths + [d.filter_string for d in kb.devices() if d.backend != "native"]


@kb.vectorize
def _product(x, y):
    return x * y


@functools.cache
def queue_of(target):
    """For a native target's name or a selector."""
    if target in kb.Device("native").default_queue.targets:
        return kb.Queue("native", target=target)
    return kb.Queue(target)


@functools.cache
def flushes(target, T):
    tiny = np.full(1, np.finfo(T).tiny)
    with kb.device_context(queue_of(target)):
        return _product(tiny / 2, np.ones(1, T)).item() == 0


def difference(actual, expected):
    """Says where two outcomes differ, if they do."""
    failed = [x if isinstance(x, Failed) else "no failure" for x in (actual, expected)]
    if failed != ["no failure"] * 2:
        return None if failed[0] == failed[1] else "{}, not {}".format(*failed)
    for k, (x, y) in enumerate(zip(actual, expected, strict=True)):
        if (x.dtype, x.shape) != (y.dtype, y.shape):
            return f"output {k} is {x.dtype}{x.shape}, not {y.dtype}{y.shape}"
        bits = f"u{x.itemsize}"
        wrong = (x.view(bits) != y.view(bits)) & ~((x != x) & (y != y))
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            return f"output {k} at {at} is {x[at]!r}, not {y[at]!r}"
    return None


class Trial:
    """One module, with the arguments of each seed in it."""

    def __init__(self, source, is_shared):
        self.is_shared = is_shared
        self.tally = collections.Counter()
        self.folder = tempfile.TemporaryDirectory()
        path = Path(self.folder.name, "kernels.py")
        path.write_text(source)
        namespace = runpy.run_path(str(path))
        self.kernel, self.model = namespace["main"], Model(source, namespace)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.folder.cleanup()

    @contextlib.contextmanager
    def timing(self, what):
        start = time.perf_counter()
        yield
        self.tally[f"seconds in {what}"] += time.perf_counter() - start

    def inputs(self, seed):
        items, arguments = Signature.of(seed).launch(seed)
        return items, arguments + [np.int64(seed)] * self.is_shared

    def expect(self, seed, items):
        """Also gives the items that fail."""
        _, arguments = self.inputs(seed)
        T, run = self.model.kernel("main", arguments)
        values.subnormals.clear()
        rows, failures = [], []
        for item in items:
            try:
                with np.errstate(all="ignore"):
                    rows.append(run(item, ItemRng.of_launch(Stream(seed, 0), 0, item)))
            except a.Failure as failure:
                failures.append(Failed(failure.kind.__name__, failure.line, item))
        if failures:
            outcome = failures[0]
        else:
            columns = zip(T, zip(*rows, strict=True), strict=True)
            outcome = [np.array(x, getattr(S, "element", S)) for S, x in columns]
            outcome += [x for x in arguments if isinstance(x, np.ndarray)]
        expected = Expected(items, outcome, set(values.subnormals))
        return expected, {failure.item for failure in failures}

    def plan(self, seed):
        """All items, and if some fail, the longest run of those that do not."""
        items, _ = self.inputs(seed)
        whole, failing = self.expect(seed, items)
        runs = itertools.groupby(items, failing.__contains__)
        good = max((list(run) for fails, run in runs if not fails), key=len, default=[])
        self.tally["kernels"] += 1
        self.tally["kernels in which an item fails"] += bool(failing)
        if not (failing and good):
            return [whole]
        return [whole, self.expect(seed, range(good[0], good[-1] + 1))[0]]

    def launch(self, seed, items, target, method):
        """The outcome, and a failure's message."""
        _, arguments = self.inputs(seed)
        options = {"generator": kb.Generator(seed), "device": queue_of(target)}
        try:
            results = getattr(self.kernel, method)(items, *arguments, **options)
            if method == "map":
                results = list(map(np.asarray, results))
        except CHECKS as error:
            if getattr(error, "item", None) is None:
                raise
            line = int(re.search(r":(\d+):\d+: ", str(error))[1])
            return Failed(type(error).__name__, line, error.item), str(error)
        return [*results, *(x for x in arguments if isinstance(x, np.ndarray))], None

    def compare(self, seed, expected, target, with_sums, messages):
        """Yields the kind and the details of each disagreement."""
        items, outcome, _ = expected
        actual, message = self.launch(seed, items, target, "map")
        if found := difference(actual, outcome):
            yield "map", f"{items}: {found}"
            return
        if message != messages.setdefault(items, message):
            yield "message", f"{message!r}, not {messages[items]!r}"
        if not with_sums:
            return
        self.tally["sums"] += 1
        sums, _ = self.launch(seed, items, target, "sum")
        if Failed in (type(sums), type(outcome)):
            if found := difference(sums, outcome):
                yield "sum", f"{items}: {found}"
            return
        count = sum(not isinstance(x, np.ndarray) for x in sums)
        for k, column in enumerate(outcome[: count + bool(Signature.of(seed).row)]):
            exact = [a.exact_sum(x) for x in column.reshape(len(items), -1).T]
            given = np.ravel(np.array(sums[k], object)).tolist()
            if any(
                x != y and (x == x or y == y) for x, y in zip(given, exact, strict=True)
            ):
                yield "sum", f"{items}: sum {k} is {given}, not {exact}"

    def faults(self, seed, targets, with_sums):
        try:
            with self.timing("the model"):
                plan = self.plan(seed)
        except (a.Refused, ArithmeticError) as error:
            yield Fault(seed, "the model", type(error).__name__, str(error))
            return
        messages = {}
        for target, expected in itertools.product(targets, plan):
            if any(flushes(target, T) for T in expected.subnormals):
                self.tally[f"launches skipped as {target} flushes subnormals"] += 1
                continue
            self.tally["launches"] += 1
            try:
                with self.timing(target):
                    found = list(
                        self.compare(seed, expected, target, with_sums, messages)
                    )
            except kb.CompileError as error:
                yield Fault(seed, target, "CompileError", str(error))
                return
            except (RuntimeError, *CHECKS) as error:
                found = [(type(error).__name__, str(error))]
            yield from (Fault(seed, target, *fault) for fault in found)

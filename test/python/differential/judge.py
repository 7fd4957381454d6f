"""Launches kernels on each target, and compares what they do with the model."""

import collections
import contextlib
import functools
import io
import itertools
import re
import runpy
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

import kybos as kb
from differential import emulator, outcomes
from differential.generator.signatures import Signature
from differential.model import arithmetic as a
from differential.model import collectors, printing, values
from differential.model.functions import Model
from differential.outcomes import Failed, Finished
from model import sfc64_streams, streams

ENGINES = {"philox": streams, "sfc64": sfc64_streams}
MAY_BE_REFUSED = "holds a copy"
"""The manual lets the compiler refuse to join arrays, but never to get that wrong."""
CHECKS = IndexError, ZeroDivisionError, AssertionError, ValueError


class Expected(NamedTuple):
    items: range
    outcome: Failed | Finished
    subnormals: set


class Fault(NamedTuple):
    seed: int
    target: str
    kind: str
    details: str


def all_targets():
    widths = kb.Device("native").default_queue.targets
    if len(widths) > 1:
        widths += [f"{widths[0]}-w1", f"{widths[0]}-w4"]
    return widths + [d.filter_string for d in kb.devices() if d.backend != "native"]


@kb.vectorize
def _product(x, y):
    return x * y


@functools.cache
def queue_of(target):
    """For a native target's name or a selector."""
    if target.partition("-w")[0] in kb.Device("native").default_queue.targets:
        return kb.Queue("native", target=target)
    return kb.Queue(target)


def is_cpu(target):
    return emulator.emulates(target) or queue_of(target).device.backend == "native"


def results_on(target, kernel, method, items, arguments, seed):
    engine = Signature.of(seed).engine
    if emulator.emulates(target):
        return emulator.launch(kernel, method, items, arguments, seed, engine, target)
    options = {
        "generator": kb.Generator(seed, engine=engine),
        "device": queue_of(target),
    }
    given = getattr(kernel, method)(items, *arguments, **options)
    return outcomes.observed(method, given)


@functools.cache
def flushes(target, T):
    if is_cpu(target):
        return False
    tiny = np.full(1, np.finfo(T).tiny)
    with kb.device_context(queue_of(target)):
        return _product(tiny / 2, np.ones(1, T)).item() == 0


class Trial:
    """One module, with the arguments of each seed in it."""

    def __init__(self, source, is_shared):
        self.is_shared = is_shared
        self.tally = collections.Counter()
        self.folder = tempfile.TemporaryDirectory()
        path = Path(self.folder.name, "kernels.py")
        path.write_text(source)
        self.namespace = runpy.run_path(str(path))
        self.kernel, self.model = self.namespace["main"], Model(source, self.namespace)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.folder.cleanup()

    @contextlib.contextmanager
    def timing(self, what):
        start = time.perf_counter()
        yield
        self.tally[f"seconds in {what}"] += time.perf_counter() - start

    def inputs(self, seed, kinds=collectors):
        items, arguments = Signature.of(seed).launch(seed, self.namespace, kinds)
        return items, arguments + [np.int64(seed)] * self.is_shared

    def expect(self, seed, items):
        """Also gives the items that fail."""
        _, arguments = self.inputs(seed)
        T, run = self.model.kernel("main", arguments)
        values.subnormals.clear()
        printing.printed.clear()
        rows, failures, engine = [], [], ENGINES[Signature.of(seed).engine]
        for item in items:
            rng = engine.ItemRng.of_launch(streams.Stream(seed, 0), 0, item)
            try:
                with np.errstate(all="ignore"):
                    rows.append(run(item, rng))
            except a.Failure as failure:
                text = "".join(printing.printed)
                failures.append(Failed(failure.kind.__name__, failure.line, item, text))
        if len(printing.printed) > printing.MOST_CALLS:
            return self.expect(seed, items[: len(items) // 2])
        if failures:
            outcome = failures[0]
        else:
            results = outcomes.columns(T, rows) if T else []
            left = outcomes.left_in(arguments)
            outcome = Finished(results, left, "".join(printing.printed))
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
        _, arguments = self.inputs(seed, kb)
        try:
            with (
                warnings.catch_warnings(action="ignore", category=kb.PrecisionWarning),
                contextlib.redirect_stdout(io.StringIO()) as output,
            ):
                results = results_on(
                    target, self.kernel, method, items, arguments, seed
                )
        except CHECKS as error:
            if getattr(error, "item", None) is None:
                raise
            line = int(re.search(r":(\d+):\d+: ", str(error))[1])
            are_kept = outcomes.are_empty(arguments)
            return Failed(
                type(error).__name__, line, error.item, output.getvalue(), are_kept
            ), str(error)
        return Finished(results, outcomes.left_in(arguments), output.getvalue()), None

    def compare(self, seed, expected, target, with_sums, messages):
        """Yields the kind and the details of each disagreement."""
        items, outcome, _ = expected
        methods = ["map", "sum", "mean"] if with_sums else ["map"]
        for method in ["launch"] if Signature.of(seed).sinks else methods:
            self.tally[f"calls of {method}"] += 1
            actual, message = self.launch(seed, items, target, method)
            if found := outcomes.difference(actual, outcomes.of(method, outcome)):
                yield method, f"{items}: {found}"
                return
            if message != messages.setdefault(items, message):
                yield "message", f"{message!r}, not {messages[items]!r}"

    def faults(self, seed, targets, with_device_sums):
        try:
            with self.timing("the model"):
                plan = self.plan(seed)
        except (a.Refused, ArithmeticError) as error:
            if str(error).startswith("a circle"):
                self.tally["kernels with a circle of types that the model refuses"] += 1
            else:
                yield Fault(seed, "the model", type(error).__name__, str(error))
            return
        messages = {}
        for target, expected in itertools.product(targets, plan):
            if any(flushes(target, T) for T in expected.subnormals):
                self.tally[f"launches skipped as {target} flushes subnormals"] += 1
                continue
            self.tally["launches"] += 1
            with_sums = with_device_sums or is_cpu(target)
            try:
                with self.timing(target):
                    found = list(
                        self.compare(seed, expected, target, with_sums, messages)
                    )
            except kb.CompileError as error:
                if MAY_BE_REFUSED in str(error):
                    self.tally["kernels refused for an array that is copied"] += 1
                    return
                yield Fault(seed, target, "CompileError", str(error))
                return
            except (RuntimeError, *CHECKS) as error:
                found = [(type(error).__name__, str(error))]
            yield from (Fault(seed, target, *fault) for fault in found)

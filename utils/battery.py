"""Feeds dieharder with words from streams that ought to be unrelated.

Each source interleaves its streams word by word, so that what relates two of
them shows as a fault of neighbouring words.
"""

import argparse
import collections
import contextlib
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import kybos as kb

STREAMS = 64
WORDS = 2**14
# Under sfc64, the third is the first that its Philox block does not give.
FIRST_WORDS = 4

# dieharder's numbers, of tests that it calls good and that take seconds.
QUICK = [0, 1, 3, 4, 8, 9, 10, 11, 12, 15, 16, 100, 101, 102, 204, 205, 206, 209]
# The others that it calls good. Four of them take a tuple size or a lag.
SLOW = [2, 13, 17, 207, 208]
TUPLES = {200: range(1, 13), 201: range(2, 6), 202: range(2, 6), 203: range(33)}


@kb.kernel
def first_words(rng: kb.Rng) -> Any:
    words = kb.local(FIRST_WORDS, kb.u64)
    for k in range(FIRST_WORDS):
        words[k] = rng.bits(dtype=kb.u64)
    return words


def beginnings(engine: Any) -> Iterator[Any]:
    """The first words of one item after another, where seeding would show."""
    state = kb.Generator(0, engine=engine).get_state()
    for first in itertools.count(0, 4 * WORDS):
        chunk = range(first, first + 4 * WORDS)
        yield np.asarray(first_words.map(chunk, generator=state))


def items(engine: Any) -> Iterator[Any]:
    """The same words, with those of neighbouring items side by side."""
    for rows in beginnings(engine):
        halves = rows.view(np.uint32).reshape(-1, STREAMS, 2 * FIRST_WORDS)
        yield halves.transpose(0, 2, 1).copy()


def fill(engine: Any) -> Iterator[Any]:
    generator, words = kb.Generator(0, engine=engine), np.empty(2**18, np.uint32)
    while True:
        yield generator.bits(out=words)


def interleave(generators: list[kb.Generator]) -> Iterator[Any]:
    rows = np.empty((len(generators), WORDS + 16), np.uint32)
    while True:
        for generator, row in zip(generators, rows, strict=True):
            generator.bits(out=row)
        yield rows.T.copy()


SOURCES: dict[str, Callable[[Any], Iterator[Any]]] = {
    "items": items,
    "first": beginnings,
    "fill": fill,
    "seeds": lambda engine: interleave(
        [kb.Generator(seed, engine=engine) for seed in range(STREAMS)]
    ),
    "children": lambda engine: interleave(
        kb.Generator(0, engine=engine).spawn(STREAMS)
    ),
}


def run_test(words: Iterator[Any], selection: list[str]) -> list[list[str]]:
    """Gives each result's name, tuple size, two counts, p-value and verdict."""
    # Raw words from standard input; a weak result is pursued until it is clear.
    command = ["dieharder", "-g", "200", "-Y", "1", "-k", "2", *selection]
    # A pipe for the report could fill up while this process is writing.
    with tempfile.TemporaryFile("w+") as report:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=report)
        assert process.stdin
        with contextlib.suppress(BrokenPipeError), process.stdin:
            for chunk in words:
                process.stdin.write(chunk)
        process.wait()
        report.seek(0)
        lines = report.readlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines]
    results = [row for row in rows if row[-1] in ("PASSED", "WEAK", "FAILED")]
    if process.returncode != 0 or not results:
        raise SystemExit("".join([f"{' '.join(command)} gave no result:\n", *lines]))
    # A pursued test prints all its results again, with more samples.
    return [row for row in results if row[3] == results[-1][3]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev battery", description=__doc__)
    parser.add_argument("--all", action="store_true", help="all the good tests")
    parser.add_argument("--source", choices=SOURCES, help="this one alone")
    parser.add_argument("--engine", choices=["philox", "sfc64"], default="philox")
    parser.add_argument(
        "--tests", type=int, nargs="+", default=QUICK, help="dieharder's numbers"
    )
    options = parser.parse_args()
    selections = [f"-d {test}" for test in options.tests]
    if options.all:
        selections += [f"-d {test}" for test in SLOW]
        selections += [f"-d {test} -n {n}" for test in TUPLES for n in TUPLES[test]]

    has_failed = False
    for source in [options.source] if options.source else SOURCES:
        # Each test goes on where the last one stopped.
        words, verdicts = SOURCES[source](options.engine), collections.Counter[str]()
        for selection in selections:
            for name, size, _, _, p, verdict in run_test(words, selection.split()):
                print(f"{source:9}{name:21}{size:>3} {p} {verdict}", flush=True)
                verdicts[verdict.lower()] += 1
        print(f"{source}:", ", ".join(f"{n} {word}" for word, n in verdicts.items()))
        has_failed |= verdicts["failed"] > 0
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())

"""Launches a kernel's AArch64 code under qemu, through test/unit/Runtime/Replay.cpp."""

import collections
import functools
import math
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import kybos as kb

TARGETS = "aarch64-neon", "aarch64-scalar"
BUILDS = os.environ.get("KYBOS_TEST_AARCH64")
COMPILER = Path(kb.__file__).parents[2] / "bin/kybos"
FAILURES = AssertionError, IndexError, ZeroDivisionError, ValueError
"""In the order of `kybos::FailureKind`."""


def emulates(target):
    return target in TARGETS and target not in kb.Device("native").default_queue.targets


def _run(command, given):
    done = subprocess.run(command, input=given.encode(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"status {done.returncode}: {done.stderr.decode()}")
    return done.stdout


@functools.lru_cache(8)
def _artifact(launchable, target, engine):
    options = "--target", target, "--engine", engine, "-o", "-"
    return _run([COMPILER, "compile", "-", *options], launchable._translated().text)


def _line(argument):
    if isinstance(argument, kb.Tally | kb.Bank):
        lists = [argument.__getstate__()]
    elif isinstance(argument, np.ndarray):
        strides = [stride // argument.itemsize for stride in argument.strides]
        lists = [argument.shape, strides, argument.tobytes()]
    else:
        lists = [np.asarray(argument).tobytes()]
    return " ".join(str(x) for part in lists for x in (len(part), *part))


def _parse(output):
    """For each first word, the lists of each of its lines."""
    lines = collections.defaultdict(list)
    for word, *rest in map(str.split, output.decode().splitlines()):
        numbers = map(int, rest)
        lines[word].append([[next(numbers) for _ in range(n)] for n in numbers])
    return lines


def _results(lines, method, count):
    """In the form of `outcomes.observed`."""
    results, entries = [], iter(lines[method])
    for name, shape in lines["result"]:
        name = bytes(name).decode()
        dtype = np.dtype(bool if name == "bool" else getattr(kb, name))
        if method == "map":
            elements = np.frombuffer(bytes(next(entries)[0]), dtype)
            results.append(elements.reshape(count, *shape))
            continue
        row = [next(entries) for _ in range(math.prod(shape))]
        if method == "sum":
            parse, T = (float, float) if dtype.kind == "f" else (int, object)
            sums = [parse(bytes(text)) for (text,) in row]
            results.append(np.array(sums, T).reshape(shape))
        else:
            pairs = np.array([np.frombuffer(bytes(pair)) for pair, _ in row])
            results += [part.reshape(shape) for part in pairs.T]
            results.append(np.array(row[0][1][0]))
    return results


def launch(kernel, method, items, arguments, seed, engine, target):
    """Prints, fails and changes `arguments` as the kernel's own method would."""
    if not BUILDS:
        raise RuntimeError(f"{target} needs the cross-build that ./dev makes")
    call = kernel._prepare(tuple(arguments), {})
    replay = "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", f"{BUILDS}/acl/Replay"
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(_artifact(call.launchable, target, engine))
        words = file.name, target, method, items.start, items.stop, seed, engine
        given = "\n".join(map(_line, call.args))
        lines = _parse(_run([*replay, *map(str, words)], given))
    for (text,) in lines["print"]:
        print(bytes(text).decode(), end="")
    for x, (state,) in zip(call.args, lines["argument"], strict=True):
        if isinstance(x, kb.Tally | kb.Bank):
            filled = type(x).__new__(type(x))
            filled.__setstate__(bytes(state))
            arguments[:] = [filled if y is x else y for y in arguments]
        elif isinstance(x, np.ndarray):
            x[...] = np.frombuffer(bytes(state), x.dtype).reshape(x.shape)
    call.write_back()
    for message, (kind, item) in lines["failure"]:
        error = FAILURES[kind](bytes(message).decode())
        error.item = item
        raise error
    return _results(lines, method, len(items))

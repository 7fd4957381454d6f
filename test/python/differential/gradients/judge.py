"""Forward mode, reverse mode and dual numbers must agree on a random kernel."""

import collections
import random
import re
import runpy
import tempfile
from pathlib import Path

import numpy as np

import kybos as kb
from differential.gradients import duals
from differential.gradients.writer import HEADER, SHAPES, write_kernel
from differential.judge import ENGINES, Fault, queue_of
from differential.reducer import reduce
from model.streams import Stream

ITEMS = 5
TOLERANCE = 1e-11
"""Of the size that a derivative would have if none of its terms cancelled."""
TOO_LARGE = "local arrays may take at most 16384 bytes"
"""The manual lets a GPU refuse reverse mode, where checkpoints are too large for it."""
TOO_LONG = "lavapipe's limit is 65535 iterations for each item"


def expected(source, seed, engine, inputs, steps):
    """The results of each item, and the mean derivative of each with its size."""
    names = dict(duals.NAMES)
    exec(re.sub(r"^@.*|: (kb\.\w+(\[.*?\])?|float|int)", "", source, flags=re.M), names)
    arguments = *duals.as_inputs(inputs), steps
    origin = ENGINES[engine].ItemRng.of_launch
    rows = [
        duals.estimates(names["main"], i, origin(Stream(seed, 0), 0, i), arguments)
        for i in range(ITEMS)
    ]
    zeros = np.zeros(sum(map(np.size, inputs)))
    return (
        np.array([[x.value for x in row] for row in rows]),
        np.mean([[x.slope + zeros for x in row] for row in rows], axis=0),
        np.mean([[x.size + zeros for x in row] for row in rows], axis=0),
    )


def parts_of(results):
    return results if isinstance(results, tuple) else (results,)


def jacobian(sample, mode):
    """A row for each element of the results, and a column for each of the inputs."""
    gradients = sample.grad(*SHAPES, mode=mode)
    return np.hstack(
        [
            np.vstack(
                [
                    np.reshape(estimate.value, (-1, int(np.prod(shape))))
                    for estimate in parts_of(gradients[name])
                ]
            )
            for name, shape in SHAPES.items()
        ]
    )


def faults_of(source, seed, targets, tally):
    r = random.Random(f"inputs {seed}")
    engine, steps = r.choice(list(ENGINES)), r.choice([0, 1, 9, 60, 200, 500])
    numbers = np.random.default_rng(seed)
    inputs = [numbers.uniform(-1, 1, shape or None) for shape in SHAPES.values()]
    values, slopes, sizes = expected(source, seed, engine, inputs, steps)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.py")
        path.write_text(HEADER + source)
        kernel = runpy.run_path(str(path))["main"]
        first = {}
        for target in targets:
            sample = kernel.sample(
                ITEMS,
                *inputs,
                steps,
                generator=kb.Generator(seed, engine=engine),
                device=queue_of(target),
            )
            if not first:
                results = np.column_stack(parts_of(sample.to_array()))
                if not np.array_equal(results, values):
                    yield Fault(seed, target, "map", f"{results} is not {values}")
            for mode in "forward", "reverse":
                try:
                    found = jacobian(sample, mode)
                except (kb.CompileError, RuntimeError) as error:
                    if mode == "reverse" and TOO_LARGE in str(error):
                        tally[f"reverse modes that are too large for {target}"] += 1
                    elif TOO_LONG in str(error):
                        tally[f"{mode} modes that loop too long for {target}"] += 1
                    else:
                        yield Fault(
                            seed, target, type(error).__name__, f"{mode}: {error}"
                        )
                    continue
                wrong = np.argwhere(~(abs(found - slopes) <= TOLERANCE * sizes))
                if len(wrong):
                    at = tuple(wrong[0].tolist())
                    details = f"at {at}, {found[at]!r} is not {slopes[at]!r}"
                    yield Fault(seed, target, mode, details)
                elif not np.array_equal(first.setdefault(mode, found), found):
                    yield Fault(seed, target, mode, f"the bits are not {targets[0]}'s")


def judge(seeds, targets):
    """The faults, and counts of what was done."""
    tally = collections.Counter({"kernels with gradients": len(seeds)})
    faults = [
        x for seed in seeds for x in faults_of(write_kernel(seed), seed, targets, tally)
    ]
    return faults, tally


def reduced(_, fault):
    """A small kernel with the fault."""

    def has_fault(source):
        try:
            found = faults_of(source, fault.seed, [fault.target], collections.Counter())
            return any(x[:3] == fault[:3] for x in found)
        except Exception:
            # Most edits break the program.
            return False

    return reduce(write_kernel(fault.seed), has_fault)

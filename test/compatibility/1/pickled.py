"""The values in `classes.pickle`. Its kernels name the functions of this module."""

import pickle
from pathlib import Path

import numpy as np

import kybos as kb


def cube(i: kb.Index):
    return i**3


def halve(x):
    return x / 2


@kb.kernel
def square(i: kb.Index):
    return i * i


@kb.kernel
def row(i: kb.Index):
    values = kb.local(2, kb.f32)
    values[0], values[1] = i, i * i
    return values


@kb.vectorize
def double(x):
    return 2 * x


def values():
    generator = kb.Generator(5, stream=6, device="native:cpu:0").advance(8)
    generator.spawn(2)
    words = kb.BitGenerator(5, stream=6).advance(8)
    words.spawn(2)
    sampler = kb.DistributedSampler(20, 2, 1, seed=7, with_epoch=True)
    sampler.set_epoch(4)
    resumed = kb.DistributedSampler(range(20), 1, 0, seed=7)
    resumed.load_state_dict(sampler.state_dict(consumed=3))
    plain_errors = (
        kb.CancelledError,
        kb.CompileError,
        kb.DeviceError,
        kb.InternalCompilerError,
        kb.NoCodeError,
    )
    return {
        "Array": kb.asarray(np.float32([[1, 2, 3], [4, 5, 6]]), device="native").T,
        "Array annotation": kb.Array[kb.f32, 2],
        "Backend": list(kb.Backend),
        "BitGenerator": words,
        "CollectiveError": kb.CollectiveError("why", absent_rank=3),
        "Decline": kb.Decline("why"),
        "Device": kb.Device("native:cpu:0"),
        "DeviceType": list(kb.DeviceType),
        "DistributedSampler": sampler,
        "DistributedSampler that resumes": resumed,
        "Estimate": square.mean(5),
        "Estimate of rows": row.mean(5),
        "Generator": generator,
        "Generator of NumPy": np.random.Generator(kb.BitGenerator(5, stream=6)),
        "GeneratorState": generator.get_state(),
        "Index": kb.Index,
        "Kernel by name": square,
        "Kernel by value": kb.kernel(cube, precision="fast"),
        "Launch": kb.Launch(range(2, 5), (np.float32(1.5),), (7, 8)),
        "Permutation": kb.Permutation(1000, 9),
        "RankError": kb.RankError("why", rank=2, signal=9),
        "Vectorized by name": double,
        "Vectorized by value": kb.vectorize(halve),
        "World": kb.world(),
        "device_context": kb.device_context("native:cpu:0"),
        **{error.__name__: error("why") for error in plain_errors},
    }


def store():
    """Pickles each value alone, so that one that no longer opens hides no other."""
    pickles = {name: pickle.dumps(value) for name, value in values().items()}
    Path("classes.pickle").write_bytes(pickle.dumps(pickles))

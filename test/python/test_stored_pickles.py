"""The first release's pickle of each public class still opens.

`test/compatibility/1/pickled.py` shows how each value was made.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import kybos as kb
from model import estimates
from model.streams import Stream, permuted

STORED = Path(__file__).parents[1] / "compatibility/1"
STREAM = Stream(5, 6)
EPOCH = Stream(7, 0).derive(3).child(4)


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(STORED)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    pickles = pickle.loads((STORED / "classes.pickle").read_bytes())
    return lambda name: pickle.loads(pickles[name])


def test_generators(load):
    stored, restored = load("Generator"), kb.Generator()
    restored.set_state(load("GeneratorState"))
    assert stored.device == load("Device") == kb.Device("native:cpu:0")
    for generator in (stored, restored):
        assert generator.bits(size=4).tolist() == STREAM.block(2)
        child = generator.spawn(1)[0]
        assert child.bits(size=4).tolist() == STREAM.derive(2).child(2).block(0)


def test_bit_generators(load):
    def words(bit_generator):
        return np.random.Generator(bit_generator).integers(2**32, size=4).tolist()

    stored = load("BitGenerator")
    assert words(stored) == STREAM.block(2)
    assert words(stored.spawn(1)[0]) == STREAM.derive(2).child(2).block(0)
    assert words(load("Generator of NumPy").bit_generator) == STREAM.block(0)


def test_orders(load):
    stored = load("Permutation")
    assert (len(stored), stored[3]) == (1000, permuted(Stream(9, 0), 0, 1000, 3))
    order = [permuted(EPOCH, 0, 20, i) for i in range(20)]
    assert list(load("DistributedSampler")) == [(4, i) for i in order[1::2]]
    assert list(load("DistributedSampler that resumes")) == order[6:]


def test_estimates(load):
    items, squares = [0, 1, 2, 3, 4], [0, 1, 4, 9, 16]
    errors = list(map(estimates.standard_error, (items, squares)))
    one, rows = load("Estimate"), load("Estimate of rows")
    assert (one.value, one.stderr, one.count) == (6, errors[1], 5)
    assert one.merge(one).stderr == estimates.standard_error(squares * 2)
    assert (list(rows.value), list(rows.stderr), rows.count) == ([2, 6], errors, 5)


def test_arrays(load):
    stored, expected = load("Array"), np.float32([[1, 4], [2, 5], [3, 6]])
    assert stored.device == kb.Device("native:cpu:0")
    np.testing.assert_array_equal(stored, expected, strict=True)


def test_annotations(load):
    assert load("Array annotation") == kb.Array[kb.f32, 2]
    assert load("Index") is kb.Index


def test_kernels_and_vectorized_functions(load):
    assert load("Kernel by name").map(3).tolist() == [0, 1, 4]
    cube = load("Kernel by value")
    assert cube.map(3).tolist() == [0, 1, 8]
    assert 'precision = "fast"' in cube.ir()
    assert load("Vectorized by name")(np.int32([3])).tolist() == [6]
    assert load("Vectorized by value")(np.float32([3])).tolist() == [1.5]


def test_enums(load):
    assert load("Backend") == ["native", "vulkan", "opencl", "cuda"]
    assert load("Backend")[3] is kb.Backend.cuda
    assert load("DeviceType") == ["cpu", "gpu", "accelerator"]
    assert load("DeviceType")[1] is kb.DeviceType.gpu


def test_what_offloaders_exchange(load):
    assert load("Decline") == kb.Decline("why")
    assert load("Launch") == kb.Launch(range(2, 5), (np.float32(1.5),), (7, 8))


def test_a_scope(load):
    with load("device_context") as queue:
        assert queue.device == kb.Device("native:cpu:0")


def test_the_world(load):
    stored = load("World")
    assert (type(stored), stored.rank, stored.size) == (kb.World, 0, 1)


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("CancelledError", {}),
        ("CollectiveError", {"absent_rank": 3}),
        ("CompileError", {}),
        ("DeviceError", {}),
        ("InternalCompilerError", {}),
        ("NoCodeError", {}),
        ("RankError", {"rank": 2, "signal": 9}),
    ],
)
def test_errors(load, name, attributes):
    error = load(name)
    assert (type(error), str(error)) == (getattr(kb, name), "why")
    assert {key: getattr(error, key) for key in attributes} == attributes

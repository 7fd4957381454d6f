"""Long programs do not grow."""

import pytest

SCRIPT = """
import contextlib
import ctypes

import kybos as kb

@kb.kernel
def count(i: kb.Index, rng: kb.Rng, out: kb.Array[kb.i64]) -> None:
    out[i] += rng.integers(1, 2)

out = kb.zeros(1, kb.i64)
kb.nested_context_factories.append(contextlib.nullcontext)

def launch():
    count.launch(1, out)

def scope():
    with kb.device_context("native"):
        count.launch(1, out)

class Heap(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]

mallinfo2 = ctypes.CDLL(None).mallinfo2
mallinfo2.restype = Heap

def allocated_after(calls):
    for _ in range(calls):
        {step}()
    out.wait()
    counts = mallinfo2().counts
    mapped, in_use = counts[4], counts[7]
    return mapped + in_use

before = allocated_after({calls} // 5)
print(allocated_after({calls}) - before, out.item())
"""


@pytest.mark.parametrize(("step", "calls"), [("launch", 10**6), ("scope", 10**5)])
def test_memory_stays_level(run_python, step, calls):
    script = SCRIPT.format(step=step, calls=calls)
    output = run_python(script, PYTHONMALLOC="malloc").stdout
    growth, done = map(int, output.split())
    assert done == calls + calls // 5
    # The smallest allocation takes 16 bytes.
    assert growth < calls

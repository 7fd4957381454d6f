import copy
import gc
import math
import pickle
import statistics
import weakref
from fractions import Fraction

import numpy as np
import pytest

import kybos as kb

SCALE = 2


@kb.kernel
def affine(i: kb.Index, slope: float, offset: float = 0.5):
    """A line."""
    return slope * i + offset


@kb.kernel
def pick(i: kb.Index, values: kb.Array[kb.f64]):
    return values[i]


@kb.kernel
def fill(i: kb.Index, out: kb.Array[kb.i32], value: kb.i32):
    out[i] = value


@kb.kernel
def mixed(i: kb.Index):
    powers = kb.local(3, kb.i64)
    for j in range(3):
        powers[j] = i**j
    return i % 2 == 0, powers, kb.f32(i)


@kb.kernel
def word(rng: kb.Rng, divisor: kb.u32):
    return rng.bits() // divisor


def test_map_sum_and_mean_take_a_count_or_a_range():
    assert affine.map(3, 2.0).tolist() == [0.5, 2.5, 4.5]
    assert affine.map(range(5, 7), 2.0).tolist() == [10.5, 12.5]
    assert affine.map(range(7, 5), 2.0).shape == (0,)
    assert affine.sum(np.int32(100), 1, 0) == 4950.0
    assert affine.mean(range(10, 21), 1, 0).value == 15.0


def test_sums_are_exact():
    values = np.array([1e100, 1.0, -1e100, 1e-30, 0.1] * 101)
    assert pick.sum(len(values), values) == math.fsum(values) != values.sum()

    @kb.kernel
    def largest():
        row = kb.local(2, kb.u64)
        row[0] = 2**64 - 1
        return row[0], row

    total, row = largest.sum(1000)
    assert total == 1000 * (2**64 - 1) and row.tolist() == [total, 0]


def test_tuples_and_local_arrays():
    even, powers, number = mixed.map(4)
    assert (even.dtype, powers.dtype, number.dtype) == (bool, np.int64, np.float32)
    assert powers.tolist() == [[1, i, i * i] for i in range(4)]
    even, powers, number = mixed.sum(4)
    assert (even, powers.tolist(), number) == (2, [4, 6, 14], 6.0)
    assert (type(even), powers.dtype, type(number)) == (int, np.int64, float)
    even, powers, number = mixed.mean(4)
    assert (even.value, powers.value.tolist(), number.value) == (
        0.5,
        [1, 1.5, 3.5],
        1.5,
    )
    assert powers.stderr[0] == 0 and powers.count == 4


def test_estimates_merge_exactly_and_pickle():
    values = np.random.default_rng(0).normal(1e6, 1, 1000)
    whole = pick.mean(1000, values)
    assert whole.value == float(sum(map(Fraction, values)) / 1000)
    assert whole.stderr == pytest.approx(statistics.stdev(values) / 1000**0.5, 1e-14)
    head, tail = pick.mean(7, values), pick.mean(range(7, 1000), values)
    assert head.merge(tail) == whole != head and head.count == 7
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(tail, protocol)).merge(head) == whole
    rows = mixed.mean(4)[1]
    assert copy.deepcopy(rows).value.tolist() == [1, 1.5, 3.5]
    with pytest.raises(ValueError, match="different shapes"):
        rows.merge(whole)


def test_estimates_print_readably():
    assert repr(affine.mean(2, 1, 0)) == "Estimate(value=0.5, stderr=0.5, count=2)"
    assert repr(affine.mean(1, 1, 0)) == "Estimate(value=0.0, stderr=nan, count=1)"


def test_launch_returns_an_event():
    out = kb.zeros(100_000, kb.i32)
    queue = kb.get_current_queue()
    start = queue.record()
    event = fill.launch(len(out), out, 7)
    assert event.seconds_since(start) > 0 and event.is_done()
    assert np.asarray(out).sum() == 700_000


def test_a_few_items_without_a_loop_run_at_once_but_in_order():
    out = kb.zeros(10**7, kb.i32)
    assert fill.launch(3, out, 1).is_done()
    fill.launch(len(out), out, 2, device=kb.Queue("native"))
    fill.launch(3, out, 3)
    assert out[:4].tolist() == [3, 3, 3, 2]


def test_keywords_and_defaults():
    assert affine.sum(2, offset=1, slope=10) == 12.0

    @kb.kernel
    def odd_names(self: int, /, items: int, *, last: int = 100):
        return self + items + last

    assert odd_names.sum(1, 1, items=10) == 111
    with pytest.raises(TypeError, match="unexpected keyword `self`"):
        odd_names.sum(1, self=1, items=10)
    with pytest.raises(TypeError, match="3 positional arguments .* takes 2"):
        odd_names.sum(1, 1, 2, 3)


@pytest.mark.parametrize(
    "value", [3, np.float32(3), np.uint8(3), np.array(3.0), Fraction(3)], ids=repr
)
def test_any_real_number_is_a_float(value):
    assert affine.sum(1, 0, value) == 3.0


def test_a_huge_integer_is_a_float():
    assert affine.sum(1, 0, 10**30) == 1e30


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: affine.map(), TypeError, "items are missing"),
        (lambda: affine.map(1e6, 1), TypeError, "count or a range, not float"),
        (lambda: affine.map(np.arange(3), 1), TypeError, "range, not ndarray"),
        (lambda: affine.map(-1, 1), ValueError, "negative"),
        (lambda: affine.map(2**63, 1), OverflowError, "item count"),
        (lambda: affine.map(range(0, 9, 2), 1), ValueError, "step of 1"),
        (lambda: affine.map(1), TypeError, "`slope` is missing"),
        (lambda: affine.map(1, 1, slope=1), TypeError, "`slope` was given twice"),
        (lambda: affine.map(1, 1, options=1), TypeError, "keyword `options`"),
        (lambda: affine.map(1, "1"), TypeError, "`slope` .* got str"),
        (lambda: affine.map(1, 1j), TypeError, "`slope` .* got complex"),
        (lambda: affine.map(1, np.ones(1)), TypeError, "`slope` .* got ndarray"),
        (lambda: affine.map(1, 1, device=0), TypeError, "a Device or a Queue"),
        (lambda: affine.launch(1, 1), TypeError, "use map, sum or mean"),
        (lambda: affine(1, 1), TypeError, r"affine\.map\(items"),
        (lambda: affine.map(2**60, 1), MemoryError, "memory"),
        (lambda: word.map(1, 1.0), TypeError, "`divisor` .* expected u32"),
        (lambda: word.map(1, -1), OverflowError, "`divisor` .* does not fit"),
        (lambda: word.map(1, 2**64), OverflowError, "`divisor` .* does not fit"),
        (lambda: word.map(1, 1, generator=42), TypeError, "kybos.Generator"),
        (lambda: pick.map(1, [1.0]), TypeError, "`values` .* kb.asarray"),
        (lambda: kb.kernel(precision="best")(lambda: 0), ValueError, "'fast'"),
        (lambda: kb.kernel(len), TypeError, "written with `def`"),
    ],
)
def test_a_wrong_call_says_why(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_reserved_parameter_names():
    def shadowing(progress: float):
        return progress

    with pytest.raises(kb.CompileError, match="its own `progress=`"):
        kb.kernel(shadowing).map(1, progress=1.0)


def test_failures_are_pythons_own_with_the_line_and_the_item():
    @kb.kernel
    def fails(i: kb.Index, how: int):
        é = i - 70
        assert how != 0 or é < 0, "too far"
        return é + 1 // é if how == 1 else int(math.sqrt(-é))

    for how, error, item in [(0, AssertionError, 70), (2, ValueError, 71)]:
        with pytest.raises(error, match=f"test_kernels.py:.*in item {item}\n"):
            fails.sum(10_000, how)
    with pytest.raises(ZeroDivisionError) as raised:
        fails.sum(10_000, 1)
    _, line, caret = str(raised.value).split("\n")
    assert line[caret.index("^") :].startswith("1 // é") and raised.value.item == 70
    assert fails.sum(1, 1) == -71


@pytest.mark.parametrize("items", [3, 3000])
@pytest.mark.parametrize("read", [np.asarray, np.from_dlpack, memoryview, repr, list])
def test_a_failure_is_raised_by_the_read_that_depends_on_it(items, read):
    out = kb.zeros(2, kb.i32)
    fill.launch(items, out, 1)
    with pytest.raises(IndexError, match="index 2 is out of range .* `out`"):
        read(out)
    kb.get_current_queue().wait()
    read(out)


def test_a_changed_constant_is_noticed_and_an_unchanged_one_is_free(monkeypatch):
    @kb.kernel
    def scaled(i: kb.Index):
        return SCALE * i

    assert scaled.sum(4) == 12
    before = kb._native.jit_statistics()
    assert scaled.sum(4) == 12 and kb._native.jit_statistics() == before
    monkeypatch.setitem(globals(), "SCALE", "two")
    with pytest.raises(kb.CompileError):
        scaled.sum(4)
    monkeypatch.setitem(globals(), "SCALE", 0.5)
    assert scaled.sum(4) == 3.0


def test_ir_stages():
    assert "kybos.kernel @affine" in affine.ir()
    assert "fmul" in affine.ir("llvm") and ".text" in affine.ir("asm")
    assert "OpFMul" in affine.ir("spirv")
    with pytest.raises(ValueError, match="the stages are asm, llvm, lowered, mlir"):
        affine.ir("spirv", device="native")


def plain(i: kb.Index):
    return i


def test_kernels_pickle_as_functions_do():
    assert (affine.__name__, affine.__doc__) == ("affine", "A line.")
    assert pickle.loads(pickle.dumps(affine)) is affine
    again = pickle.loads(pickle.dumps(kb.kernel(plain, precision="fast")))
    assert again.sum(4) == 6 and "fast" in again.ir()


def test_a_kernel_is_collected():
    kernel = kb.kernel(plain)
    kernel.sum(1)
    gone = weakref.ref(kernel)
    del kernel
    gc.collect()
    assert gone() is None


def test_another_device_gives_the_same_bits(other_device):
    state = kb.Generator(1).get_state()
    there = word.map(1000, 3, generator=state, device=other_device)
    assert there.device == other_device
    assert there.tolist() == word.map(1000, 3, generator=state).tolist()
    out = np.zeros(6, np.int32)
    fill.launch(3, out[::-2], 9, device=other_device)
    assert out.tolist() == [0, 9, 0, 9, 0, 9]


def test_many_rows_take_no_more_stack_than_one():
    @kb.kernel
    def row(i: kb.Index):
        return np.arange(16) + i

    items = 1 << 20
    rows = np.asarray(row.map(items, device=kb.Queue("native", threads=1)))
    np.testing.assert_array_equal(rows, np.add.outer(np.arange(items), np.arange(16)))

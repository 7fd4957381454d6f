import array
import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb

DTYPES = [bool, kb.i8, kb.u8, kb.i32, kb.u32, kb.i64, kb.u64, kb.f32, kb.f64]


@kb.kernel
def copy_2d(i: kb.Index, out: kb.Array[kb.f32, 2], source: kb.Array[kb.f32, 2]):
    row, column = i // source.shape[1], i % source.shape[1]
    out[row, column] = source[row, column]


@kb.kernel
def slow_item(i: kb.Index, steps: int):
    x = 0.0
    for _ in range(steps):
        x += 1.0
    return x + i


def through_kernel(source):
    out = np.zeros(tuple(source.shape), np.float32)
    copy_2d.launch(out.size, out, source)
    return out


def grid():
    return np.arange(24, dtype=np.float32).reshape(4, 6)


class OnlyDlpack:
    def __init__(self, inner):
        self.__dlpack__ = inner.__dlpack__
        self.__dlpack_device__ = inner.__dlpack_device__
        self.shape = inner.shape


VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "sliced": lambda x: x[1:, ::2],
    "reversed": lambda x: x[::-1, 4:0:-3],
    "empty": lambda x: x[2:2],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack, kb.asarray])
def test_views_are_read_and_written(view, wrap):
    assert_array_equal(through_kernel(wrap(view(grid()))), view(grid()))
    out, expected = np.zeros((4, 6), np.float32), np.zeros((4, 6), np.float32)
    copy_2d.launch(view(out).size, wrap(view(out)), view(grid()))
    view(expected)[...] = view(grid())
    assert_array_equal(out, expected)


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack, kb.asarray])
def test_a_broadcast_view_is_read_only(wrap):
    rows = np.broadcast_to(grid()[0], (3, 6))
    assert_array_equal(through_kernel(wrap(rows)), rows)
    with pytest.raises(ValueError, match="`out` .* read-only"):
        copy_2d.launch(1, wrap(rows), grid())
    assert not np.asarray(kb.asarray(wrap(rows))).flags.writeable


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        (np.ones((2, 2)), TypeError, "array of f32, got one of f64"),
        (np.ones(2, "f4"), TypeError, "rank 2"),
        (np.ones((2, 2), "f2"), TypeError, "array of f32, got one of f16"),
        (np.ones((2, 2), "c8"), TypeError, "no dtype complex64"),
        (OnlyDlpack(np.ones((2, 2), "c8")), TypeError, "no dtype"),
        (np.ma.ones((2, 2), "f4"), TypeError, "mask"),
        (1.0, TypeError, "got a scalar"),
    ],
)
def test_a_wrong_array_is_refused_by_name(source, error, message):
    with pytest.raises(error, match=f"`source` of kernel `copy_2d`.*{message}"):
        copy_2d.launch(1, grid(), source)


def test_a_librarys_own_refusal_gets_the_name():
    with pytest.raises(BufferError, match="in argument `source` of kernel `copy_2d`"):
        copy_2d.launch(1, grid(), np.ones((2, 2), "M8[s]"))


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_cpu_shares_memory_both_ways(dtype):
    original = np.ones((2, 3), dtype)
    shared = kb.asarray(original)
    assert (shared.shape, shared.dtype, shared.nbytes, shared.strides) == (
        original.shape,
        original.dtype,
        original.nbytes,
        original.strides,
    )
    for back in (np.asarray(shared), np.from_dlpack(shared)):
        assert np.shares_memory(back, original)
        assert back.dtype.type is original.dtype.type
    assert not np.shares_memory(np.array(shared), original)
    assert memoryview(shared).tobytes() == original.tobytes()


def test_asarray_converts():
    assert kb.asarray([[1, 2]], kb.f32).tolist() == [[1.0, 2.0]]
    assert kb.asarray(np.ones(2, "f2"), kb.i8).dtype == np.int8
    assert kb.asarray(array.array("I", [5])).dtype == np.uint32
    assert kb.asarray(2.5).shape == () and float(kb.asarray(2.5)) == 2.5
    assert kb.zeros((1, 2)).tolist() == [[0.0, 0.0]]
    assert kb.empty(3, bool).dtype == bool
    with pytest.raises(TypeError, match="no dtype <U1"):
        kb.asarray(["a"])
    with pytest.raises(ValueError, match="negative extent"):
        kb.zeros(-1)


def test_memory_lives_as_long_as_its_last_user():
    original = grid().copy()
    gone = weakref.ref(original)
    view = np.asarray(kb.asarray(original)[1])
    del original
    gc.collect()
    assert gone() is not None and view[0] == 6
    del view
    assert gone() is None


@pytest.mark.parametrize(
    "key",
    [1, -1, (2, 3), np.s_[1:, ::-2], np.s_[..., 1], np.s_[None, 1, ..., None], ()]
    + [np.s_[:, None, 2], np.s_[9:], np.s_[-(2**70) : 2**70], np.s_[1, 2, ...]],
    ids=repr,
)
def test_basic_indexing_follows_numpy(key):
    mine, theirs = kb.asarray(grid()).copy(), grid()
    assert_array_equal(np.asarray(mine[key]), theirs[key], strict=True)
    assert isinstance(mine[key], kb.Array) == isinstance(theirs[key], np.ndarray)
    mine[key] = theirs[key] = -1
    assert_array_equal(mine, theirs)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ((0, 6), "index 6 is out of range for axis 1"),
        ((0, 0, 0), "too many"),
        ((..., ...), "one ellipsis"),
        ([0, 1], "not list"),
        (np.array([0]), "not ndarray"),
        (True, "not bool"),
    ],
)
def test_other_indices_are_refused(key, message):
    with pytest.raises(IndexError, match=message):
        kb.asarray(grid())[key]


def test_shapes_iteration_and_comparison():
    x = kb.asarray(grid())
    assert_array_equal(x.T.reshape(-1, 8), grid().T.reshape(-1, 8))
    assert np.shares_memory(x.reshape((2, 12)), x)
    assert [list(row) for row in x] == grid().tolist()
    assert (x == 7).sum() == 1 and (x != x).sum() == 0
    with pytest.raises(ValueError, match="cannot reshape"):
        x.reshape(5, -1)
    with pytest.raises(ValueError, match="24 elements is not one number"):
        bool(x)


def test_reading_waits_for_the_writer():
    assert np.asarray(slow_item.map(2, 10**7)).tolist() == [1e7, 1e7 + 1]
    assert slow_item.map(2, 10**7)[1] == 1e7 + 1


def test_arrays_decide_where_work_runs():
    first, second = kb.devices("native")
    here, there = kb.asarray(grid()), kb.asarray(grid(), device=second)
    assert (here.device, there.device) == (first, second)
    assert there.to(second) is there and there.to("native:0").device == first
    assert kb.asarray(there).device == second
    with pytest.raises(
        ValueError, match="`copy_2d`: `source` is on native:cpu:1, but `out`"
    ):
        copy_2d.launch(1, here, there)
    with kb.device_context(second):
        assert kb.zeros(1).device == kb.asarray([1]).device == second
        assert kb.asarray(here).device == first


def test_pickling_keeps_the_device():
    original = kb.asarray(grid(), device="native:1")[::-1]
    again = pickle.loads(pickle.dumps(original))
    assert again.device == original.device and again.tolist() == original.tolist()


def test_printing():
    assert (
        repr(kb.asarray([[1, 2], [3, 4]], kb.i8))
        == "Array([[1, 2],\n       [3, 4]], dtype=int8, device='native:cpu:0')"
    )
    large = np.arange(14_000).reshape(1000, 2, 7)
    text = np.array2string(large, separator=", ", prefix="Array(")
    assert repr(kb.asarray(large)).startswith(f"Array({text}, shape=(1000, 2, 7), ")


def test_native_handles_are_lent_in_order():
    queue, other = kb.Queue("native"), kb.Queue("native")
    values = slow_item.map(2, 10**7, device=other)
    with queue.native(writes=[values[1:]]) as native:
        (memory,) = native.writes
        element = ctypes.c_double.from_address(memory["address"] + memory["offset"])
        later = values.copy()
        element.value *= -1
        with pytest.raises(RuntimeError, match="cannot wait"):
            later.wait()
    assert later.tolist() == [1e7, -1e7 - 1]
    with pytest.raises(RuntimeError, match="only inside"):
        _ = native.device
    with (
        pytest.raises(ValueError, match="cannot be lent"),
        kb.Queue("native:1").native(reads=[values]),
    ):
        pass


def test_an_array_on_another_device(other_device):
    x = kb.asarray(grid(), device=other_device)
    assert x.device == other_device and other_device.filter_string in repr(x)
    x[1, ::2] = [-1, -2, -3]
    assert x[1].tolist() == [-1, 7, -2, 9, -3, 11]
    assert_array_equal(through_kernel(x.T[::-1]), np.asarray(x).T[::-1])
    assert_array_equal(np.from_dlpack(x, device="cpu"), x.to("native"))
    with pytest.raises(ValueError, match="only as a copy"):
        np.asarray(x, copy=False)
    with pytest.raises(BufferError, match="only as a copy"):
        np.from_dlpack(x)
    with other_device.default_queue.native(reads=[x]) as native:
        assert native.device["queue"] != 0 and native.reads[0]["buffer"] != 0


def test_pytorch(need):
    torch = need("torch")
    tensor = torch.arange(24, dtype=torch.float32).reshape(4, 6)
    for view in (tensor.T, tensor[1:, ::2], tensor[0].expand(3, 6), tensor[2:2]):
        assert_array_equal(through_kernel(view), view.numpy())
    out = torch.zeros(6, 4)
    copy_2d.launch(24, out.T, tensor)
    assert torch.equal(out, tensor.T)
    shared = kb.asarray(tensor)
    assert torch.from_dlpack(shared).data_ptr() == tensor.data_ptr()
    assert torch.equal(torch.from_dlpack(shared[::-1]), tensor.flip(0))
    assert torch.from_dlpack(slow_item.map(2, 10**7)).tolist() == [1e7, 1e7 + 1]
    assert slow_item.sum(torch.tensor(1), torch.tensor(3)) == 3

    with pytest.raises(BufferError, match=r"(?s)detach.*argument `source`"):
        through_kernel(tensor.clone().requires_grad_())
    with pytest.raises(TypeError, match="`source` .* array of f32, got one of bf16"):
        through_kernel(tensor.bfloat16())
    with pytest.raises(ValueError, match="resolve_neg"):
        through_kernel(torch.complex(tensor, tensor).conj().imag)


def test_jax(need, run_python):
    need("jax")
    # Its threads would make every later fork of this process warn.
    run_python("""
        import jax.numpy as jnp, numpy as np, pytest, kybos as kb

        @kb.kernel
        def double(i: kb.Index, x: kb.Array[kb.f32]):
            return 2 * x[i]

        @kb.kernel
        def clear(i: kb.Index, x: kb.Array[kb.f32]):
            x[i] = 0

        x = jnp.arange(4.0)
        assert np.asarray(kb.asarray(x)).ctypes.data == x.unsafe_buffer_pointer()
        result = double.map(4, x[::-1])
        y = jnp.from_dlpack(result)
        assert y.tolist() == jnp.asarray(result).tolist() == [6, 4, 2, 0]
        assert y.unsafe_buffer_pointer() == np.asarray(result).ctypes.data
        with pytest.raises(ValueError, match="`x` .* read-only"):
            clear.launch(4, x)
    """)

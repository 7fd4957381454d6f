"""The same with the real libraries. Each skips unless its library sees a card."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb

COUNT = 1 << 22


@kb.kernel
def add_one(i: kb.Index, x: kb.Array[kb.f32]):
    x[i] += 1


@kb.vectorize
def twice(x):
    return 2 * x


def address_of(array):
    return array.__cuda_array_interface__["data"][0]


def require(has_card, name):
    if not has_card:
        pytest.skip(f"{name} sees no CUDA device")


@pytest.mark.parametrize("on_side_stream", [False, True])
def test_pytorch(on_side_stream):
    torch = pytest.importorskip("torch")
    require(torch.cuda.is_available(), "PyTorch")
    add_one.launch(1, torch.zeros(1, device="cuda"))
    stream = torch.cuda.Stream() if on_side_stream else torch.cuda.default_stream()
    with torch.cuda.stream(stream):
        tensor = torch.zeros(COUNT, device="cuda")
        # These keep the stream busy, so that a launch out of order comes too soon.
        for _ in range(200):
            tensor.mul_(-1).add_(3)
        add_one.launch(COUNT, tensor)
        assert torch.all(tensor == 1)
        assert address_of(kb.asarray(tensor)) == tensor.data_ptr()

        result = twice(tensor[::2])
        back = torch.from_dlpack(result)
        assert (back.device, back.data_ptr()) == (tensor.device, address_of(result))
        assert torch.all(back == 2)


def test_work_beside_a_pytorch_graph_capture():
    torch = pytest.importorskip("torch")
    require(torch.cuda.is_available(), "PyTorch")
    tensor, graph = torch.zeros(8, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tensor += 1
        ours = kb.zeros(COUNT + 1, "float32", device="cuda")
        add_one.launch(COUNT + 1, ours).wait()
    graph.replay()
    assert tensor.tolist() == [1] * 8
    assert ours[COUNT] == 1


def test_cupy():
    cupy = pytest.importorskip("cupy")
    require(cupy.cuda.is_available(), "CuPy")
    with cupy.cuda.Stream(non_blocking=True):
        theirs = cupy.zeros(COUNT, "float32")
        for _ in range(200):
            theirs += 1
        add_one.launch(COUNT, theirs)
        assert bool((theirs == 201).all())
        result = twice(theirs[::-1])
        for back in (cupy.from_dlpack(result), cupy.asarray(result)):
            assert back.data.ptr == address_of(result)
            assert bool((back == 402).all())


def test_jax():
    jax = pytest.importorskip("jax")
    require(jax.default_backend() == "gpu", "JAX")
    theirs = jax.numpy.arange(COUNT, dtype="float32") + 1
    assert address_of(kb.asarray(theirs)) == theirs.unsafe_buffer_pointer()
    with pytest.raises(ValueError, match="read-only"):
        add_one.launch(COUNT, theirs)
    result = twice(theirs)
    back = jax.numpy.from_dlpack(result)
    assert back.unsafe_buffer_pointer() == address_of(result)
    assert_array_equal(back, 2 * np.arange(1, COUNT + 1))


def test_numba():
    cuda = pytest.importorskip("numba.cuda")
    require(cuda.is_available(), "Numba")
    theirs = cuda.to_device(np.ones(COUNT, "float32"), stream=cuda.stream())
    add_one.launch(COUNT, theirs)
    assert_array_equal(theirs.copy_to_host(), 2)
    assert_array_equal(cuda.as_cuda_array(twice(theirs)).copy_to_host(), 4)

"""Operators on CUDA follow the framework's stream, and give the CPU's bits.

The first two tests need no framework that sees a card, and so run on the double.
"""

import ctypes as c
import importlib
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb
from kybos._operators.plans import plan_for
from on_cuda.neighbour import Driver, WithDlpack

X = np.linspace(0.1, 2, 8, dtype="f4")


@kb.kernel
def noisy(i: kb.Index, rng: kb.Rng, x: kb.Array[kb.f32], scale: kb.f32):
    return math.tanh(x[i]) + scale * rng.normal()


@pytest.fixture(scope="module")
def driver():
    return Driver(int(kb.devices("cuda")[-1].properties["details"]["ordinal"]))


def test_stand_ins_for_tensors(driver):
    """`kybos.torch` passes tensors in this way: the key and numbers on the host."""
    plan = plan_for(noisy._current(), False, "philox")
    stream = driver.new_stream()

    def run(place, read):
        key, given = np.array([7, 0]), [place(X), np.array(0.5)]
        y, by_x, by_scale = (place(np.full(n, -1, "f4")) for n in (8, 8, ()))
        plan.native.run(0, 8, key, given, [y])
        product = plan.product((0, 1), (0,))
        product.run(0, 8, key, [*given, place(X[::-1])], [by_x, by_scale])
        return [read(x).tolist() for x in (y, by_x, by_scale)]

    # Each upload is still queued when Kybos is called, and the reader waits for none.
    found = run(
        lambda x: WithDlpack(driver, x, stream),
        lambda x: driver.download(x.address, x.shape, x.dtype, driver.new_stream()),
    )
    assert found == run(np.array, np.array)


@pytest.fixture
def relay(driver, need, tmp_path):
    """The capsule of a handler for XLA's CPU backend, which works on the card."""
    ffi, source = need("jax").ffi, Path(__file__).with_name("xla_relay.cpp")
    options = ["-shared", "-fPIC", f"-I{ffi.include_dir()}"]
    subprocess.run(["c++", *options, source, "-o", tmp_path / "relay.so"], check=True)
    library, stream, sizes = c.CDLL(tmp_path / "relay.so"), driver.new_stream(), {}

    @c.CFUNCTYPE(c.c_void_p, c.c_void_p, c.c_int, c.c_int64)
    def upload(host, dtype, count):
        size = count * {6: 1, 8: 4, 11: 4}[dtype]  # XLA's u8, u32 and f32
        address = driver.make("cuMemAlloc_v2", size)
        driver.upload(address, np.frombuffer(c.string_at(host, size), "u1"), stream)
        sizes[address] = size
        return address

    @c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)
    def download(host, address):
        values = driver.download(address, sizes[address], "u1", stream)
        c.memmove(host, values.ctypes.data, values.size)

    open_capsule = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
        ("PyCapsule_GetPointer", c.pythonapi)
    )
    handler = open_capsule(kb._native.xla_handlers()["CUDA"], None)
    pointers = {"handler": handler, "stream": stream}
    for name, value in (pointers | {"upload": upload, "download": download}).items():
        c.c_void_p.in_dll(library, name).value = c.cast(value, c.c_void_p).value
    c.c_int32.in_dll(library, "ordinal").value = driver.ordinal
    yield ffi.pycapsule(library.relay)
    assert sizes


def jax_results(jax, device):
    op = importlib.import_module("kybos.jax").op(noisy)

    @jax.jit
    def both(x, scale):
        y, pull_back = jax.vjp(lambda *x: op(8, *x, key=jax.random.key(7)), x, scale)
        return y, *pull_back(x[::-1]), op(8, x, 0.25, key=jax.random.key(8))

    return [x.tolist() for x in both(*jax.device_put((X, np.float32(0.5)), device))]


def test_stand_in_for_xlas_gpu_backend(need, relay, monkeypatch):
    jax = need("jax")
    cpu = jax.devices("cpu")[0]
    expected = jax_results(jax, cpu)
    jax.ffi.register_ffi_target("relay", relay)
    monkeypatch.setattr("kybos.jax._TARGET", "relay")
    assert jax_results(jax, cpu) == expected


def test_real_jax(need):
    jax = need("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX sees no CUDA device")
    on_card, on_cpu = (jax.devices(x)[-1] for x in ("gpu", "cpu"))
    assert jax_results(jax, on_card) == jax_results(jax, on_cpu)


def test_real_pytorch(need):
    torch = need("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch sees no CUDA device")
    op = importlib.import_module("kybos.torch").op(noisy)

    def results(device):
        x, scale = torch.tensor(X, device=device), torch.tensor(0.5, device=device)
        # These keep the stream busy, so that a launch out of order comes too soon.
        for _ in range(2000):
            x.neg_()
        inputs = x.requires_grad_(), scale.requires_grad_()
        y = op(8, *inputs, key=torch.tensor([7, 0]))
        return y, *torch.autograd.grad(y, inputs, x.detach())

    last = torch.device("cuda", torch.cuda.device_count() - 1)
    with torch.cuda.stream(torch.cuda.Stream(last)):
        found = [x.detach().cpu() for x in results(last)]
    for ours, expected in zip(found, results("cpu"), strict=True):
        assert_array_equal(ours, expected.detach())

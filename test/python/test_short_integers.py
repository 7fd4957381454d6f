"""Arrays of i16 and u16 work wherever those of other integers do."""

import numpy as np
import pytest

import kybos as kb

pytestmark = pytest.mark.parametrize("dtype", [np.int16, np.uint16])


def extremes(dtype):
    limits = np.iinfo(dtype)
    return np.array([[limits.min, 1, 2], [3, 300, limits.max]], dtype)


def check_on(device, dtype):
    values = extremes(dtype)
    with kb.device_context(device):
        array = kb.asarray(values).copy()
        np.testing.assert_array_equal(array[:, ::2], values[:, ::2], strict=True)
        assert array[1, 2] == np.iinfo(dtype).max

        order = np.asarray(kb.Generator(1).permutation(2))
        shuffled = kb.Generator(1).permutation(array)
        np.testing.assert_array_equal(shuffled, values[order], strict=True)

        mask = kb.Generator(2).bernoulli(0.5, size=99, dtype=dtype)
        truths = np.asarray(kb.Generator(2).bernoulli(0.5, size=99))
        np.testing.assert_array_equal(mask, truths.astype(dtype), strict=True)


def test_on_the_cpu(dtype):
    check_on("native", dtype)


def test_on_other_devices(other_device, dtype):
    check_on(other_device, dtype)


def test_through_dlpack(dtype):
    values = extremes(dtype)
    array = kb.asarray(values)
    np.testing.assert_array_equal(np.from_dlpack(array), values, strict=True)


def check_kernel_on(device, dtype):
    values = extremes(dtype).ravel()
    table = values[::-1].copy()

    @kb.kernel
    def mix(i: kb.Index, x: kb.Array[dtype], by: dtype, out: kb.Array[dtype]):
        scratch = kb.local(2, dtype)
        scratch[i % 2] = x[i] * by + table[i]
        out[i] = scratch[0] - scratch[1] // 3
        return x[i] >> 1, kb.f32(x[i]), dtype(i * 30_000)

    out, items = np.zeros_like(values), np.arange(6)
    halves, floats, wrapped = mix.map(6, values, 7, out, device=device)
    mixed = values * dtype(7) + table
    expected = np.where(items % 2, -(mixed // 3), mixed)
    np.testing.assert_array_equal(out, expected, strict=True)
    np.testing.assert_array_equal(halves, values >> 1, strict=True)
    np.testing.assert_array_equal(floats, np.float32(values), strict=True)
    np.testing.assert_array_equal(wrapped, (items * 30_000).astype(dtype), strict=True)
    assert mix.sum(6, values, 7, out, device=device)[0] == sum((values >> 1).tolist())


def test_a_kernel_on_the_cpu(dtype):
    check_kernel_on("native", dtype)


def test_a_kernel_on_other_devices(other_device, dtype):
    check_kernel_on(other_device, dtype)

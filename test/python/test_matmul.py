import os

import numpy as np
import pytest

import kybos as kb

SHAPES = [
    ((7, 5), (5, 3)),
    ((5,), (5, 3)),
    ((7, 5), (5,)),
    ((5,), (5,)),
    ((5,), (2, 5, 3)),
    ((2, 3, 7, 5), (5,)),
    ((4, 7, 5), (4, 5, 3)),
    ((4, 7, 5), (5, 3)),
    ((1, 7, 5), (4, 5, 3)),
    ((2, 1, 7, 5), (3, 5, 2)),
    ((2, 1, 3, 1, 5), (2, 1, 1, 5, 1)),
    ((0, 5), (5, 3)),
    ((7, 0), (0, 3)),
    ((2, 1, 7, 0), (3, 0, 3)),
    ((0, 7, 5), (1, 5, 3)),
]


def numbers(shape, dtype=np.float32, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, dtype)


def in_order(a, b):
    """The definition, from NumPy's elementwise arithmetic."""
    shape = np.matmul(a, b).shape
    a, b = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    total = np.zeros_like(a @ b)
    for k in range(a.shape[-1]):
        total += a[..., :, k, None] * b[..., None, k, :]
    return total.reshape(shape)


def assert_same_bits(actual, expected):
    actual = np.asarray(actual)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@pytest.fixture(params=["native", "vulkan", "opencl"])
def device(request):
    backends = os.environ.get("KYBOS_TEST_BACKENDS", "")
    if not kb.devices(request.param) and request.param not in backends:
        pytest.skip(f"no {request.param} device")
    with kb.device_context(request.param) as queue:
        yield queue.device


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_shapes_are_numpys_and_terms_are_added_in_order(device, dtype):
    for left, right in SHAPES:
        a, b = numbers(left, dtype), numbers(right, dtype, 1)
        product = kb.matmul(a, b)
        assert product.device == device
        assert_same_bits(product, in_order(a, b))
        np.testing.assert_allclose(kb.matmul(a, b, "fast"), a @ b, atol=1e-5)


def test_any_strides_will_do(device):
    a, b = numbers((20, 18)), numbers((20, 40))
    product = kb.matmul(kb.asarray(a).T[::-1], kb.asarray(b)[:, ::-3])
    assert_same_bits(product, in_order(a.T[::-1], b[:, ::-3]))

    a, b = numbers((2, 3, 7, 5)), numbers((5, 20))
    for factor, out in (
        (a, np.ones((20, 7, 3, 2), "f").T),
        (a[0, 0], np.ones((20, 7), "f").T),
    ):
        assert kb.matmul(factor, b, out=out) is out
        assert_same_bits(out, in_order(factor, b))


def test_out_may_be_a_factor(device):
    a = numbers((70, 70))
    square = kb.asarray(a).copy()
    kb.matmul(square, square, out=square)
    assert_same_bits(square, in_order(a, a))


def test_a_long_sum_keeps_its_order(device):
    a, b = numbers((70_000,)), numbers((70_000,), seed=1)
    assert float(kb.matmul(a, b)) == np.cumsum(a * b)[-1]


def test_zeros_infinities_and_nan(device):
    a = np.array([[-0.0, -0.0], [np.inf, 1], [3e38, 3e38]], np.float32)
    b = np.array([[1, 0], [1, 1]], np.float32)
    product = np.asarray(kb.matmul(a, b))
    np.testing.assert_array_equal(
        product, [[0, 0], [np.inf, np.nan], [np.inf, a[2, 1]]]
    )
    assert not np.signbit(product[0]).any()


def test_a_product_runs_where_its_operands_are():
    a = kb.asarray(numbers((3, 3)), device="native:cpu:1")
    assert kb.matmul(a, numbers((3, 3))).device == a.device
    with pytest.raises(ValueError, match="`b` is on native:cpu:0.*native:cpu:1"):
        kb.matmul(a, a.to("native:cpu:0"))


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        ((2, 3), (4, 5), "3 columns meet 4 rows"),
        ((3,), (4,), "3 columns meet 4 rows"),
        ((2, 3, 3), (4, 3, 3), "batch axes"),
        ((), (3,), "at least one axis"),
    ],
)
def test_mismatched_shapes_are_both_shown(left, right, cause):
    with pytest.raises(ValueError, match=cause) as error:
        kb.matmul(np.ones(left), np.ones(right))
    assert f"{left} and {right}" in str(error.value)


def test_other_bad_arguments():
    a = np.ones((2, 2))
    with pytest.raises(TypeError, match="not f64 and f32"):
        kb.matmul(a, a.astype("f"))
    with pytest.raises(TypeError, match="not i64 and i64"):
        kb.matmul([[1]], [[1]])
    with pytest.raises(ValueError, match="'exact' or 'fast', not 'high'"):
        kb.matmul(a, a, "high")
    with pytest.raises(ValueError, match=r"`out` has \(2, 3\)"):
        kb.matmul(a, a, out=np.ones((2, 3)))
    with pytest.raises(TypeError, match="`out` is of f32"):
        kb.matmul(a, a, out=a.astype("f"))
    with pytest.raises(TypeError, match="`out` must be an array"):
        kb.matmul(a, a, out=[])
    with pytest.raises(ValueError, match="read-only"):
        kb.matmul(a, a, out=np.broadcast_to(1.0, (2, 2)))

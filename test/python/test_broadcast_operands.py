"""A broadcast view reaches a device without its repeats."""

import numpy as np
from numpy.testing import assert_array_equal

import kybos as kb


@kb.kernel
def diagonal(i: kb.Index, a: kb.Array[kb.f64, 3]):
    return a[i, -1, i] + a.shape[1]


def test_a_view_of_terabytes_fits(other_device):
    corner = np.arange(12.0).reshape(3, 1, 4)[:, :, ::-1]
    view = np.broadcast_to(corner, (3, 10**12, 4))
    expected = corner[:, 0].diagonal() + 10**12
    assert_array_equal(diagonal.map(3, view, device=other_device), expected)

"""CUDA memory goes in and out with no copy, in order with its owner's stream."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kybos as kb
from on_cuda.neighbour import (
    DEFAULT_STREAM,
    Driver,
    WithDlpack,
    WithInterface,
    describe,
)

VALUES = np.arange(12.0).reshape(3, 4)
COPIES = ("cuMemcpyHtoDAsync_v2", "cuMemcpyDtoDAsync_v2")
each_protocol = pytest.mark.parametrize("kind", [WithDlpack, WithInterface])


@kb.kernel
def double_row(i: kb.Index, x: kb.Array[kb.f64, 2]):
    for j in range(x.shape[1]):
        x[i, j] *= 2


@pytest.fixture(scope="module")
def card():
    """The last one, which is not the first if there are several."""
    device = kb.devices("cuda")[-1]
    double_row.launch(1, kb.zeros((1, 1), device=device)).wait()
    return device


@pytest.fixture(scope="module")
def driver(card):
    return Driver(int(card.properties["details"]["ordinal"]))


@each_protocol
def test_a_kernel_works_in_place_after_the_owners_stream(driver, kind):
    theirs = kind(driver, VALUES, driver.new_stream())
    copies, syncs = driver.count(*COPIES), driver.count("cuStreamSynchronize")
    double_row.launch(3, theirs)
    assert driver.count(*COPIES) == copies
    assert driver.count("cuStreamSynchronize") == syncs
    assert_array_equal(theirs.read(), 2 * VALUES)


@each_protocol
def test_asarray_shares_on_the_same_card(card, driver, kind):
    theirs = kind(driver, VALUES, driver.new_stream())
    ours = kb.asarray(theirs)
    assert ours.device == card
    assert ours.__cuda_array_interface__["data"] == (theirs.address, False)
    assert_array_equal(ours, VALUES, strict=True)
    assert_array_equal(kb.asarray(theirs, device="native"), VALUES)
    assert_array_equal(kb.asarray(theirs, "float32"), VALUES.astype("f4"), strict=True)


@each_protocol
def test_passing_memory_on_keeps_the_order(driver, kind):
    theirs = kind(driver, VALUES, driver.new_stream())
    address, _ = kb.asarray(theirs).__cuda_array_interface__["data"]
    assert_array_equal(
        driver.download(address, (3, 4), "f8", driver.new_stream()), VALUES
    )


def test_each_use_follows_the_default_stream(driver):
    theirs = WithInterface(driver, VALUES, DEFAULT_STREAM)
    ours = kb.asarray(theirs)
    driver.upload(theirs.address, VALUES + 1, DEFAULT_STREAM)
    double_row.launch(3, ours)
    assert_array_equal(theirs.read(), 2 * VALUES + 2)


def test_strides_offsets_and_overlaps(driver):
    theirs = WithInterface(driver, VALUES, DEFAULT_STREAM)
    whole = kb.asarray(theirs)
    last_row = (theirs.address + 64, False)
    theirs.changes = {"data": last_row, "strides": (-32, 8)}
    assert_array_equal(kb.asarray(theirs), VALUES[::-1])
    whole[...] = theirs
    assert_array_equal(theirs.read(), VALUES[::-1])


def test_the_owner_lives_as_long_as_the_array(driver):
    theirs = WithInterface(driver, VALUES, DEFAULT_STREAM)
    owner, row = weakref.ref(theirs), kb.asarray(theirs)[1]
    del theirs
    assert owner() is not None
    del row
    assert owner() is None


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"data": (4096, False)}, ValueError, "not CUDA's memory"),
        ({"data": (0, False)}, ValueError, "must exist"),
        ({"mask": object()}, TypeError, "mask"),
        ({"shape": None}, TypeError, "has no 'shape'"),
        ({"strides": (32, 4)}, ValueError, "not whole elements"),
        ({"strides": (8,)}, ValueError, "do not fit the shape"),
        ({"typestr": "<c16"}, TypeError, "no dtype complex128"),
    ],
)
def test_a_wrong_interface_is_refused_by_name(driver, changes, error, message):
    theirs = WithInterface(driver, VALUES, DEFAULT_STREAM)
    theirs.changes = changes
    with pytest.raises(error, match=f"argument `x`.*{message}"):
        double_row.launch(3, theirs)


def test_read_only_and_empty_memory(driver):
    theirs = WithInterface(driver, VALUES, DEFAULT_STREAM)
    theirs.changes = {"data": (theirs.address, True)}
    with pytest.raises(ValueError, match="read-only"):
        double_row.launch(3, theirs)
    theirs.changes = {"data": (0, False), "shape": (0, 4)}
    assert kb.asarray(theirs).shape == (0, 4)


def test_a_launch_elsewhere_is_refused(driver):
    with pytest.raises(ValueError, match="`x` is on cuda:gpu"):
        double_row.launch(3, WithDlpack(driver, VALUES, 1), device="native")


def test_an_array_goes_out_with_cudas_own_number(card, driver):
    ours = kb.asarray(VALUES, device=card)
    double_row.launch(3, ours)
    stream, copies = driver.new_stream(), driver.count(*COPIES)
    capsule = ours[1:, ::2].__dlpack__(stream=stream)
    address, device, shape, strides = describe(capsule)
    assert device == ours.__dlpack_device__() == (2, driver.ordinal)
    assert (shape, strides) == ([2, 2], [4, 2])
    assert driver.count(*COPIES) == copies
    assert_array_equal(driver.download(address, (2, 4), "f8", stream), 2 * VALUES[1:])
    assert ours[1:, ::2].__cuda_array_interface__ == {
        "shape": (2, 2),
        "typestr": "<f8",
        "data": (address, False),
        "strides": (32, 16),
        "stream": None,
        "version": 3,
    }


def test_copies_on_the_way_out(card, driver):
    ours = kb.asarray(VALUES, device=card)
    own_address, _ = ours.__cuda_array_interface__["data"]
    capsule = ours[::-1].__dlpack__()
    assert_array_equal(
        driver.download(describe(capsule)[0], (3, 4), "f8", 1), VALUES[::-1]
    )
    assert describe(ours.__dlpack__(copy=True))[0] != own_address
    with pytest.raises(BufferError, match="only as a copy"):
        ours[::-1].__dlpack__(copy=False)
    assert describe(ours.__dlpack__(dl_device=(1, 0)))[1] == (1, 0)
    assert not hasattr(kb.asarray(VALUES, device="native"), "__cuda_array_interface__")


def test_a_failure_is_raised_on_the_way_out(card):
    ours = kb.asarray(VALUES, device=card)
    double_row.launch(4, ours)
    with pytest.raises(IndexError, match="item 3"):
        ours.__dlpack__()


def test_memory_is_not_reused_under_its_last_reader(card, driver):
    ours = kb.asarray(VALUES, device=card)
    capsule = ours.__dlpack__(stream=DEFAULT_STREAM)
    seen = WithInterface(driver, 0 * VALUES, DEFAULT_STREAM)
    source = describe(capsule)[0]
    driver.call("cuMemcpyDtoDAsync_v2", seen.address, source, 96, DEFAULT_STREAM)
    del ours, capsule
    gc.collect()
    successor = kb.zeros((3, 4), device=card)
    assert successor.__cuda_array_interface__["data"][0] == source
    assert_array_equal(seen.read(), VALUES)

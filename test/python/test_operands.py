"""What users hand over is read rightly, or refused by its cause, on every way in."""

import hashlib
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import kybos as kb

VALUES = np.array([0.25, 0.125, 0.625])


@kb.kernel
def element(i: kb.Index, x: kb.Array[kb.f64]):
    return x[i]


@kb.kernel
def same(x: float):
    return x


@kb.kernel
def clear(i: kb.Index, x: kb.Array[kb.f64]):
    x[i] = 0.0


@kb.vectorize
def twice(x):
    return 2 * x


def assign(x):
    target = kb.zeros(3)
    target[...] = x
    return target


WAYS_IN = {
    "asarray": kb.asarray,
    "asarray with a dtype": lambda x: kb.asarray(x, kb.f32),
    "assignment": assign,
    "argument": lambda x: element.map(3, x),
    "vectorize": twice,
    "matmul": lambda x: kb.matmul(np.eye(3), x),
    "parameter": lambda x: kb.Generator(1).normal(x),
    "choice": lambda x: kb.Generator(1).choice(3, 9, p=x),
    "multivariate": lambda x: kb.Generator(1).multivariate_normal(x, np.eye(3)),
    "multinomial": lambda x: kb.Generator(1).multinomial(99, x),
    "permuted": lambda x: kb.Generator(1).permuted(x),
    "quantile": lambda x: element.sample(3, VALUES).quantile(x),
    "all_reduce": lambda x: kb.world().all_reduce(x),
}


def unaligned(values):
    return np.frombuffer(bytearray(b"\0" + values.tobytes()), values.dtype, offset=1)


def packed(values):
    table = np.zeros(len(values), "f8,u1")
    table["f0"] = values
    return table["f0"]


def swapped(values):
    return values.astype(values.dtype.newbyteorder())


def nullable(values):
    return pd.Series(values, dtype="Float64")


@pytest.mark.parametrize("way", WAYS_IN.values(), ids=WAYS_IN)
def test_each_way_in_reads_or_refuses(way):
    expected = np.asarray(way(VALUES))
    for form in unaligned, packed, swapped, pd.Series, nullable:
        assert_array_equal(np.asarray(way(form(VALUES))), expected, form.__name__)
    with pytest.raises(TypeError, match="mask would be ignored"):
        way(np.ma.array(VALUES, mask=[False, True, False]))
    with pytest.raises(ValueError, match="missing values"):
        way(nullable([0.5, None, 0.5]))


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (unaligned, "aligned"),
        (packed, "aligned"),
        (swapped, "order"),
        (pd.Series, "lend"),
    ],
)
def test_no_write_goes_to_a_copy(form, cause):
    for write in (
        lambda x: clear.launch(3, x),
        lambda x: kb.Generator(1).normal(out=x),
        lambda x: kb.matmul(np.eye(3), VALUES, out=x),
    ):
        with pytest.raises(ValueError, match=f"cannot be written in place.*{cause}"):
            write(form(VALUES))


def test_asarray_gives_a_copy_that_can_be_written():
    original = unaligned(VALUES)
    copy = kb.asarray(original)
    clear.launch(3, copy)
    assert (copy.tolist(), original.tolist()) == ([0, 0, 0], VALUES.tolist())


def test_an_array_unpickles_from_any_offset():
    buffers = []
    head = pickle.dumps(kb.asarray(VALUES), protocol=5, buffer_callback=buffers.append)
    shifted = [memoryview(b"\0" + bytes(buffer.raw()))[1:] for buffer in buffers]
    assert pickle.loads(head, buffers=shifted).tolist() == VALUES.tolist()


def test_a_masked_number_or_row_is_refused():
    number = np.ma.array(2, mask=True)
    row = np.ma.array([1.0, 2.0], mask=[False, True])
    for way in (
        lambda: same.map(1, np.ma.masked),
        lambda: same.map(number, 1.0),
        lambda: kb.Generator(1).normal(np.ma.masked),
        lambda: kb.Generator(1).normal(size=(2, number)),
        lambda: kb.asarray([row, row]),
        lambda: kb.Permutation(5, 1)[number],
        lambda: same.sample(1, 1.0).histogram(row),
        lambda: same.sample(1, 1.0).histogram(2, range=row),
    ):
        with pytest.raises(TypeError, match="mask would be ignored"):
            way()
    assert kb.asarray(np.ma.array([1, 2]), kb.f32).tolist() == [1, 2]


def test_a_nan_in_a_plain_column_is_a_number():
    assert_array_equal(element.map(2, pd.Series([1.0, np.nan])), [1.0, np.nan])


def test_a_table_of_nullable_columns_is_read():
    table = pd.DataFrame({"x": [0.5, 1.5], "n": [2, 3]}).convert_dtypes()
    assert twice(table).tolist() == [[1, 4], [3, 6]]
    table.loc[1, "n"] = pd.NA
    with pytest.raises(ValueError, match="missing values"):
        twice(table)


def test_bounds_that_f32_cannot_tell_apart_are_refused():
    generator, low, high = kb.Generator(1), 1_700_000_010, 1_700_000_060
    for call in (
        lambda: generator.uniform(low, high),
        lambda: generator.uniform(low, high, 5),
        lambda: generator.uniform([[0], [low]], [2e9, high]),
    ):
        with pytest.raises(ValueError, match=r"f32 cannot tell .* `dtype=kb.f64`"):
            call()
    assert generator.get_state().position == 0
    assert low <= generator.uniform(low, high, dtype=kb.f64) < high
    assert generator.uniform(3, 3) == 3


def test_torch_never_reads_an_array_as_bytes(need):
    torch = need("torch")
    array = kb.asarray(VALUES).copy()
    with (
        pytest.warns(RuntimeWarning, match="torch.from_dlpack"),
        pytest.raises((RuntimeError, ValueError), match="buffer"),
    ):
        torch.asarray(array)
    assert torch.from_dlpack(array).tolist() == VALUES.tolist()
    assert hashlib.sha256(array).digest() == hashlib.sha256(VALUES).digest()

"""Runs one function both as a kernel and as Python."""

import dataclasses

import numpy as np

import kybos as kb


def run(kernel, items, *args, **kwargs):
    result = kernel.map(items, *args, **kwargs)
    if isinstance(result, tuple):
        return [np.asarray(part) for part in result]
    return np.asarray(result)


def assert_same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)
    if expected.dtype.kind == "f":
        numbers = ~np.isnan(expected)
        assert (np.signbit(actual) == np.signbit(expected))[numbers].all()


def agrees_with_python(function, items, *args):
    """For a function whose first parameter is its kb.Index."""
    actual = run(kb.kernel(function), items, *args)
    expected = [function(item, *args) for item in range(items)]
    if isinstance(actual, list):
        actual = list(zip(*(part.tolist() for part in actual), strict=True))
    else:
        actual = actual.tolist()
    assert actual == expected


@kb.kernel
def _first_words(rng: kb.Rng):
    words = kb.local(512, kb.u32)
    for j in range(len(words)):
        words[j] = rng.bits()
    return words


class Replay:
    """Stands in for a kb.Rng when Python runs a kernel that draws only bits."""

    def __init__(self, words):
        self._words = iter(words)

    def bits(self):
        return next(self._words)

    @classmethod
    def each(cls, items, state):
        return map(cls, run(_first_words, items, generator=state).tolist())


def _leaves(value):
    """Of nested tuples and dataclasses."""
    if dataclasses.is_dataclass(value):
        value = tuple(getattr(value, x.name) for x in dataclasses.fields(value))
    if not isinstance(value, tuple):
        return [value]
    return [leaf for part in value for leaf in _leaves(part)]


def agrees_with_numpy(function, items, *args):
    """In values, types and shapes. The first parameter is the kb.Index."""
    actual = kb.kernel(function).map(items, *args)
    expected = [function(item, *args) for item in range(items)]
    if isinstance(expected[0], tuple) or dataclasses.is_dataclass(expected[0]):
        assert type(actual) is type(expected[0])
    columns = zip(*map(_leaves, expected), strict=True)
    for part, column in zip(_leaves(actual), columns, strict=True):
        assert_same_bits(part, np.array(column))

"""Local arrays and views, in the model.

An array is NumPy's own, so NumPy decides what an index picks, what broadcasts and
what shares memory. Each element is computed by the rules of single numbers.
"""

import contextlib
import functools
import operator

import numpy as np

import kybos as kb
from differential.model import arithmetic as a
from differential.model import halves, records
from differential.model import values as v
from differential.model.arithmetic import INTEGERS, Failure, Refused, f32, i64
from differential.model.circles import meet_elements
from differential.model.values import ArrayOf, attribute, method, rule

SLICE = "slice"


def is_array(x):
    return type(x.type) is ArrayOf


def element_of(x):
    return x.type.element if is_array(x) else x.type


def rank_of(x):
    return x.type.rank if is_array(x) else 0


@contextlib.contextmanager
def numpys_checks():
    try:
        yield
    except (IndexError, OverflowError):
        raise Failure(IndexError) from None
    except ValueError:
        raise Failure(ValueError) from None


def by_numpy(T, function, *operands):
    return v.computed(T, numpys_checks()(function), *operands)


def elementwise(make, *operands):
    """`make` gives the `Value` of an operation from those of single numbers."""
    places = [k for k, x in enumerate(operands) if x.constant is None or is_array(x)]
    if not any(map(is_array, operands)):
        return make(*operands)

    def of_elements(*elements):
        # Constants stay so, as `x ** 2` differs from a power of a variable.
        return make(
            *(
                dict(enumerate(operands)) | dict(zip(places, elements, strict=True))
            ).values()
        )

    T, compute = v.as_function(of_elements, *(element_of(operands[k]) for k in places))

    def run(*values):
        shape = np.broadcast_shapes(*map(np.shape, values))
        wide = [np.broadcast_to(x, shape) if np.ndim(x) else x for x in values]
        result = np.empty(shape, a.settled(T))
        for at in np.ndindex(shape):
            result[at] = compute(*(v.load(x, at) if np.ndim(x) else x for x in wide))
        return result

    result = ArrayOf(a.settled(T), max(map(rank_of, operands)))
    return by_numpy(result, run, *(operands[k] for k in places))


def indexed(array, index):
    """The type of what an index picks."""
    parts = index.type if type(index.type) is tuple else (index.type,)
    rank = array.type.rank
    for T in parts:
        if type(T) is ArrayOf and T.element in INTEGERS and len(parts) == 1:
            rank += T.rank - 1
        elif T not in (*INTEGERS, int, SLICE, None):
            raise Refused("not an index")
        rank += (T is None) - (T in (*INTEGERS, int))
    if rank < 0:
        raise Refused("too many indices")
    return array.type.part(rank)


def subscript(array, index):
    return by_numpy(indexed(array, index), v.load, array, index)


def storer(array, part, T):
    """A function that stores a value of the type `T` in a `part` of an array."""

    def to_element(x):
        if array.type.half:
            return halves.rounded(array.type.half, x)
        return v.converted(x, array.type.element)

    _, convert = v.as_function(functools.partial(elementwise, to_element), T)
    if type(T) is ArrayOf and T.rank > getattr(part, "rank", 0):
        raise Refused("a value with too many axes")

    @numpys_checks()
    def store(whole, index, x):
        whole[index] = convert(x)

    return store


def as_array(x):
    """Of an array, or of a tuple of numbers or of such tuples or arrays."""
    if type(x.type) is not tuple:
        return x
    parts = list(map(as_array, v.unpack(x)))
    T = a.settled(meet_elements(list(map(element_of, parts))))
    parts = [elementwise(lambda x: v.converted(x, T), part) for part in parts]
    result = ArrayOf(T, rank_of(parts[0]) + 1)
    return by_numpy(result, lambda *x: np.array(x, T), *parts)


def rank_for(shape):
    return len(shape.type) if type(shape.type) is tuple else 1


def array_of(dtype, rank):
    """`dtype` is the object that names the elements' type in a kernel."""
    if dtype in halves.HALVES:
        return ArrayOf(f32, rank, dtype)
    return ArrayOf(records.type_of(dtype), rank)


def _named(dtype, default):
    return v.TYPES[dtype.constant] if dtype and dtype.constant else default


@rule(np.zeros, np.empty, np.ones, kb.local, named=True)
def _filled(function, shape, dtype=None):
    T = array_of(dtype.constant if dtype else float, rank_for(shape))
    fill = np.ones if function is np.ones else np.zeros
    return by_numpy(T, lambda n: fill(n, T.element), shape)


@rule(np.zeros_like, np.ones_like, named=True)
def _filled_like(function, x, dtype=None):
    T = _named(dtype, x.type.element)
    return by_numpy(ArrayOf(T, x.type.rank), lambda x: function(x, T, "C"), x)


@rule(np.full)
def _full(shape, x, dtype=None):
    T = _named(dtype, a.settled(x.type))
    result = ArrayOf(T, rank_for(shape))
    return by_numpy(result, lambda n, x: np.full(n, x, T), shape, v.cast(x, T))


@rule(np.arange)
def _arange(*bounds):
    return by_numpy(ArrayOf(i64, 1), np.arange, *bounds)


@method(ArrayOf, "astype")
def astype(x, dtype):
    return elementwise(lambda x: v.cast(x, v.TYPES[dtype.constant]), x)


@rule(np.array)
@method(ArrayOf, "copy")
def _copy(x, dtype=None):
    x = astype(as_array(x), dtype) if dtype else as_array(x)
    return by_numpy(x.type, np.ndarray.copy, x)


def repeated(x, times):
    return by_numpy(x.type, np.tile, x, times)


@method(ArrayOf, "fill")
def _fill(array, x):
    store = storer(array, array.type, x.type)
    return v.computed(None, lambda whole, x: store(whole, ..., x), array, x)


@method(ArrayOf, "flatten")
def flattened(x):
    return by_numpy(x.type.part(1), np.ndarray.flatten, x)


@method(ArrayOf, "reshape")
def _reshape(x, shape):
    return by_numpy(x.type.part(rank_for(shape)), np.reshape, x, shape)


@attribute(ArrayOf, "T")
def _transposed(x):
    return v.computed(x.type, np.transpose, x)


@attribute(ArrayOf, "size")
def _size(x):
    return v.computed(i64, np.size, x)


@attribute(ArrayOf, "shape")
def _shape(x):
    return v.computed((i64,) * x.type.rank, operator.attrgetter("shape"), x)

"""An expression in the model: its type, and a function that evaluates it."""

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import kybos as kb
from differential.model import arithmetic as a
from differential.model import library
from differential.model.arithmetic import (
    BOOL,
    FLOATS,
    INTEGERS,
    Failure,
    Refused,
    f64,
    i64,
)
from differential.model.circles import meet_all

OBJECT = "object"
"""The type of a module, a function or a type."""

subnormals = set()
"""The types in which the kernel's own arithmetic has met a subnormal."""


TYPES = {eval(name, {"kb": kb}): T for T, name in a.NAMES.items()} | a.PYTHON_NUMBERS
"""By the object that names each in a kernel."""

RULES, ATTRIBUTES = {}, {}
"""What makes the `Value` of a call from those of its arguments, or of an attribute.

A key is a function, or the class of the owner's type with a name.
"""


def rule(*functions, named=False, table=RULES):
    """With `named`, the rule's first argument is the function that was called."""

    def register(make):
        for function in functions:
            table[function] = functools.partial(make, function) if named else make
        return make

    return register


def method(kind, name):
    return rule((kind, name))


def attribute(kind, name):
    return rule((kind, name), table=ATTRIBUTES)


@dataclass(frozen=True)
class ArrayOf:
    element: type
    rank: int
    half: Any = None
    """The 16-bit float that its f32 elements are stored as, if any."""

    def part(self, rank):
        return ArrayOf(self.element, rank, self.half) if rank else self.element


class Value(NamedTuple):
    type: Any
    run: Callable[[dict], Any]
    """From the variables of the function that is running."""
    constant: Any = None


def constant(x, T=None):
    if T is None and x is not None:
        T = BOOL if type(x) is bool else type(x)
        if T is np.ndarray:
            T = ArrayOf(x.dtype.type, x.ndim)
        elif T is tuple:
            return pack(list(map(constant, x)))
        elif T not in a.NUMBERS:
            T = OBJECT
        elif T in INTEGERS:
            x = int(x)
    return Value(T, lambda _: x, x)


def computed(T, function, *operands):
    runs = [x.run for x in operands]
    return Value(T, lambda variables: function(*[run(variables) for run in runs]))


def apply(T, function, *operands):
    """It is a constant if its operands are."""
    value = computed(T, function, *operands)
    if all(x.constant is not None for x in operands):
        try:
            return constant(value.run({}), T)
        except Failure:
            pass
    return value


def pack(elements):
    return apply(tuple(x.type for x in elements), lambda *x: x, *elements)


def unpack(x):
    """The elements of a tuple, which is evaluated with the first of them."""
    if x.constant is not None:
        return list(map(constant, x.constant, x.type))

    def element(k, variables):
        if k == 0:
            variables[element] = x.run(variables)
        return variables[element][k]

    return [Value(T, functools.partial(element, k)) for k, T in enumerate(x.type)]


def as_function(make, *types):
    """The result's type, and a function of plain values, from a maker of `Value`s."""
    result = make(*(Value(T, operator.itemgetter(k)) for k, T in enumerate(types)))
    return result.type, lambda *values: result.run(dict(enumerate(values)))


NONE, ZERO, ONE = map(constant, (None, 0, 1))


def watched(function):
    """For arithmetic that a device may do with subnormals flushed."""

    def call(*operands):
        result = function(*operands)
        subnormals.update(
            x.dtype.type for x in filter(a.has_subnormal, (*operands, result))
        )
        return result

    return call


def converted(x, T):
    if a.meet(x.type, T) != T:
        raise Refused(f"{x.type} as {T}")
    return x if x.type == T else apply(T, lambda x: a.convert(x, T), x)


def cast(x, T):
    require_numbers(x)
    if x.type is int and T in INTEGERS:
        return converted(x, T)
    return apply(T, watched(lambda x: a.cast(x, T)), x)


def require_numbers(*operands):
    if any(x.type not in a.NUMBERS for x in operands):
        raise Refused("not a number")


def common(*operands):
    require_numbers(*operands)
    return meet_all([x.type for x in operands])


def in_type(T, function, *operands):
    """Evaluates all operands, converts them to `T`, and applies `function`."""
    work = a.settled(T)

    def call(*values):
        result = function(*[a.convert(x, work) for x in values])
        return float(result) if T is float and type(result) is f64 else result

    return apply(T, call, *operands)


def float_type(*operands):
    T = common(*operands)
    return T if T in FLOATS else float if T in a.PYTHON_NUMBERS else f64


def on_floats(function, *operands):
    return in_type(float_type(*operands), function, *operands)


def binary(name, x, y):
    T = common(x, y)
    if T is BOOL and name in a.ON_BOOLS:
        return apply(T, a.ON_BOOLS[name], x, y)
    T = i64 if T is BOOL else T
    if T in (*INTEGERS, int) and name != "Div":
        if T is int and None not in (x.constant, y.constant) and name != "Pow":
            return apply(T, a.ON_INTEGERS[name], x, y)
        operation = functools.partial(a.on_integers, name, a.settled(T))
        return in_type(T, operation, x, y)
    if name == "Pow":
        small = a.SMALL_POWERS.get(y.constant)
        if small:
            return on_floats(watched(lambda x, _: small(x)), x, y)
        return on_floats(functools.partial(library.approximate, math.pow), x, y)
    if name not in a.ON_FLOATS:
        raise Refused(f"{name} of floats")
    operation = a.ON_FLOATS[name]
    return on_floats(operation if name in ("min", "max") else watched(operation), x, y)


def unary(operation, x):
    T = i64 if common(x) is BOOL else x.type
    if T in INTEGERS:
        return apply(T, lambda x: a.wrap(operation(int(x)), T), x)
    return apply(T, operation, x)


def comparison(name, x, y):
    """A function of the two operands' values."""
    T = common(x, y)
    compare = watched(a.COMPARISONS[name])
    if T not in (*FLOATS, float):
        return compare
    return lambda x, y: bool(compare(a.convert(x, T), a.convert(y, T)))


def compared(name, x, y):
    return computed(BOOL, comparison(name, x, y), x, y)


def truth(x):
    return x if x.type is BOOL else cast(x, BOOL)


def checked(index, size):
    if not -size <= index < size:
        raise Failure(IndexError)
    return int(index)


def load(array, index):
    """An element as the model holds it, or a view."""
    x = array[index]
    if type(x) is np.void:
        return tuple(load(x, k) for k in range(len(x)))
    if type(x) is np.float16:
        return a.f32(x)
    return x if type(x) in (*FLOATS, np.ndarray) else x.item()

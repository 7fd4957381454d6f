"""What `for` goes through, and the built-in reductions of it.

Python's own iterators do the work, so they decide the order and what is read when.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

from differential.model import arithmetic as a
from differential.model import values as v
from differential.model.arithmetic import BOOL, FLOATS, Failure, Refused, i64
from differential.model.circles import meet_elements
from differential.model.values import rule


@dataclass(frozen=True)
class Items:
    item: Any


def _common(types):
    if type(types[0]) is tuple:
        return tuple(map(_common, zip(*types, strict=True)))
    return meet_elements(types)


def items_of(x, order=iter):
    if type(x.type) is Items:
        return v.Value(x.type, lambda seen: order(x.run(seen)))
    if type(x.type) is tuple:
        T = _common(x.type)
        return v.computed(Items(T), lambda t: (a.convert(y, T) for y in order(t)), x)
    if type(x.type) is not v.ArrayOf:
        raise Refused(f"a loop over a {x.type}")

    def rows(array):
        return (v.load(array, k) for k in order(range(len(array))))

    return v.computed(Items(x.type.part(x.type.rank - 1)), rows, x)


@rule(range)
def _range(*bounds):
    def make(*values):
        if values[2:] == (0,):
            raise Failure(ValueError)
        return range(*values)

    return v.computed(Items(i64), make, *bounds)


@rule(reversed)
def _reversed(x):
    return items_of(x, reversed)


@rule(enumerate)
def _enumerate(x, start=v.ZERO):
    x = items_of(x)
    return v.computed(Items((i64, x.type.item)), enumerate, x, v.converted(start, i64))


@rule(zip)
def _zip(*parts):
    parts = list(map(items_of, parts))
    return v.computed(Items(tuple(x.type.item for x in parts)), zip, *parts)


def folded(name, x, start):
    x = items_of(x)
    T = a.meet(start.type, x.type.item)
    T = a.settled(i64 if T is BOOL else T)
    _, step = v.as_function(functools.partial(v.binary, name), T, x.type.item)
    return v.computed(
        T, lambda x, y: functools.reduce(step, x, a.convert(y, T)), x, start
    )


@rule(sum)
def _sum(x, start=v.ZERO):
    return folded("Add", x, start)


@rule(math.prod)
def _prod(x, start=v.ONE):
    return folded("Mult", x, start)


@rule(any, all, named=True)
def _decided(function, x):
    return v.computed(BOOL, lambda x: function(map(v.watched(bool), x)), items_of(x))


@rule(min, max, named=True)
def extreme(function, *operands):
    if len(operands) == 1 and type(operands[0].type) is not tuple:
        x, make = items_of(*operands), v.computed
        T = a.settled(x.type.item)
    else:
        x, make = v.pack(operands) if operands[1:] else operands[0], v.apply
        T = v.common(*v.unpack(x))
    pick = (a.ON_FLOATS if T in (*FLOATS, float) else a.ON_BOOLS)[function.__name__]

    def reduce(items):
        if not (items := [a.convert(item, T) for item in items]):
            raise Failure(ValueError)
        return functools.reduce(pick, items)

    return make(T, reduce, x)

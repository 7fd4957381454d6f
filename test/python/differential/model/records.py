"""Records, in the model. A record's value is a plain tuple of its fields."""

import dataclasses
import functools
import operator
import typing

from differential.model import values as v

OPERATORS = {"Add": "add", "Sub": "sub", "Mult": "mul", "USub": "neg"}
"""By the name of their nodes."""


@dataclasses.dataclass(frozen=True)
class RecordOf:
    kind: type
    names: tuple
    types: tuple


def is_class(x):
    return isinstance(x, type) and (
        dataclasses.is_dataclass(x) or hasattr(x, "_fields")
    )


@functools.cache
def type_of(kind):
    """Of a class of records or of numbers."""
    if not is_class(kind):
        return v.TYPES[kind]
    fields = typing.get_type_hints(kind)
    return RecordOf(kind, tuple(fields), tuple(map(type_of, fields.values())))


def built(T, given):
    """The fields are evaluated in the order in which they are given."""
    types = dict(zip(T.names, T.types, strict=True))
    values = [v.converted(x, types[name]) for name, x in given.items()]
    places = [list(given).index(name) for name in T.names]
    return v.computed(T, lambda *x: tuple(x[k] for k in places), *values)


def field(x, name):
    k = x.type.names.index(name)
    return v.computed(x.type.types[k], operator.itemgetter(k), x)


@v.rule(dataclasses.replace)
@v.method(RecordOf, "_replace")
def _replace(record, /, **changes):
    def change(record, *values):
        kept = {name: field(record, name) for name in record.type.names}
        return built(record.type, kept | dict(zip(changes, values, strict=True)))

    operands = record, *changes.values()
    return v.computed(*v.as_function(change, *(x.type for x in operands)), *operands)

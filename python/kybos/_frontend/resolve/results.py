"""What a kernel returns, in the forms that a launch can store."""

from __future__ import annotations

from kybos._complex import ComplexParts
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve import records
from kybos._frontend.routine import Array
from kybos._frontend.values import (
    Complex,
    Record,
    Static,
    Value,
    parts_of,
    rebuilt,
    with_parts,
)
from kybos._records import is_record


def storable(code: Recorder, value: Value) -> Value:
    """Each array is a whole local one, and each field has its annotation's type."""
    if isinstance(value, Static):
        value = records.opened(code, value)
    if isinstance(value, Record) and value.origin is not None and is_record(value.kind):
        value = records.typed(code, value)
    if isinstance(value, tuple | Complex):
        return with_parts(value, [storable(code, part) for part in parts_of(value)])
    if not isinstance(value, Array):
        return value
    if value.storage == "local" and value.root is value and value.shape:
        return value
    from kybos._frontend.library import arrays, elementwise, sizes

    if not sizes.fixed_shape(code, value):
        return arrays.Element(code, value, ()).load()
    return elementwise.copy(code, value)


def with_real_parts(value: Value) -> Value:
    """Each complex value as the record that a launch gives for it."""
    if isinstance(value, Complex):
        return Record.of(value.parts, ComplexParts)
    if isinstance(value, tuple):
        return rebuilt(value, map(with_real_parts, value))
    return value

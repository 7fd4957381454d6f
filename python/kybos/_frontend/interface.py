"""A kernel's parameters and results, each of which a launch passes leaf by leaf."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias, get_args

from kybos import _layouts
from kybos._complex import part_type
from kybos._frontend.emit.ir import Builder, quote
from kybos._frontend.emit.values import Cursor, Memory, Opaque, Operand, Scalar, Span
from kybos._frontend.errors import Refusal
from kybos._frontend.library import operators, registry
from kybos._frontend.limits import MAX_RANK
from kybos._frontend.resolve import hints
from kybos._frontend.resolve.frame import Frame
from kybos._frontend.routine import Array, Resource, Stream, Term
from kybos._frontend.types import I64, Type, type_of_dtype
from kybos._frontend.values import Record, Value, as_number, complex_of, leaves
from kybos._records import build, field_names, is_record
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, Index

RESERVED_NAMES = ("generator", "device", "across", "progress", "options")

ITEM = Scalar(I64, "%item", Span(1, 0, 0))
STREAM = Cursor("%rng")

Rebuild: TypeAlias = Callable[[Sequence[Any]], Any]


class Parameters:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self.values: list[Operand] = []
        """Of the routine's parameters."""
        self._passed: list[tuple[str, Operand]] = []

    def add(self, value: Operand) -> Term | Stream | Array | Resource:
        """Gives the routine a parameter."""
        handle: Term | Stream | Array | Resource
        if isinstance(value, Memory | Opaque):
            handle = value.array if isinstance(value, Memory) else value.resource
        else:
            handle = Term() if isinstance(value, Scalar) else Stream()
        self._frame.code.routine.parameters.append(handle)
        self.values.append(value)
        return handle

    def add_passed(self, path: str, kind: Type | Array | Resource) -> Value:
        """Gives the routine a parameter that a launch passes."""
        ssa = f"%arg{len(self._passed)}"
        value: Operand
        if isinstance(kind, Type):
            value = Scalar(kind, ssa)
        else:
            value = Memory(kind, ssa) if isinstance(kind, Array) else Opaque(kind, ssa)
        self._passed.append((path, value))
        return self.add(value)

    def add_annotated(self, name: str, meaning: Any) -> Value:
        if name in RESERVED_NAMES:
            raise Refusal(f"a launch has its own `{name}=`; rename this parameter")
        if meaning is Index or meaning is Rng:
            value = ITEM if meaning is Index else STREAM
            if value in self.values:
                raise Refusal(f"a kernel has one kb.{meaning.__name__} at most")
            return self.add(value)
        try:
            flat = dict(_layouts.leaves_of(meaning, name))
        except TypeError as error:
            raise Refusal(str(error)) from None
        return self._add_tree(name, meaning, flat)

    def _add_tree(self, path: str, meaning: Any, flat: dict[str, Any]) -> Value:
        if isinstance(meaning, ArrayAnnotation) and is_record(meaning.dtype):
            from kybos._frontend.library.structured import columns_of

            return columns_of(self._add_tree(path, meaning.dtype, flat))
        if path in flat:
            return self._add_leaf(path, flat[path])
        if isinstance(meaning, ArrayAnnotation):
            return self._add_tree(path, meaning.dtype, flat)
        parts = [
            self._add_tree(_layouts.join(path, key), part, flat)
            for key, part in (_layouts.parts_of(meaning) or {}).items()
        ]
        if part_type(meaning):
            return complex_of(*parts)
        return Record.of(parts, meaning) if is_record(meaning) else tuple(parts)

    def _add_leaf(self, path: str, meaning: Any) -> Value:
        if type_ := hints.scalar_type(meaning):
            number = as_number(self.add_passed(path, type_))
            code = self._frame.code
            return (
                operators.through_half(code, number, type_) if type_.is_half else number
            )
        if isinstance(meaning, ArrayAnnotation):
            if not 0 <= meaning.rank <= MAX_RANK:
                raise Refusal(f"an array has 0 to {MAX_RANK} axes")
            shape = self._frame.program.extents.shape_of(path, meaning.rank)
            array = Array(type_of_dtype(meaning.dtype), shape, path, "argument")
            return self.add_passed(path, array)
        if (value := registry.find_parameter(path, meaning)) is None:
            raise Refusal(
                f"`{path}` needs a kernel type; annotate it with one such as `float`, "
                "`kb.f32`, `kb.Array[kb.f32]`, `kb.Index`, `kb.Rng` or a record's class"
            )
        for _, resource in leaves(value):
            if isinstance(resource, Resource):
                self.add_passed(resource.name, resource)
        return value

    def declare(self, builder: Builder) -> str:
        parameters = [f"{ITEM.ssa}: i64"]
        if STREAM in self.values:
            parameters.append(f"{STREAM.ssa}: {STREAM.mlir}")
        for path, value in self._passed:
            location = f"loc({quote(path)}({builder.locate()}))"
            parameters.append(f"{value.ssa}: {declared_type(value)} {location}")
        return ", ".join(parameters)


def declared_type(value: Operand) -> str:
    if isinstance(value, Opaque):
        return value.mlir + value.resource.attributes
    is_unsigned = isinstance(value, Scalar | Memory) and value.type.kind == "u"
    return value.mlir + (" {kybos.unsigned}" if is_unsigned else "")


def _kind_of(value: tuple[Value, ...]) -> type:
    return value.kind if isinstance(value, Record) and is_record(value.kind) else tuple


def named_leaves(value: Value, path: str = "") -> Iterator[tuple[str, Value]]:
    """What is in nested tuples and records, under names such as "pos.x" and "0"."""
    if not isinstance(value, tuple):
        yield path, value
        return
    kind = _kind_of(value)
    keys: Sequence[str | int] = (
        range(len(value)) if kind is tuple else field_names(kind)
    )
    for key, part in zip(keys, value, strict=True):
        inner = _layouts.join(path, key) if path else str(key)
        yield from named_leaves(part, inner)


def result_types(result: Value, annotation: Any) -> Iterator[Type | None]:
    """For each leaf, the type that its annotation gives it, if that is a number's."""
    if not isinstance(result, tuple):
        yield hints.scalar_type(annotation)
        return
    parts = list(get_args(annotation))
    if isinstance(result, Record) and is_record(result.kind):
        with contextlib.suppress(TypeError):
            parts = list(_layouts.fields_of(result.kind).values())
    if len(parts) != len(result) or ... in parts:
        parts = (parts[:1] or [Any]) * len(result)
    for pair in zip(result, parts, strict=True):
        yield from result_types(*pair)


def _assemble(form: Any, flat: Iterator[Any]) -> Any:
    if form is None:
        return next(flat)
    kind, parts = form
    return build(kind, [_assemble(part, flat) for part in parts])


def _rebuild(form: Any, flat: Sequence[Any]) -> Any:
    return _assemble(form, iter(flat))


def _form_of(value: Value) -> Any:
    if not isinstance(value, tuple):
        return None
    return _kind_of(value), [_form_of(part) for part in value]


def rebuilder_of(result: Value) -> Rebuild | None:
    """Puts a launch's flat results together, unless they are in their form already."""
    form = _form_of(result)
    is_flat = form is None or (form[0] is tuple and not any(form[1]))
    return None if is_flat else functools.partial(_rebuild, form)

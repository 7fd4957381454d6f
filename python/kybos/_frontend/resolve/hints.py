"""Reads annotations, and holds values to them."""

from __future__ import annotations

import ast
import functools
import types
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from kybos._annotations import Scope, meaning_of, names_in, without_alias
from kybos._complex import part_type
from kybos._definitions import Enclosing, written_annotations
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.library import operators
from kybos._frontend.recorder import Recorder
from kybos._frontend.resolve.captures import MISSING, Captures
from kybos._frontend.resolve.objects import object_of
from kybos._frontend.routine import Array, Stream
from kybos._frontend.source import Nested, Source
from kybos._frontend.types import I64, Type, type_of_dtype
from kybos._frontend.values import Complex, Value, as_number, describe, is_none, rebuilt
from kybos._records import is_record
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, Index

if TYPE_CHECKING:
    from kybos._frontend.resolve.frame import Frame


def _reporting(annotation: Any, read: Callable[[], Any]) -> Any:
    try:
        return read()
    except Exception as error:
        raise Refusal(
            f"the annotation `{annotation}` cannot be evaluated: {error}"
        ) from None


def unaliased(value: Any) -> Any:
    return _reporting(value, lambda: without_alias(value))


def _scope_of(source: Source, overrides: dict[str, Any]) -> Scope:
    enclosing = Enclosing(source.function, source.definition)
    enclosing.update(overrides)
    return Scope(source.function.__globals__, enclosing, source.definition.class_name)


def _read_now(
    captures: Captures, source: Source, written: Any, overrides: dict[str, Any]
) -> Any:
    """Evaluates an annotation, as each launch then will."""

    def read() -> Any:
        return meaning_of(written, _scope_of(source, overrides))

    meaning = _reporting(written, read)
    captures.watch(read, lambda: repr(read()))
    return meaning


def annotation_of(captures: Captures, source: Source, name: str) -> Any:
    """That of a parameter, or of the result for "return", as it was at the `def`."""
    if isinstance(source, Nested):
        return source.annotations.get(name, Any)
    written = written_annotations(source.function).get(name, Any)
    kept = source.function.__dict__.get("_kybos_annotations", {})
    if name in kept and kept[name][0] is written:
        return kept[name][1]
    # It names what was not yet defined, or it has been replaced.
    known = source.function.__dict__.get("_kybos_waiting", {}).get(name, {})
    if class_name := source.definition.class_name:
        # A method may name its own class, which only a kernel's parameter must have.
        known = {class_name: source.function.__globals__.get(class_name, Any)} | known
    return written if written is Any else _read_now(captures, source, written, known)


def _follow(frame: Frame, node: ast.expr) -> Any:
    """What a dotted name stands for, or `MISSING`. A launch checks these cheaply."""
    function, captures = frame.source.function, frame.program.captures
    if isinstance(node, ast.Attribute):
        owner = _follow(frame, node.value)
        return owner if owner is MISSING else captures.attribute(owner, node.attr)
    if not isinstance(node, ast.Name) or frame.is_local(node.id):
        return MISSING
    try:
        enclosing = Enclosing(function, frame.source.definition)[node.id]
    except KeyError:
        return captures.name(function, node.id)
    except NameError:
        return MISSING
    is_cell = node.id in function.__code__.co_freevars
    is_kept = node.id in function.__dict__["_kybos_scope"]
    return captures.name(function, node.id) if is_cell and not is_kept else enclosing


def _stand_in(value: Value) -> Any:
    """What an annotation can learn from one of the function's own variables."""
    if isinstance(value, Array):
        known = {"dtype": value.type.dtype} if value.type else {}
        return types.SimpleNamespace(ndim=len(value.shape), **known)
    return object_of(value)


def local_annotation(frame: Frame, node: ast.expr) -> Any:
    """That of a variable, which is read as the names in the function's body are."""
    source, captures = frame.source, frame.program.captures
    found = _follow(frame, node)
    if found is not MISSING and not isinstance(found, str):
        scope = _scope_of(source, {})
        return _reporting(
            ast.unparse(node), functools.partial(meaning_of, found, scope)
        )
    own = {x: _stand_in(frame.read(x)) for x in names_in(node) if frame.is_local(x)}
    return _read_now(captures, source, ast.unparse(node), own)


def scalar_type(annotation: Any) -> Type | None:
    if annotation is Index:
        return I64
    if part_type(annotation):
        return None
    is_numpy = isinstance(annotation, np.dtype) or (
        isinstance(annotation, type) and issubclass(annotation, np.generic)
    )
    if is_numpy or any(annotation is plain for plain in (bool, int, float)):
        return type_of_dtype(annotation)
    return None


def _require_elements(code: Recorder, array: Array, wanted: Type, claim: str) -> None:
    def rule(type_: Type) -> Type:
        if type_.is_firm and type_ is not wanted:
            raise Mismatch(
                f"{claim}, but this is one of {type_.name}; "
                f"cast it, as in `{wanted.cast}(...)`"
            )
        return type_

    code.term(rule, [array.element])


def _annotation_of_parts(annotation: Any) -> Any:
    """None unless it is that of a complex number or array."""
    if not isinstance(annotation, ArrayAnnotation):
        return part_type(annotation)
    part = part_type(annotation.dtype)
    return part and ArrayAnnotation(np.dtype(part), annotation.rank)


def enforce(code: Recorder, value: Value, annotation: Any, place: str) -> Value:
    """Converts or checks a value. An annotation of no kernel type allows any."""
    if type_ := scalar_type(annotation):
        return operators.convert(code, as_number(value), type_, place)
    if of_parts := _annotation_of_parts(annotation):
        # As for a type checker, a real number will do for a complex one.
        if not isinstance(value, Complex):
            return value
        return value.with_parts(enforce(code, x, of_parts, place) for x in value.parts)
    if isinstance(annotation, ArrayAnnotation) and not is_record(annotation.dtype):
        wanted = type_of_dtype(annotation.dtype), annotation.rank
        expected = f"a {wanted[1]}-d array of {wanted[0].name}"
        if isinstance(value, Array) and len(value.shape) == wanted[1]:
            if value.type is None:
                _require_elements(code, value, wanted[0], f"{place} is {expected}")
            if value.type in (wanted[0], None):
                return value
    elif annotation is Rng and not isinstance(value, Stream):
        expected = "a kb.Rng"
    elif annotation is None and not is_none(value):
        expected = "None"
    elif typing.get_origin(annotation) is tuple:
        parts = typing.get_args(annotation)
        if parts[1:] == (...,):
            parts = parts[:1] * (len(value) if isinstance(value, tuple) else 1)
        if isinstance(value, tuple) and len(value) == len(parts):
            elements = [
                enforce(code, element, part, f"element {number} of {place}")
                for number, (element, part) in enumerate(zip(value, parts, strict=True))
            ]
            return rebuilt(value, elements)
        expected = f"a tuple of {len(parts)}"
    else:
        return value
    found = describe(value)
    if isinstance(value, Array):
        found = f"a {len(value.shape)}-d array"
        found += f" of {value.type.name}" if value.type else ""
    raise Mismatch(
        f"{place} is {expected}, but this is {found}; "
        "change one, or drop the annotation"
    )


def is_value(annotation: Any) -> bool:
    """Whether a function with this result annotation must return something."""
    return (
        scalar_type(annotation) is not None
        or isinstance(annotation, ArrayAnnotation)
        or typing.get_origin(annotation) is tuple
    )

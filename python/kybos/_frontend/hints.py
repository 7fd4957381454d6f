"""Reads annotations."""

from __future__ import annotations

import typing
from typing import Any

import numpy as np

from kybos._frontend.conversions import convert
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.ir import Builder
from kybos._frontend.values import (
    I64,
    Array,
    Static,
    Stream,
    Type,
    Value,
    describe,
    type_of_dtype,
)
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, Index

UNANNOTATED: Any = typing.Any


def evaluate(function: Any, annotation: Any) -> Any:
    """Evaluates what quotes or `from __future__ import annotations` left as text."""
    # Twice at most: a quoted annotation under that import is text within text.
    for _ in range(2):
        if isinstance(annotation, str):
            try:
                annotation = eval(
                    annotation, function.__globals__, dict(function._kybos_scope)
                )
            except Exception as error:
                raise Refusal(
                    f"the annotation `{annotation}` cannot be evaluated: {error}"
                ) from None
    return annotation


def annotation_of(function: Any, name: str) -> Any:
    """That of a parameter, or of the result for "return"."""
    return evaluate(function, function.__annotations__.get(name, UNANNOTATED))


def scalar_type(annotation: Any) -> Type | None:
    if annotation is Index:
        return I64
    is_numpy = isinstance(annotation, np.dtype) or (
        isinstance(annotation, type) and issubclass(annotation, np.generic)
    )
    if is_numpy or any(annotation is plain for plain in (bool, int, float)):
        return type_of_dtype(annotation)
    return None


def enforce(builder: Builder, value: Value, annotation: Any, place: str) -> Value:
    """Converts or checks a value. An annotation of no kernel type allows any."""
    if type_ := scalar_type(annotation):
        return convert(builder, value, type_, place)
    if isinstance(annotation, ArrayAnnotation):
        wanted = type_of_dtype(annotation.dtype), annotation.rank
        if isinstance(value, Array) and (value.type, len(value.shape)) == wanted:
            return value
        expected = f"a {wanted[1]}-d array of {wanted[0].name}"
    elif annotation is Rng and not isinstance(value, Stream):
        expected = "a kb.Rng"
    elif annotation is None and not (isinstance(value, Static) and value.value is None):
        expected = "None"
    elif typing.get_origin(annotation) is tuple:
        parts = typing.get_args(annotation)
        if parts[1:] == (...,):
            parts = parts[:1] * (len(value) if isinstance(value, tuple) else 1)
        if isinstance(value, tuple) and len(value) == len(parts):
            return tuple(
                enforce(builder, element, part, f"element {number} of {place}")
                for number, (element, part) in enumerate(zip(value, parts, strict=True))
            )
        expected = f"a tuple of {len(parts)}"
    else:
        return value
    found = describe(value)
    if isinstance(value, Array):
        found = f"a {len(value.shape)}-d array of {value.type.name}"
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

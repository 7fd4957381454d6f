"""Pickles what another interpreter cannot import: closures, cells and kernels."""

from __future__ import annotations

import ast
import io
import linecache
import marshal
import operator
import os
from types import CodeType, FunctionType, GenericAlias, ModuleType
from typing import Any, Literal, NewType, get_origin

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from kybos import _definitions
from kybos._annotations import is_alias, names_in, without_alias
from kybos._decorated import Decorated
from kybos._native import Array, asarray
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, Index


def _may_annotate_kernel(value: object) -> bool:
    # The user's own types may not pickle.
    if isinstance(value, type | NewType):
        is_numpy = isinstance(value, type) and issubclass(value, np.generic)
        return is_numpy or value in (Index, Rng, Array, Any, bool, int, float)
    if is_alias(value):
        return not is_alias(plain := without_alias(value)) and _may_annotate_kernel(
            plain
        )
    kinds = (np.dtype, ArrayAnnotation, GenericAlias, ModuleType, int)
    return isinstance(value, kinds) or value is Literal or get_origin(value) is Literal


def _annotation_globals(function: FunctionType, lines: list[str]) -> dict[str, Any]:
    """What its kernels' annotations may name. They need not be in its code at all."""
    definition = _definitions.find(function.__code__, lines)
    names = {
        name
        for node in (ast.walk(definition.tree) if definition else ())
        for field in ("annotation", "returns")
        if (annotation := getattr(node, field, None))
        for name in names_in(annotation)
    }
    scope = function.__globals__
    return {n: scope[n] for n in sorted(names) if _may_annotate_kernel(scope.get(n))}


def _restore_array(elements: NDArray[Any]) -> Array:
    """On the receiver's current device: the sender's may be another rank's card."""
    return asarray(elements).copy()


def _restore_function(function: FunctionType, extended: tuple[Any, ...]) -> None:
    set_state, state, annotation_globals, cell = extended
    set_state(function, state)
    function.__globals__.update(annotation_globals)
    if cell:
        # For tracebacks, and for the kernels that the function defines.
        file = function.__code__.co_filename
        linecache.cache.setdefault(file, (0, None, cell, file))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Array):
            return _restore_array, (np.asarray(value),)
        if isinstance(value, Decorated):
            # Not by name: a rank does not run the script that defines it.
            return value._reduce_by_value()
        if is_alias(value) and _may_annotate_kernel(value):
            # Not by name either. What it stands for will do in its place.
            return operator.getitem, ([without_alias(value)], 0)
        if isinstance(value, CodeType):
            # cloudpickle would drop the file's name.
            return marshal.loads, (marshal.dumps(value),)
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not isinstance(value, FunctionType):
            return reduced
        make, arguments, state, _, _, set_state = reduced
        file = value.__code__.co_filename
        lines = linecache.getlines(file)
        _, source = value.__dict__.get("_kybos_source", (None, lines))
        cell = None if os.path.exists(file) else lines
        extended = set_state, state, _annotation_globals(value, source), cell
        return make, arguments, extended, None, None, _restore_function


def dumps(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()

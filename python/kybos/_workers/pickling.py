"""Pickles what another interpreter cannot import: closures, cells and kernels."""

from __future__ import annotations

import io
import linecache
import marshal
import os
import re
from types import CodeType, FunctionType
from typing import Any, NewType

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from kybos._decorated import Decorated
from kybos._native import Array, asarray
from kybos._rng import Rng
from kybos._types import Index, may_be_in_annotation

_AFTER_COLON_OR_ARROW = re.compile(r"^[^#\n]*?(?::|->)([^#\n]*)", re.MULTILINE)


def _may_annotate_kernel(value: object) -> bool:
    # The user's own types may not pickle.
    if isinstance(value, type | NewType):
        is_numpy = isinstance(value, type) and issubclass(value, np.generic)
        return is_numpy or value in (Index, Rng, Array, Any, bool, int, float)
    return may_be_in_annotation(value)


def _annotation_globals(function: FunctionType, lines: list[str]) -> dict[str, Any]:
    """What its kernels' annotations may name. They need not be in its code at all."""
    code = function.__code__
    end = max(last or 0 for _, last, _, _ in code.co_positions())
    text = "".join(lines[code.co_firstlineno - 1 : end])
    names = re.findall(r"(?<![\w.])\w+", " ".join(_AFTER_COLON_OR_ARROW.findall(text)))
    scope = function.__globals__
    return {n: scope[n] for n in names if _may_annotate_kernel(scope.get(n))}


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

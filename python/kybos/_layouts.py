"""How a record or a tuple comes apart into the flat values that a launch passes.

A *meaning* is what `_annotations.meaning_of` gives. Its *leaves* are its numbers and
arrays, depth first and in the order of the fields. A leaf's *path* is how a user would
name it, such as `model.vol` or `corner[0]`.
"""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Iterator
from types import GenericAlias
from typing import Any, get_args, get_origin

import numpy as np

from kybos._annotations import Scope, meaning_of
from kybos._complex import part_type
from kybos._records import field_names, is_record
from kybos._stack import frames
from kybos._types import ArrayAnnotation, Index

MAX_DEPTH = 16
_KEPT = "_kybos_fields"


def fields_of(kind: type) -> dict[str, Any]:
    """The meaning of each field's annotation, or `Any` for one that has none.

    They are kept in the class, and so are pickled with it: another process may not
    have the names that a postponed annotation needs.
    """
    if _KEPT not in vars(kind):
        meanings = {name: _field_meaning(kind, name) for name in field_names(kind)}
        setattr(kind, _KEPT, meanings)
    return dict(vars(kind)[_KEPT])


def _names_round(kind: type) -> dict[str, Any]:
    """Of its module, and of the function that defines it while that is running."""
    names = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    if names.get(kind.__name__) is kind:
        return dict(names)
    for frame in frames():
        is_home = frame.f_globals.get("__name__") == kind.__module__
        if is_home and frame.f_locals.get(kind.__name__) is kind:
            return frame.f_globals | dict(frame.f_locals)
    return dict(names)


def _written_in(owner: type) -> dict[str, Any]:
    written = inspect.get_annotations(owner)
    if not written and "_fields" in vars(owner):
        # On Python 3.14, a named tuple that cloudpickle sent by value has lost its
        # annotations. Its constructor has the same ones.
        return inspect.get_annotations(owner.__new__)
    return written


def _field_meaning(kind: type, name: str) -> Any:
    for owner in kind.__mro__:
        if name in (written := _written_in(owner)):
            members = {x: y for x, y in vars(owner).items() if x not in written}
            own = {owner.__name__: owner} | members
            try:
                scope = Scope(_names_round(owner), own, owner.__name__)
                return meaning_of(written[name], scope)
            except Exception as error:
                raise TypeError(
                    f"the annotation of `{kind.__name__}.{name}` cannot be evaluated: "
                    f"{error}"
                ) from None
    return Any


def read_records(function: Any) -> None:
    """Reads the records that a function names, while the names round them exist."""
    named = [meaning for _, meaning in function._kybos_annotations.values()]
    named += map(function.__globals__.get, function.__code__.co_names)
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):
            named.append(cell.cell_contents)
    for meaning in named:
        kind = meaning.dtype if type(meaning) is ArrayAnnotation else meaning
        if type(kind) is GenericAlias or is_record(kind):
            # If it cannot be read yet, compiling tries again and reports that.
            with contextlib.suppress(TypeError):
                list(leaves_of(kind, ""))


def parts_of(meaning: Any) -> dict[str | int, Any] | None:
    """The meanings of a record's, a tuple's or a complex number's parts, or None."""
    if is_record(meaning):
        return {name: part for name, part in fields_of(meaning).items()}
    if part := part_type(meaning):
        return {"real": part, "imag": part}
    if get_origin(meaning) is not tuple:
        return None
    if ... in get_args(meaning):
        raise TypeError(
            "a tuple that is passed to a kernel needs a type for each element, as in "
            "`tuple[float, float]`; for any number of elements, use a kb.Array"
        )
    return dict(enumerate(get_args(meaning)))


def join(path: str, key: str | int) -> str:
    return f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}"


def leaves_of(meaning: Any, path: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each leaf's path and meaning. An array of records has an array for each."""
    if depth > MAX_DEPTH:
        raise TypeError(
            f"records may nest {MAX_DEPTH} deep, and cannot contain themselves"
        )
    if isinstance(meaning, ArrayAnnotation) and parts_of(meaning.dtype) is not None:
        leaves = list(leaves_of(meaning.dtype, path, depth + 1))
        if is_record(meaning.dtype):
            _refuse_complex_fields(meaning.dtype, path)
        for name, leaf in leaves:
            yield name, ArrayAnnotation(_element_dtype(leaf, name), meaning.rank)
    elif (parts := parts_of(meaning)) is None:
        yield path, meaning
    else:
        for key, part in parts.items():
            yield from leaves_of(part, join(path, key), depth + 1)


def _refuse_complex_fields(meaning: Any, path: str) -> None:
    if part_type(meaning):
        raise TypeError(
            f"an array of records holds only real numbers; make `{path}` two floats"
        )
    for key, part in (parts_of(meaning) or {}).items():
        _refuse_complex_fields(part, join(path, key))


def _element_dtype(meaning: Any, path: str) -> Any:
    is_numpy = isinstance(meaning, type) and issubclass(meaning, np.generic)
    is_plain = any(meaning is x for x in (bool, int, float))
    if is_numpy or is_plain or isinstance(meaning, np.dtype):
        return np.dtype(meaning)
    if meaning is Index:
        return np.dtype(int)
    raise TypeError(
        f"an array of records holds only numbers; annotate `{path}` with a type such "
        "as `float` or `kb.i32`"
    )


def dtype_of(kind: type) -> np.dtype[Any]:
    """The structured dtype of an array of these records, packed as NumPy's default is.

    The elements of a tuple get NumPy's own names: `f0`, `f1` and so on.
    """
    leaves = leaves_of(ArrayAnnotation(kind), kind.__name__)
    dtypes = iter([leaf.dtype for _, leaf in leaves])

    def nest(meaning: Any) -> Any:
        if (parts := parts_of(meaning)) is None:
            return next(dtypes)
        return [(column_name(key), nest(part)) for key, part in parts.items()]

    fields: list[tuple[str, Any]] = nest(kind)
    return np.dtype(fields)


def column_name(key: str | int) -> str:
    """Of a field or a tuple's element, in a structured dtype."""
    return f"f{key}" if isinstance(key, int) else key

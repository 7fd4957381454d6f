"""How a module of the library adds functions, methods and kinds of parameter.

What is registered is either a *builtin*, which takes a `Recorder` and the call's values
and runs while the kernel compiles, or a `@kb.func` in the kernel language. A fault in
either is shown at the user's line.

The library's modules are imported at the first lookup that fails, so a kernel that
needs only numbers and elements of arrays pays for none of the others.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import sys
import types
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from kybos._frontend import library
from kybos._frontend.values import Value

Implementation: TypeAlias = Callable[..., Any]
ParameterKind: TypeAlias = Callable[[str, Any], "Value | None"]
_Decorated = TypeVar("_Decorated", bound=Implementation)
_Found = TypeVar("_Found")


class Function(NamedTuple):
    implementation: Implementation
    is_elementwise: bool
    target: Any
    """Holding it keeps its id from being reused."""


_functions: dict[Hashable, Function] = {}
_named_functions: dict[str, Function] = {}
_complex_forms: dict[Hashable, Implementation] = {}
_methods: dict[tuple[type, str], Implementation] = {}
_attributes: dict[tuple[type, str], Implementation] = {}
_parameter_kinds: list[ParameterKind] = []


def _identity(target: Any) -> Hashable:
    """A built-in method is a new object each time that it is read, but an equal one."""
    return target if isinstance(target, types.BuiltinMethodType) else id(target)


def function(
    *targets: Any, elementwise: bool = False
) -> Callable[[_Decorated], _Decorated]:
    """Says what calling some Python objects means in a kernel.

    A target may be a dotted name, which counts once its module has been imported. An
    `elementwise` function takes numbers, and is mapped over broadcast arrays.
    """

    def register(implementation: _Decorated) -> _Decorated:
        for target in targets:
            entry = Function(implementation, elementwise, target)
            if isinstance(target, str):
                _named_functions.setdefault(target, entry)
            else:
                _functions.setdefault(_identity(target), entry)
        return implementation

    return register


def complex_form(*targets: Any) -> Callable[[_Decorated], _Decorated]:
    """Says what some functions mean when they are given complex values or types."""

    def register(implementation: _Decorated) -> _Decorated:
        for target in targets:
            _complex_forms.setdefault(_identity(target), implementation)
        return implementation

    return register


def _member(
    table: dict[tuple[type, str], Implementation], kind: type, names: tuple[str, ...]
) -> Callable[[_Decorated], _Decorated]:
    def register(implementation: _Decorated) -> _Decorated:
        for name in names:
            table.setdefault((kind, name), implementation)
        return implementation

    return register


def method(kind: type, *names: str) -> Callable[[_Decorated], _Decorated]:
    """Gives a method to a class of values. Operators have Python's names.

    `owner[index] += x` calls `update_item` with the index, the operator's class in
    `ast`, and a function that evaluates `x`.
    """
    return _member(_methods, kind, names)


def attribute(kind: type, *names: str) -> Callable[[_Decorated], _Decorated]:
    return _member(_attributes, kind, names)


def parameter(kind: ParameterKind) -> ParameterKind:
    """Adds a function of a kernel parameter's name and annotation.

    It gives None, or a value whose leaves are the `Resource`s that a launch passes.
    """
    _parameter_kinds.append(kind)
    return kind


@functools.cache
def _import_library() -> None:
    import pkgutil

    for module in pkgutil.walk_packages(library.__path__, f"{library.__name__}."):
        importlib.import_module(module.name)


def _search(look: Callable[[], _Found | None]) -> _Found | None:
    if (found := look()) is None:
        _import_library()
        found = look()
    return found


def _by_name(target: Any) -> Function | None:
    for name, entry in _named_functions.items():
        module, _, last = name.rpartition(".")
        if module in sys.modules and getattr(sys.modules[module], last, ()) is target:
            return entry
    return None


def find_function(target: Any) -> Function | None:
    return _search(lambda: _functions.get(_identity(target)) or _by_name(target))


def find_complex_form(target: Any) -> Implementation | None:
    return _search(lambda: _complex_forms.get(_identity(target)))


def _find_member(
    table: dict[tuple[type, str], Implementation], owner: Value, name: str
) -> Implementation | None:
    found = (table.get((kind, name)) for kind in type(owner).__mro__)
    return next(filter(None, found), None)


def find_method(owner: Value, name: str) -> Implementation | None:
    return _search(lambda: _find_member(_methods, owner, name))


def find_attribute(owner: Value, name: str) -> Implementation | None:
    return _search(lambda: _find_member(_attributes, owner, name))


def find_parameter(name: str, annotation: Any) -> Value | None:
    _import_library()
    found = (kind(name, annotation) for kind in _parameter_kinds)
    return next((value for value in found if value is not None), None)


def members_of(owner: Value) -> list[str]:
    """The names of its methods and attributes, for a message."""
    _import_library()
    names = {x for kind, x in (*_methods, *_attributes) if isinstance(owner, kind)}
    return sorted(x for x in names if x[0] != "_" and x != "update_item")


@functools.cache
def signature_of(builtin: Implementation) -> inspect.Signature:
    """Without the recorder."""
    return without_first(inspect.signature(builtin))


def without_first(signature: inspect.Signature) -> inspect.Signature:
    return signature.replace(parameters=list(signature.parameters.values())[1:])

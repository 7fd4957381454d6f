"""A kernel that is a method, whose `self` is a record or is captured."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kybos._decorated import meanings_of
from kybos._layouts import leaves_of
from kybos._records import is_record

if TYPE_CHECKING:
    from kybos._kernel import Kernel

_MAX_CAPTURED = 32
_LAUNCHES = ("map", "sum", "mean", "launch", "sample")


def is_method(function: Callable[..., Any]) -> bool:
    """Whether its first parameter is `self`, rather than one that a launch passes."""
    code = function.__code__
    if not code.co_argcount:
        return False
    first = code.co_varnames[0]
    if first in function.__dict__["_kybos_waiting"]:
        return first == "self"
    meaning = meanings_of(function).get(first, Any)
    return meaning is Any or (first == "self" and is_record(meaning))


def _can_be_passed(kind: type) -> bool:
    try:
        leaves = list(leaves_of(kind, "self"))
    except TypeError:
        return False
    return is_record(kind) and all(x is not Any and x is not None for _, x in leaves)


class BoundKernel:
    """A record's kernel. Its launches pass the record as their first argument."""

    def __init__(self, kernel: Kernel, record: object) -> None:
        self._kernel, self.__self__ = kernel, record
        self.__doc__ = kernel.__doc__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in _LAUNCHES:
            return getattr(self._kernel, name)
        launch = functools.partial(_launch, self, name)
        launch.__doc__ = getattr(self._kernel, name).__doc__
        return launch

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._kernel(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.__self__, self._kernel.__name__)

    def __repr__(self) -> str:
        return f"<Kernel {self._kernel.__qualname__} of {self.__self__!r}>"


def _launch(bound: BoundKernel, mode: str, /, *args: Any, **kwargs: Any) -> Any:
    passed = (args[0], bound.__self__, *args[1:]) if args else ()
    return getattr(bound._kernel, mode)(*passed, **kwargs)


class Receivers:
    """A method's kernel for each class of record, and for its latest other objects."""

    def __init__(self, make: Callable[[type | None, object], Kernel]) -> None:
        self._make = make
        self._of_classes: dict[type, Kernel | None] = {}
        # Each kernel holds its object, so that the id stays the object's own.
        self._of_objects: dict[int, Kernel] = {}

    def of_class(self, kind: type) -> Kernel | None:
        """None unless the class is a record that a launch can pass."""
        if kind not in self._of_classes:
            is_passed = _can_be_passed(kind)
            self._of_classes[kind] = self._make(kind, None) if is_passed else None
        return self._of_classes[kind]

    def of_instance(self, instance: object) -> Kernel | BoundKernel:
        if kernel := self.of_class(type(instance)):
            return BoundKernel(kernel, instance)
        kernel = self._of_objects.pop(id(instance), None) or self._make(None, instance)
        self._of_objects[id(instance)] = kernel
        for oldest in list(self._of_objects)[:-_MAX_CAPTURED]:
            self._of_objects.pop(oldest, None)
        return kernel

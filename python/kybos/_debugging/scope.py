"""What a rewritten function's expressions mean."""

from __future__ import annotations

import builtins
import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Iterator
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import numpy as np

from kybos._debugging.machine import Machine
from kybos._debugging.operators import OPERATORS, is_python_number, numpy_agrees
from kybos._debugging.records import zeros
from kybos._debugging.rewriting import is_rewritten, rewritten
from kybos._debugging.solved import Site, Solved
from kybos._decorated import Decorated
from kybos._frontend.library.registry import find_function
from kybos._records import is_record
from kybos._types import local

# These compute nothing, or give a view, which a launch could not hand back.
_PYTHONS_OWN: tuple[Any, ...] = (
    *(print, breakpoint, range, enumerate, zip, reversed, any, all),
    *(
        tuple,
        list,
        dataclasses.replace,
        np.transpose,
        np.reshape,
        np.ravel,
        np.swapaxes,
        np.flip,
    ),
)
_VIEWS = ("transpose", "reshape", "ravel", "swapaxes", "squeeze")
_SIZES = ("shape", "size")


def _python_function(target: Any) -> FunctionType | None:
    """That of a helper, which may be vectorized or compiled by Numba."""
    if isinstance(target, Decorated):
        target = target.__wrapped__
    target = getattr(target, "py_func", target)
    is_helper = isinstance(target, FunctionType) and not find_function(target)
    return target if is_helper and "_kybos_source" in vars(target) else None


class Scope:
    """One function, as one place in its caller calls it."""

    index = np.s_

    def __init__(self, machine: Machine, solved: Solved) -> None:
        self._machine, self._solved = machine, solved
        self._helpers: dict[tuple[FunctionType, Site], FunctionType] = {}
        self.read = solved.conform

    def __repr__(self) -> str:
        return "<what gives this function a kernel's arithmetic>"

    def _helper(self, function: FunctionType, site: Site) -> FunctionType:
        if (function, site) not in self._helpers:
            scope = Scope(self._machine, self._solved.callee(function, site))
            self._helpers[function, site] = rewritten(function, scope)
        return self._helpers[function, site]

    def attribute(self, owner: Any, name: str, site: Site) -> Any:
        found = inspect.getattr_static(type(owner), name, None)
        if isinstance(found, property) and (read := _python_function(found.fget)):
            return self._helper(read, site)(owner)
        value = getattr(owner, name)
        if isinstance(owner, np.ndarray) and name in _SIZES:
            return np.int64(value) if name == "size" else tuple(map(np.int64, value))
        return value

    def callee(self, target: Any, site: Site) -> Any:
        if isinstance(target, FunctionType) and is_rewritten(target):
            return target
        if function := _python_function(target):
            return self._helper(function, site)
        if isinstance(target, MethodType):
            function = _python_function(target.__func__)
            owner = target.__self__
            return (
                MethodType(self._helper(function, site), owner) if function else target
            )
        if any(target is x for x in _PYTHONS_OWN):
            return target
        if isinstance(target, BuiltinMethodType) and isinstance(
            owner := target.__self__, np.ndarray | np.generic
        ):
            name = target.__name__
            if name in _VIEWS:
                return target
            return lambda *args, **kwargs: self._machine.call(owner, args, kwargs, name)
        if target is isinstance:
            return lambda value, kinds: isinstance(_untyped(value), kinds)
        if target is len:
            return lambda x: len(x) if isinstance(x, tuple) else np.int64(len(x))
        if target is local:
            return lambda n, dtype: zeros(n, dtype)
        if target is np.zeros or target is np.empty:
            return zeros
        if isinstance(target, type) and issubclass(target, np.generic | int | float):
            return lambda *args: self._machine.call(target, args, {})
        if not find_function(target) and not _is_reduction(target):
            return target
        return functools.partial(self._call_library, target, site)

    def _call_library(
        self, target: Any, site: Site, /, *args: Any, **named: Any
    ) -> Any:
        if "key" in named:
            key = self.callee(named["key"], site)
            return target(*args, key=lambda x: self.comparand(key(x), site))
        if _is_reduction(target) and args and isinstance(args[0], Iterator | range):
            return self._reduce(target, site, iter(args[0]), *args[1:], **named)
        if len(args) == 1 and is_record(type(args[0])) and target is abs:
            return self.callee(args[0].__abs__, site)()
        if target is np.asarray and isinstance(args[0], np.ndarray):
            return np.asarray(*args, **named)
        result = self._machine.call(target, args, named)
        return _as_operands_are(result, (*args, *named.values()))

    def _reduce(
        self, target: Any, site: Site, values: Iterator[Any], start: Any = None
    ) -> Any:
        """Over a generator expression, whose items may draw."""
        if target in (min, max):
            total, combine = next(values, None), self.callee(target, site)
            if total is None:
                raise ValueError(f"{target.__name__}() of no items")
        else:
            op, unit = ("Add", 0) if target is builtins.sum else ("Mult", 1)
            total = unit if start is None else start
            combine = functools.partial(self.operate, op, site)
        return functools.reduce(combine, values, total)

    def operate(self, op: str, site: Site, *operands: Any) -> Any:
        operator = OPERATORS[op]
        if numpy_agrees(op, operands):
            return operator.function(*operands)
        tries = [(operator.name, operands), (operator.mirror, operands[::-1])]
        for name, (owner, *others) in tries[: len(operands)]:
            method = getattr(type(owner), f"__{name}__", None)
            if function := _python_function(method):
                result = self._helper(function, site)(owner, *others)
                if result is not NotImplemented:
                    return result
        if any(isinstance(x, np.ndarray) for x in operands) or all(
            isinstance(x, int | float | complex | np.generic) for x in operands
        ):
            result = self._machine.evaluate(operator.pattern, *operands)
            return _as_operands_are(result, operands)
        return operator.function(*(_untyped(x) for x in operands))

    def comparand(self, value: Any, site: Site) -> _Comparand:
        return _Comparand(value, functools.partial(self._compare, site))

    def _compare(self, site: Site, op: str, left: Any, right: Any) -> Any:
        return self.operate(op, site, left, right)

    def update(self, op: str, site: Site, old: Any, operand: Any) -> Any:
        method = getattr(type(old), f"__i{OPERATORS[op].name}__", None)
        if function := _python_function(method):
            return self._helper(function, site)(old, operand)
        new = self.operate(op, site, old, operand)
        if not isinstance(old, np.ndarray):
            return new
        old[...] = new
        return old

    @staticmethod
    def element(owner: Any, index: Any) -> tuple[Any, Any, Any]:
        return owner, index, owner[index]

    def update_element(
        self, op: str, site: Site, element: tuple[Any, Any, Any], operand: Any
    ) -> None:
        owner, index, old = element
        owner[index] = self.update(op, site, old, operand)


def _is_reduction(target: Any) -> bool:
    return any(target is x for x in (builtins.sum, math.prod, min, max))


def _untyped(value: Any) -> Any:
    """To a kernel it is an int or a float, and `[0] * n` is no product of arrays."""
    return value.item() if isinstance(value, np.generic) else value


def _as_operands_are(result: Any, operands: tuple[Any, ...]) -> Any:
    """What comes of Python numbers alone is one too, and has no type yet."""
    if isinstance(result, tuple):
        return tuple(_as_operands_are(part, operands) for part in result)
    is_plain = all(map(is_python_number, operands)) and isinstance(result, np.number)
    return result.item() if is_plain else result


def _comparison(op: str) -> Callable[[_Comparand, Any], Any]:
    return lambda self, other: self.compare(op, self.value, other.value)


class _Comparand:
    """Leaves the chaining of comparisons to Python."""

    def __init__(self, value: Any, compare: Callable[[str, Any, Any], Any]) -> None:
        self.value, self.compare = value, compare

    __lt__, __le__ = _comparison("Lt"), _comparison("LtE")
    __gt__, __ge__ = _comparison("Gt"), _comparison("GtE")
    __eq__, __ne__ = _comparison("Eq"), _comparison("NotEq")

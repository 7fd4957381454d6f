"""Turns the call of an operator into a plan and its flat operands."""

from __future__ import annotations

import abc
import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from kybos._kernel import Kernel
from kybos._operators.plans import Plan, is_float, plan_for
from kybos._vectorize import Vectorized, is_compiled_in
from kybos._versions import Versions

_ENGINES = ("philox", "sfc64")
_MAX_PLANS = 256


class Call(NamedTuple):
    plan: Plan
    first: int
    length: int
    operands: list[Any]
    """Each is one of the framework's arrays, or a Python number."""
    pack: Callable[[Sequence[Any]], Any]


class Wrapper(functools.partial[Any]):
    """What `op` gives. Both frameworks' compilers look through a `partial`."""

    def standing_for(self, op: Any, function: Any, engine: str) -> Self:
        self._remake, self._function = functools.partial(op, engine=engine), function
        self.__name__, self.__doc__ = function.__name__, function.__doc__
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, (self._function,)

    def __repr__(self) -> str:
        return f"<{self._remake.func.__module__}.op of {self.__name__}>"


def _python_type(value: Any) -> type | None:
    kinds = (x for x in (bool, int, float) if isinstance(value, x))
    return None if isinstance(value, np.generic) else next(kinds, None)


def _is_half(kind: object) -> bool:
    return isinstance(kind, np.dtype) and is_float(kind) and kind.itemsize == 2


class Operator(abc.ABC):
    """Arrays may be a framework's tracers, so only their shapes and types are read."""

    def __init__(self, function: Any, engine: str) -> None:
        if not isinstance(function, Kernel | Vectorized):
            raise TypeError(
                "an operator is made from a `@kb.kernel` or a `@kb.vectorize` "
                f"function, not from {type(function).__name__}"
            )
        if engine not in _ENGINES:
            raise ValueError(f'engine must be "philox" or "sfc64", not {engine!r}')
        self.function, self.name = function, function.__name__
        self._versions: Versions | None = None
        self._plan_for = functools.lru_cache(_MAX_PLANS)(
            functools.partial(
                plan_for, is_elementwise=isinstance(function, Vectorized), engine=engine
            )
        )

    @abc.abstractmethod
    def as_array(self, value: Any) -> Any: ...

    @abc.abstractmethod
    def as_default_float(self, number: Any) -> Any:
        """An array of no axes, of the type that the framework gives a Python float."""

    @abc.abstractmethod
    def dtype_of(self, array: Any) -> np.dtype[Any]: ...

    @abc.abstractmethod
    def traced_type(self, value: Any) -> type | None:
        """The type of the Python number that the value stands for, if it does."""

    @abc.abstractmethod
    def broadcast_shapes(self, *shapes: Any) -> Any: ...

    @abc.abstractmethod
    def broadcast_to(self, array: Any, shape: Any) -> Any: ...

    @abc.abstractmethod
    def apply(self, call: Call, key: Any) -> Sequence[Any]:
        """The flat results."""

    def as_count(self, items: Any) -> Any:
        return operator.index(items)

    def call(self, /, *args: Any, key: Any = None, **kwargs: Any) -> Any:
        if isinstance(self.function, Vectorized):
            call = self._read_elementwise(self.function, args, kwargs)
        else:
            call = self._read_kernel(self.function, args, kwargs)
        if any(x.name == "key" for x in call.plan.parameters):
            raise TypeError(
                f"an operator has its own `key=`; rename that parameter of {self.name}"
            )
        return call.pack(self.apply(call, key))

    def _read_items(self, args: tuple[Any, ...]) -> tuple[int, int]:
        if not args:
            raise TypeError(f"pass the items of `{self.name}` first, by position")
        items = args[0]
        if isinstance(items, range):
            if items.step != 1 or items.start < 0:
                raise ValueError("a range of items must count up by 1, from 0 or more")
            return items.start, len(items)
        try:
            count = self.as_count(items)
        except TypeError:
            raise TypeError(
                f"the first argument of the operator `{self.name}` is the items: a "
                "count or a range, which decides the result's shape and so cannot be "
                f"traced. It got {type(items).__name__}"
            ) from None
        if count < 0:
            raise ValueError(f"the item count is negative: {count}")
        return 0, count

    def _read_kernel(
        self, kernel: Kernel[Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Call:
        first, count = self._read_items(args)
        if self._versions is None or self._versions.is_stale():
            self._versions = Versions(kernel, kernel._translated())
        prepared = self._versions.prepare(args[1:], kwargs)
        plan = self._plan_for(prepared.launchable._current())
        operands = [self._checked(plan, *x) for x in enumerate(prepared.args)]
        return Call(plan, first, count, operands, prepared.result.pack)

    def _checked(self, plan: Plan, place: int, value: Any) -> Any:
        name, dtype, rank = plan.parameters[place]
        try:
            if rank is None and isinstance(value, np.generic):
                value = value.item()
            if rank is None and _python_type(value):
                plan.native.bytes_of(place, value)
                return value
            if rank is None and self.traced_type(value):
                return value
            array = self.as_array(value)
            given = self.dtype_of(array)
            if rank is None:
                fits = array.ndim == 0 and (is_float(dtype) or not is_float(given))
            else:
                fits = array.ndim == rank and given == dtype
            if not fits:
                wanted = (
                    "a number or " * (rank is None) + f"an array of rank {rank or 0}"
                )
                raise TypeError(
                    f"expected {wanted} and type {dtype}, got {given} of shape "
                    f"{tuple(array.shape)}"
                )
            return array
        except (TypeError, ValueError, OverflowError) as error:
            # A framework's own kinds of error may take other arguments.
            kind = next(x for x in type(error).__mro__ if x.__module__ == "builtins")
            raise kind(f"argument `{name}` of `{self.name}`: {error}") from None

    def _read_elementwise(
        self, function: Vectorized, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Call:
        values = function._bind(args, kwargs).values()
        given = [x if self._number_type(x) else self.as_array(x) for x in values]
        if all(map(self._number_type, given)):
            # With no array to take a type from, a float would be an f64.
            given = [
                self.as_default_float(x) if self._number_type(x) is float else x
                for x in given
            ]
        kinds = [
            x if is_compiled_in(x) else self._number_type(x) or self.dtype_of(x)
            for x in given
        ]
        pairs = [
            (x, isinstance(kind, np.dtype))
            for x, kind in zip(given, kinds, strict=True)
            if not is_compiled_in(x)
        ]
        shape = self.broadcast_shapes(*(x.shape for x, is_array in pairs if is_array))
        operands = [self._flat(x, shape) if is_array else x for x, is_array in pairs]

        # As the frameworks' own operators do, it keeps a 16-bit type.
        floats = {x for x in kinds if isinstance(x, np.dtype) and is_float(x)}
        half = floats.pop() if len(floats) == 1 and _is_half(*floats) else None
        kernel = function._kernel_for(kinds, 1, given, half)
        plan = self._plan_for(kernel._current())

        def pack(results: Sequence[Any]) -> Any:
            return kernel._results.pack([x.reshape(shape) for x in results])

        return Call(plan, 0, math.prod(shape), operands, pack)

    def _number_type(self, value: Any) -> type | None:
        return _python_type(value) or self.traced_type(value)

    def _flat(self, array: Any, shape: Any) -> Any:
        """One element serves all items as it is."""
        if all(extent == 1 for extent in array.shape):
            return array.reshape(1)
        return self.broadcast_to(array, shape).reshape(math.prod(shape))

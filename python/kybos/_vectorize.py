"""`@vectorize`: a scalar function applied over broadcast arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, overload

import numpy as np
from numpy.typing import DTypeLike

from kybos import _native
from kybos._decorated import Decorated, Precision, meanings_of
from kybos._definitions import signature_of
from kybos._launchable import Launchable
from kybos._native import Array, Device, Queue
from kybos._rng import Rng

if TYPE_CHECKING:
    from kybos._frontend import Translation

_Operand: TypeAlias = np.dtype[Any] | type | int

_I64_END = 2**63
_MAX_AXES = 8
_LARGEST_F32 = (2 - 2**-23) * 2.0**127
# Each integer beyond an i64 has a kernel of its own.
_MAX_KERNELS = 256


class Vectorized(Decorated):
    """A function that `@kb.vectorize` has made to work on arrays.

    It compiles one kernel for each combination of dtypes that it is called with.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        precision: Precision = "exact",
        default_float: DTypeLike | None = None,
    ) -> None:
        super().__init__(function, precision, default_float)
        meanings = meanings_of(function)
        self._stream = next((x for x in meanings if meanings[x] is Rng), None)
        self._read_signature()
        for option in ("device", "generator") if self._stream else ("device",):
            if option in self._signature.parameters:
                raise TypeError(
                    f"a call of {self.__name__} has its own `{option}=`; "
                    "rename that parameter"
                )
        self._kernels: dict[object, Launchable] = {}

    def __call__(
        self, /, *args: Any, device: str | Device | Queue | None = None, **kwargs: Any
    ) -> Any:
        """An `Array` of the broadcast shape, or a tuple of them for a tuple.

        A function with a `kb.Rng` also takes `generator=`, as a launch does. Each
        element has the stream of the item that is its position in row-major order.
        """
        generator = kwargs.pop("generator", None) if self._stream else None
        kernel, shape, passed = self._prepare(args, kwargs)
        results = kernel.map(
            math.prod(shape), *passed, generator=generator, device=device
        )
        if isinstance(results, tuple):
            return tuple(result.reshape(shape) for result in results)
        return results.reshape(shape)

    def _prepare(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Launchable, tuple[int, ...], list[Any]]:
        """The kernel for these arguments, the result's shape, and what to pass."""
        values = {
            name: _operand(name, x) for name, x in self._bind(args, kwargs).items()
        }
        arrays = {name: x for name, x in values.items() if isinstance(x, Array)}
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        views = _with_fewest_axes(list(arrays.values()), shape)
        values.update(zip(arrays, views, strict=True))

        operands: list[_Operand] = []
        passed = []
        for value in values.values():
            if is_compiled_in(value):
                operands.append(value)
                continue
            operands.append(value.dtype if isinstance(value, Array) else type(value))
            passed.append(value)
        rank = views[0].ndim if views else 1
        if rank > _MAX_AXES:
            raise ValueError(
                f"{self.__name__} broadcasts over at most {_MAX_AXES} axes, but its "
                f"arguments have the shape {shape}; merge some with reshape"
            )
        return self._kernel_for(operands, rank, passed), shape, passed

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        function = self.__wrapped__
        if function.__defaults__ is not self._defaults or function.__kwdefaults__:
            self._refresh_defaults()
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.arguments

    def _read_signature(self) -> None:
        """That of a call, which does not pass the stream."""
        signature = signature_of(self.__wrapped__)
        passed = [x for x in signature.parameters.values() if x.name != self._stream]
        self._signature = signature.replace(parameters=passed)
        self._defaults = self.__wrapped__.__defaults__

    def _refresh_defaults(self) -> None:
        function, parameters = self.__wrapped__, self._signature.parameters
        by_keyword = (function.__kwdefaults__ or {}).items()
        if function.__defaults__ is not self._defaults or any(
            parameters[name].default is not value for name, value in by_keyword
        ):
            self._read_signature()

    def _kernel_for(
        self,
        operands: list[_Operand],
        rank: int,
        values: list[Any],
        half: np.dtype[Any] | None = None,
    ) -> Launchable:
        """With `half`, an f32 result that has no annotation is rounded to that."""
        has_large_float = False
        for value in values:
            if isinstance(value, float) and abs(value) > _LARGEST_F32:
                has_large_float = True

        def translate() -> Translation:
            from kybos._frontend import translate_elementwise

            kinds = list(operands)
            if self._stream:
                names = list(signature_of(self.__wrapped__).parameters)
                kinds.insert(names.index(self._stream), Rng)
            return translate_elementwise(
                self.__wrapped__,
                kinds,
                rank,
                self._precision,
                has_large_float,
                self._default_float,
                half,
            )

        # NumPy's float64 equals `float`, but an array is not a Python number.
        kinds = [x if isinstance(x, (type, int)) else x.char for x in operands]
        key = (rank, has_large_float, half is None, *kinds)
        kernel = self._kernels.get(key)
        if kernel is None:
            if len(self._kernels) >= _MAX_KERNELS:
                self._kernels.clear()
            kernel = self._kernels[key] = Launchable(self.__name__, translate)
        return kernel


def is_compiled_in(value: object) -> TypeGuard[int]:
    """Whether it is an integer that no launch can pass."""
    return isinstance(value, int) and not -_I64_END <= value < _I64_END


def _operand(name: str, value: Any) -> Array | bool | int | float:
    """A Python number stays one, so that it takes the type of what it meets."""
    if not isinstance(value, np.generic):
        for kind in (bool, int, float):
            if isinstance(value, kind):
                return kind(value)
    try:
        return _native.as_operand(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"argument `{name}`: {error}") from None


def _with_fewest_axes(arrays: list[Array], shape: tuple[int, ...]) -> list[Array]:
    """Broadcasts the arrays. Each axis after the first costs a division per item."""
    size = math.prod(shape)
    if all(x.size in (1, size) and x.is_contiguous for x in arrays):
        return [x.reshape(x.size).broadcast_to(size) for x in arrays]
    return [x.broadcast_to(shape) for x in arrays]


@overload
def vectorize(
    function: Callable[..., Any],
    /,
    *,
    precision: Precision = ...,
    default_float: DTypeLike | None = ...,
) -> Vectorized: ...
@overload
def vectorize(
    *, precision: Precision = ..., default_float: DTypeLike | None = ...
) -> Callable[[Callable[..., Any]], Vectorized]: ...
def vectorize(
    function: Callable[..., Any] | None = None,
    /,
    *,
    precision: Precision = "exact",
    default_float: DTypeLike | None = None,
) -> Vectorized | Callable[[Callable[..., Any]], Vectorized]:
    """Makes a function of numbers apply to each element of broadcast arrays.

    Args:
        function: A function of numbers, which needs no annotations. A parameter that is
            annotated `kb.Rng` gets a stream for each element.
        precision: As for `kernel`.
        default_float: As for `kernel`.

    Example:
        >>> @kb.vectorize
        ... def clamp(x, limit):
        ...     return min(max(x, -limit), limit)
        >>> clamp(np.array([-3.0, 1.0]), 2.0).tolist()
        [-2.0, 1.0]
    """
    if function is None:
        return lambda function: Vectorized(function, precision, default_float)
    return Vectorized(function, precision, default_float)

"""What type checkers are told, where the truth is more than they can express."""

from collections.abc import Callable
from typing import (
    Any,
    ClassVar,
    Generic,
    Protocol,
    SupportsIndex,
    TypeAlias,
    overload,
    runtime_checkable,
)

import numpy as np
from typing_extensions import Buffer, TypeVar

from kybos import _native
from kybos._bank import Bank
from kybos._launchable import Launchable
from kybos._native import Device, Estimate, Event, GeneratorBase, GeneratorState, Queue
from kybos._sample import Sample
from kybos._tally import Tally

ArrayForMypy: Any
"""Only of a name whose type is Any does mypy allow the 2 in `kb.Array[kb.f32, 2]`."""

class _InKernels:
    """What an array has in a kernel, beyond what it has outside."""

    all: Callable[..., Any]
    any: Callable[..., Any]
    argmax: Callable[..., Any]
    argmin: Callable[..., Any]
    argsort: Callable[..., Any]
    astype: Callable[..., Any]
    clip: Callable[..., Any]
    cumprod: Callable[..., Any]
    cumsum: Callable[..., Any]
    dot: Callable[..., Any]
    fill: Callable[..., Any]
    flatten: Callable[..., Any]
    max: Callable[..., Any]
    mean: Callable[..., Any]
    min: Callable[..., Any]
    prod: Callable[..., Any]
    ravel: Callable[..., Any]
    round: Callable[..., Any]
    sort: Callable[..., Any]
    std: Callable[..., Any]
    sum: Callable[..., Any]
    transpose: Callable[..., Any]
    var: Callable[..., Any]

@runtime_checkable
class ArrayForPyright(_InKernels, _native.Array, Protocol):  # type: ignore[misc]
    """N-d memory on a device, or as `Array[dtype, rank]` a kernel's parameter."""

    # It is a protocol so that a kernel's `np.zeros(3)` is one too.
    def __class_getitem__(cls, dtype_and_rank: Any) -> Any: ...
    @property
    def shape(self) -> Any: ...

class _Dlpack(Protocol):
    def __dlpack_device__(self) -> Any: ...

class _NamedTuple(Protocol):
    def _asdict(self) -> Any: ...

class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]

_Argument: TypeAlias = (
    float
    | np.generic
    | _Dlpack
    | Buffer
    | tuple[Any, ...]
    | list[Any]
    | _Dataclass
    | Tally
    | Bank[Any]
)
"""What a kernel can be passed. A misspelt option's value is seldom one of these."""

_Items: TypeAlias = SupportsIndex | range
_Generator: TypeAlias = GeneratorBase | GeneratorState | None
_Device: TypeAlias = str | Device | Queue | None
# A Dask client has no type here, as Dask need not be installed.
_Across: TypeAlias = Any
_Single: TypeAlias = float | np.generic | np.ndarray[Any, Any] | _native.Array

_Value = TypeVar("_Value", covariant=True)

class _Launch(Protocol[_Value]):
    def __call__(
        self,
        items: _Items,
        /,
        *args: Any,
        generator: _Generator = None,
        device: _Device = None,
        across: _Across = None,
        progress: bool = False,
        **kwargs: _Argument,
    ) -> _Value: ...

class _Map(Protocol[_Value]):
    def __call__(
        self,
        items: _Items,
        /,
        *args: Any,
        generator: _Generator = None,
        device: _Device = None,
        progress: bool = False,
        **kwargs: _Argument,
    ) -> _Value: ...

class _MapMethod:
    @overload
    def __get__(self, kernel: Launches[_Single], owner: Any) -> _Map[_native.Array]: ...
    @overload
    def __get__(self, kernel: Launches[_NamedTuple], owner: Any) -> _Map[Any]: ...
    @overload
    def __get__(
        self, kernel: Launches[tuple[_Single, ...]], owner: Any
    ) -> _Map[tuple[_native.Array, ...]]: ...
    @overload
    def __get__(self, kernel: object, owner: Any) -> _Map[Any]: ...

class _SumMethod:
    @overload
    def __get__(self, kernel: Launches[int], owner: Any) -> _Launch[int]: ...
    @overload
    def __get__(self, kernel: Launches[float], owner: Any) -> _Launch[float]: ...
    @overload
    def __get__(self, kernel: object, owner: Any) -> _Launch[Any]: ...

class _MeanMethod:
    @overload
    def __get__(self, kernel: Launches[_Single], owner: Any) -> _Launch[Estimate]: ...
    @overload
    def __get__(self, kernel: Launches[_NamedTuple], owner: Any) -> _Launch[Any]: ...
    @overload
    def __get__(
        self, kernel: Launches[tuple[_Single, ...]], owner: Any
    ) -> _Launch[tuple[Estimate, ...]]: ...
    @overload
    def __get__(self, kernel: object, owner: Any) -> _Launch[Any]: ...

Returned = TypeVar("Returned", covariant=True, default=Any)

class Launches(Launchable, Generic[Returned]):
    map: _MapMethod
    """An `Array` of each item's result, or a tuple or a record of them."""
    sum: _SumMethod
    """The exact sum of the items' results."""
    mean: _MeanMethod
    """An `Estimate` of the items' mean, or a tuple or a record of them."""
    launch: _Launch[Event]
    """Queues a kernel that writes arrays and returns nothing."""
    sample: _Launch[Sample]
    """The array that `map` would give, without storing it."""

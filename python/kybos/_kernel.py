"""`@kernel`."""

from __future__ import annotations

import inspect
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar, cast, overload

from numpy.typing import DTypeLike

from kybos._decorated import Decorated, Precision
from kybos._help import DocumentedLaunch, KernelSignature
from kybos._launchable import Launchable as Launchable
from kybos._launchable import Prepared
from kybos._receivers import Receivers, is_method
from kybos._versions import Versions, is_plain

_Result = TypeVar("_Result")

if TYPE_CHECKING:
    from kybos._editors import Launches, Returned
    from kybos._frontend import ShapesNeeded, Translation
else:
    Returned = _Result

    class Launches(Launchable):
        """Type checkers see the class of this name in `_editors.pyi` instead."""

        map = DocumentedLaunch()
        sum = DocumentedLaunch()
        mean = DocumentedLaunch()
        launch = DocumentedLaunch()
        sample = DocumentedLaunch()

        def __class_getitem__(cls, result):
            return cls


class Kernel(Launches[Returned], Decorated):
    """A function of one item, which `map`, `sum`, `mean` and `launch` run on many.

    `@kb.kernel` makes one. The first argument of those methods is the items, as a count
    or a `range`. The kernel's own arguments follow, without its `Index` and `Rng`,
    which the launch fills in. These keywords may come last:

    `generator` is a `Generator`, which advances by 1, or its state, which advances
    nothing. Left out, it is the default generator.

    `device` is a selector, a `Device` or a `Queue`. Left out, it is the device of the
    arrays, or else that of the current scope.

    `across` is `kb.world()`, an executor or a Dask client, which shares the items.

    `progress=True` waits for the launch, and shows a bar on standard error.

    Example:
        >>> @kb.kernel
        ... def multiple(i: kb.Index, step: int):
        ...     return i * step
        >>> multiple.map(4, 10).tolist()
        [0, 10, 20, 30]
        >>> multiple.sum(range(2, 4), step=10)
        50
        >>> multiple.mean(4, 10).value
        15.0
    """

    _owner: type | None = None
    """Of a method: the class of record that is passed as `self`."""
    _receiver: object = None
    """Of a method: the object that is captured as `self`."""

    def __init__(
        self,
        function: Callable[..., Returned],
        precision: Precision = "exact",
        default_float: DTypeLike | None = None,
    ) -> None:
        Decorated.__init__(self, function, precision, default_float)
        Launchable.__init__(self, function.__name__, self._translate_function)
        self._offered = function
        self._receivers = Receivers(self._as_method) if is_method(function) else None

    def _translate_function(self, **shapes: Any) -> Translation | ShapesNeeded:
        # Importing the front end takes longer than all the rest.
        from kybos._frontend import ShapesNeeded, translate_kernel

        try:
            return translate_kernel(
                self.__wrapped__,
                self._precision,
                self._default_float,
                receiver=self._receiver,
                owner=self._owner,
                **shapes,
            )
        except ShapesNeeded as needed:
            return needed

    def _compile(self) -> Any:
        outline = self._translated()
        if not isinstance(outline, Exception) and is_plain(outline):
            return self._adopt(outline, outline.signature)
        versions = Versions(self, outline)
        self._compiled, self._is_stale = versions, versions.is_stale
        return versions

    def _prepare(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Prepared:
        if isinstance(versions := self._current(), Versions):
            return versions.prepare(args, kwargs)
        return Prepared(self, args, kwargs, self._results)

    def _as_method(self, owner: type | None, receiver: object) -> Kernel:
        function = self.__wrapped__
        kernel = type(self)(function, self._precision, self._default_float)
        kernel._owner, kernel._receiver, kernel._receivers = owner, receiver, None
        if receiver is not None:
            kernel._offered = types.MethodType(function, receiver)
        return kernel

    def __get__(self, instance: object, owner: type | None = None) -> Self:
        kernel: Any = self
        if self._receivers and instance is not None:
            kernel = self._receivers.of_instance(instance)
        elif self._receivers and owner:
            kernel = self._receivers.of_class(owner) or self
        return cast(Self, kernel)

    def _reduce_by_value(self) -> tuple[Any, ...]:
        holder = self._owner or self._receiver
        if holder is None:
            return super()._reduce_by_value()
        return getattr, (holder, self.__name__)

    @property
    def __signature__(self) -> inspect.Signature:
        return KernelSignature.of(self)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"a kernel is not called but launched: use {self.__name__}.map(items, "
            "...), or its sum, mean or launch"
        )


@overload
def kernel(
    function: Callable[..., _Result],
    /,
    *,
    precision: Precision = ...,
    default_float: DTypeLike | None = ...,
) -> Kernel[_Result]: ...
@overload
def kernel(
    *, precision: Precision = ..., default_float: DTypeLike | None = ...
) -> Callable[[Callable[..., _Result]], Kernel[_Result]]: ...
def kernel(
    function: Callable[..., _Result] | None = None,
    /,
    *,
    precision: Precision = "exact",
    default_float: DTypeLike | None = None,
) -> Kernel[_Result] | Callable[[Callable[..., _Result]], Kernel[_Result]]:
    """Makes a function a `Kernel`, which is compiled at its first launch.

    Args:
        function: A function of one item, with an annotation on each parameter.
        precision: "exact" gives the same bits on every device. "fast" gives that up,
            and allows fused and hardware arithmetic. The random words stay the same.
        default_float: The type of each draw, in helpers too, that has no typed
            parameter and no `dtype=`. Left out, such a draw is f32, unless that would
            meet an f64 in a kernel that names f32 nowhere.

    Example:
        >>> @kb.kernel(default_float=kb.f64)
        ... def hit(rng: kb.Rng):
        ...     return 4.0 * (rng.random() ** 2 + rng.random() ** 2 < 1)
        >>> print(f"{hit.mean(10**6, generator=kb.Generator(1)).value:.1f}")
        3.1
    """
    if function is None:
        return lambda function: Kernel(function, precision, default_float)
    return Kernel(function, precision, default_float)

"""`@kernel`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, overload

from numpy.typing import DTypeLike

from kybos._decorated import Decorated, Precision
from kybos._help import DocumentedLaunch, launch_signature
from kybos._launchable import Launchable as Launchable

_Result = TypeVar("_Result")

if TYPE_CHECKING:
    from kybos._editors import Launches, Returned
    from kybos._frontend import Translation
else:
    Returned = _Result

    class Launches(Launchable):
        """Type checkers see the class of this name in `_editors.pyi` instead."""

        map = DocumentedLaunch()
        sum = DocumentedLaunch()
        mean = DocumentedLaunch()
        launch = DocumentedLaunch()

        def __class_getitem__(cls, result):
            return cls


class Kernel(Launches[Returned], Decorated):
    """A function of one item, which `map`, `sum`, `mean` and `launch` run on many.

    Their first argument is the items: a count or a `range`. The kernel's own
    arguments follow, without its `Index` and `Rng`, which the launch fills in.
    """

    _hidden_parameters = 0

    def __init__(
        self,
        function: Callable[..., Returned],
        precision: Precision = "exact",
        default_float: DTypeLike | None = None,
    ) -> None:
        def translate() -> Translation:
            # Importing the front end takes longer than all the rest.
            from kybos._frontend import translate_kernel

            return translate_kernel(function, precision, self._default_float)

        Decorated.__init__(self, function, precision, default_float)
        Launchable.__init__(self, function.__name__, translate)
        self._offered = function

    def __get__(self, instance: object, owner: type | None = None) -> Kernel[Returned]:
        return self

    @property
    def __signature__(self) -> inspect.Signature:
        return launch_signature(self, "mean")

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
    """Makes a function a kernel.

    `precision="fast"` allows fused and hardware arithmetic, and so gives up the
    same bits on every device. The random words stay the same.

    `default_float=kb.f64` is the type of each draw, in helpers too, that has no typed
    parameter and no `dtype=`. Left out, such a draw is f32, unless that would meet an
    f64 in a kernel that names f32 nowhere.
    """
    if function is None:
        return lambda function: Kernel(function, precision, default_float)
    return Kernel(function, precision, default_float)

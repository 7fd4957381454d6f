"""`@kernel`. The launches themselves are methods of the native base class."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, overload

from numpy.typing import DTypeLike

from kybos import _fork, _native, _offloaders
from kybos._decorated import Decorated, Precision
from kybos._native import Device, Queue
from kybos._types import PrecisionWarning

if TYPE_CHECKING:
    from kybos._frontend import Translation


class Launchable(_native.Launcher):
    """Compiles at the first launch, and again when what it captured has changed.

    A launch calls `_is_stale`, and then reads `_compiled` or calls `_compile`.
    """

    _compiled: _native.CompiledKernel

    def __init__(self, name: str, translate: Callable[[], Translation]) -> None:
        super().__init__()
        self._name = name
        self._translate = translate
        self._is_stale: Callable[[], bool] = lambda: True
        self._has_warned = False

    def _compile(self) -> _native.CompiledKernel:
        _offloaders.installed()
        with _fork.delay:
            translation = _native.call_in_default_float_modes(self._translate)
        if (caution := translation.caution) and not self._has_warned:
            warnings.warn_explicit(
                caution.text,
                PrecisionWarning,
                caution.file,
                caution.line,
                caution.module,
            )
            self._has_warned = True
        compiled = _native.CompiledKernel(
            translation.text,
            translation.name,
            self._name,
            translation.signature,
            translation.returns_tuple,
        )
        _offloaders.kernels[compiled.program_id] = self
        self._compiled, self._is_stale = compiled, translation.is_stale
        return compiled

    def ir(
        self, stage: str = "mlir", *, device: str | Device | Queue | None = None
    ) -> str:
        """The text of a stage of compilation, for `device` or the current queue.

        The stages are "mlir", "portable", "lowered" and a target's own, such as
        "llvm", "asm", "spirv" and "ptx". Without `device`, a stage that only
        another target has comes from that one, even if no device here runs it.
        """
        compiled = self._compile() if self._is_stale() else self._compiled
        known = _native.compiler_targets()
        if device is None:
            targets = _native.get_current_queue().targets + known
        elif isinstance(device, Queue):
            targets = device.targets
        else:
            targets = Device(device).default_queue.targets
        # Targets such as x86_64-avx2 and x86_64-sse have the same stages.
        families: dict[str, str] = {}
        for target in filter(known.__contains__, targets):
            families.setdefault(target.partition("-")[0], target)
        stages: dict[str, str] = {}
        for target in families.values():
            stages = compiled.stages(target) | stages
            if stage in stages:
                return stages[stage]
        raise ValueError(
            f"there is no stage {stage!r}; the stages are {', '.join(sorted(stages))}"
        )


class Kernel(Launchable, Decorated):
    """A function of one item, which `map`, `sum`, `mean` and `launch` run on many.

    Their first argument is the items: a count or a `range`. The kernel's own
    arguments follow, without its `Index` and `Rng`, which the launch fills in.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        precision: Precision = "exact",
        default_float: DTypeLike | None = None,
    ) -> None:
        def translate() -> Translation:
            # Importing the front end takes longer than all the rest.
            from kybos._frontend import translate_kernel

            return translate_kernel(function, precision, self._default_float)

        Decorated.__init__(self, function, precision, default_float)
        Launchable.__init__(self, function.__name__, translate)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"a kernel is not called but launched: use {self.__name__}.map(items, "
            "...), or its sum, mean or launch"
        )


@overload
def kernel(
    function: Callable[..., Any],
    /,
    *,
    precision: Precision = ...,
    default_float: DTypeLike | None = ...,
) -> Kernel: ...
@overload
def kernel(
    *, precision: Precision = ..., default_float: DTypeLike | None = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(
    function: Callable[..., Any] | None = None,
    /,
    *,
    precision: Precision = "exact",
    default_float: DTypeLike | None = None,
) -> Kernel | Callable[[Callable[..., Any]], Kernel]:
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

"""What can be launched. The launches themselves are methods of the native base."""

from __future__ import annotations

import contextlib
import gc
import inspect
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import kybos
from kybos import _fork, _native, _plugins
from kybos._native import CompiledKernel, Device, Queue
from kybos._types import PrecisionWarning

if TYPE_CHECKING:
    from kybos._frontend import ShapesNeeded, Translation
    from kybos._sample import Sample


class Results(NamedTuple):
    """How a kernel's flat results make up what its function returns."""

    names: tuple[str, ...]
    """Such as "0" for an element of a tuple, or "pos.x" for a field."""
    pack: Callable[[Sequence[Any]], Any]
    """Takes one value for each name."""

    @classmethod
    def of(cls, translation: Translation) -> Results:
        pack = tuple if translation.returns_tuple else lambda values: values[0]
        return cls(translation.result_names, translation.rebuild or pack)


class Prepared(NamedTuple):
    """A call, as a kernel that takes and gives only numbers and arrays."""

    launchable: Launchable
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Results
    write_back: Callable[[], None] = lambda: None
    """Call it after a launch that may have written to an argument."""


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """A translation keeps most of what it makes, and searching that for garbage
    would take up to twice as long again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Launchable(_native.Launcher):
    """Compiles at the first launch, and again when what it captured has changed.

    A launch calls `_is_stale`, and then reads `_compiled` or calls `_compile`.
    """

    _compiled: Any
    """A `CompiledKernel`, or an object whose `run` takes over each launch."""
    _results: Results
    _offered: Callable[..., Any] | None = None
    """The function that an offloader is shown."""

    def __init__(
        self, name: str, translate: Callable[..., Translation | ShapesNeeded]
    ) -> None:
        super().__init__()
        self._name = name
        self._translate = translate
        self._is_stale: Callable[[], bool] = lambda: True
        self._has_warned = False

    def _current(self) -> Any:
        return self._compile() if self._is_stale() else self._compiled

    def _compile(self) -> Any:
        translation = self._translated()
        assert not isinstance(translation, Exception)
        return self._adopt(translation, translation.signature)

    def _translated(self, **options: Any) -> Translation | ShapesNeeded:
        _plugins.installed()
        with _fork.delay, _without_collections():
            translation: Translation | ShapesNeeded = (
                _native.call_in_default_float_modes(lambda: self._translate(**options))
            )
        if isinstance(translation, Exception):
            return translation
        if (caution := translation.caution) and not self._has_warned:
            warnings.warn_explicit(
                caution.text,
                PrecisionWarning,
                caution.file,
                caution.line,
                caution.module,
            )
            self._has_warned = True
        return translation

    def _adopt(
        self, translation: Translation, signature: inspect.Signature
    ) -> CompiledKernel:
        compiled = CompiledKernel(
            translation.text,
            translation.name,
            self._name,
            signature,
            translation.returns_tuple,
        )
        _plugins.kernels[compiled.program_id] = self
        self._results = Results.of(translation)
        self._compiled, self._is_stale = compiled, translation.is_stale
        return compiled

    def _prepare(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Prepared:
        """Takes the kernel's own arguments, without the items or the options."""
        self._current()
        return Prepared(self, args, kwargs, self._results)

    def sample(
        self,
        items: SupportsIndex | range,
        /,
        *args: Any,
        generator: Any = None,
        device: str | Device | Queue | None = None,
        across: Any = None,
        progress: bool = False,
        **kwargs: Any,
    ) -> Sample:
        """A `Sample`: the array that `map` would give, without storing it."""
        return kybos.Sample(
            self,
            items,
            args,
            kwargs,
            generator=generator,
            device=device,
            across=across,
            progress=progress,
        )

    def ir(
        self, stage: str = "mlir", *, device: str | Device | Queue | None = None
    ) -> str:
        """The text of the kernel at one stage of its compilation.

        Args:
            stage: "mlir", "portable", "lowered", or a stage of one target, such as
                "llvm", "asm", "spirv" or "ptx".
            device: What to compile for. Left out, it is the current queue, but a stage
                that only another target has comes from that one, even if no device here
                runs it.

        Example:
            >>> @kb.kernel
            ... def one():
            ...     return 1
            >>> "kybos.kernel" in one.ir()
            True
        """
        compiled = self._current()
        known = _native.compiler_targets()
        if device is None:
            targets = _native.get_current_queue().targets + known
        elif isinstance(device, Queue):
            targets = device.targets
        else:
            targets = Device(device).default_queue.targets
        # Targets such as x86_64-avx2 and x86_64-sse have the same stages.
        families: dict[str, str] = {}
        for target in targets:
            # A narrow target is a known one with a width, as in x86_64-avx2-w4.
            if target in known or target.rpartition("-w")[0] in known:
                families.setdefault(target.partition("-")[0], target)
        stages: dict[str, str] = {}
        for target in families.values():
            stages = compiled.stages(target) | stages
            if stage in stages:
                return str(stages[stage])
        raise ValueError(
            f"there is no stage {stage!r}; the stages are {', '.join(sorted(stages))}"
        )

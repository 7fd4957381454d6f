"""Offloaders in Python, and those that other packages install."""

from __future__ import annotations

import abc
import atexit
import contextlib
import contextvars
import dataclasses
import functools
import warnings
from collections.abc import Callable, Collection, Iterator
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kybos import _plugins
from kybos._enums import Backend
from kybos._native import Queue, RewrittenKernel

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


@dataclasses.dataclass(frozen=True)
class LaunchRequest:
    """A launch whose arguments have been checked, and that needs code."""

    name: str
    function: Callable[..., Any] | None
    """What `@kernel` decorated, if that is where the kernel came from.

    It is None too if the function has records or tuples, which a launch takes apart.
    """
    source: str
    """The kernel's MLIR."""
    queue: Queue
    mode: Literal["launch", "map", "sum", "mean"]
    items: range
    takes_rng: bool
    engine: str = "philox"
    """How the launch's streams make their words."""


@dataclasses.dataclass(frozen=True)
class Launch:
    """Some of a launch's items, to be run now."""

    items: range
    arguments: tuple[Any, ...]
    """NumPy scalars and views, in the kernel's order, without Index and Rng."""
    rng: tuple[int, int] | None
    """A seed and a stream. Item i draws from that stream plus i."""


@dataclasses.dataclass(frozen=True)
class Decline:
    """Leaves a launch to the next provider.

    Args:
        reason: Why, for the message that says that nothing can run the launch.
    """

    reason: str


Offer: TypeAlias = Decline | Callable[[Launch], Any] | RewrittenKernel


class Provider(abc.ABC):
    """Takes over launches. A hook that yields one is an offloader.

    It is itself a context manager, so a factory may simply return it.

    Example:
        >>> class Squares(kb.Provider):
        ...     def offer(self, request):
        ...         if request.name != "square":
        ...             return kb.Decline("it knows one kernel")
        ...         return lambda launch: np.square(launch.items)
        >>> def hook(queue):
        ...     return Squares()
    """

    engines: Collection[str] = ("philox",)
    """Those that its functions draw with. It runs no launch that has another."""

    _serves_every_device = False

    @property
    def name(self) -> str:
        """For the message that says why nothing can run a launch."""
        return type(self).__name__

    @abc.abstractmethod
    def offer(self, request: LaunchRequest) -> Offer:
        """Declines, or gives the function that runs the launch.

        That is called in queue order, on any thread, for one chunk of items
        after another. It returns one value or row for each item, or a tuple of
        such sequences if the kernel has several results.

        Args:
            request: The kernel, its items and its queue.
        """

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        return None


class Rewriter(Provider):
    """Changes a kernel's MLIR, which Kybos then compiles for any device.

    It keeps each answer for as long as it lives, so give every scope the same one.

    Example:
        >>> class Reader(kb.Rewriter):
        ...     def rewrite(self, request):
        ...         print(request.source)
        ...         return request.source
    """

    _serves_every_device = True

    @abc.abstractmethod
    def rewrite(self, request: LaunchRequest) -> str | Decline:
        """Gives MLIR that has a kernel of the same name and signature, or declines.

        The original is `request.source`. This is asked at a kernel's first launch
        for each target.

        Args:
            request: The kernel, its items and its queue.
        """

    @functools.cached_property
    def _answers(self) -> dict[tuple[str, ...], Offer]:
        return {}

    def offer(self, request: LaunchRequest) -> Offer:
        if not request.source:
            return Decline("the program has no source to rewrite")
        key = (request.source, request.name, request.engine, *request.queue.targets)
        if key not in self._answers:
            self._answers[key] = self._compile(request)
        return self._answers[key]

    def _compile(self, request: LaunchRequest) -> Offer:
        answer = self.rewrite(request)
        if isinstance(answer, Decline):
            return answer
        if not isinstance(answer, str):
            raise TypeError(
                f"{self.name}.rewrite must give a str or a Decline, "
                f"not {type(answer).__name__}"
            )
        return RewrittenKernel(answer, request.name, request.queue, request.engine)


def _offer_of(provider: Provider, request: LaunchRequest) -> Offer:
    offer = provider.offer(request)
    draws = request.takes_rng or request.name.startswith("fill.")
    if callable(offer) and draws and request.engine not in provider.engines:
        return Decline(f"it lacks the engine {request.engine}")
    return offer


def ask(provider: Provider, program: int, name: str, *facts: Any) -> Any:
    """Gives the runtime a function, code or, as a string, the reason to decline."""
    function = getattr(_plugins.kernels.get(program), "_offered", None)
    offer = _offer_of(provider, LaunchRequest(name, function, *facts))
    if isinstance(offer, Decline):
        return str(offer.reason)
    if not callable(offer) and not isinstance(offer, RewrittenKernel):
        raise TypeError(
            f"{provider.name} must offer a function or a Decline, "
            f"not {type(offer).__name__}"
        )
    return offer


def run_chunk(
    run: Callable[[Launch], Any],
    items: range,
    arguments: tuple[Any, ...],
    rng: tuple[int, int] | None,
    expected: list[tuple[np.dtype[Any], tuple[int, ...]]],
) -> list[NDArray[Any]]:
    """Runs what a provider offered, and checks its results for the runtime."""
    returned = run(Launch(items, arguments, rng))
    if not expected:
        return []
    results = list(returned) if len(expected) > 1 else [returned]
    shapes = [np.shape(result) for result in results]
    wanted = [shape for _, shape in expected]
    if shapes != wanted:
        raise ValueError(f"a provider gave results of shapes {shapes}, not {wanted}")
    return [
        np.require(result, dtype, ["C", "A"])
        for result, (dtype, _) in zip(results, expected, strict=True)
    ]


class Installed(Provider):
    """An entry point: a hook of every scope, and a provider outside them too."""

    # The provider that it stands for decides.
    engines = ("philox", "sfc64", "sobol")
    _serves_every_device = True

    def __init__(self, entry_point: EntryPoint) -> None:
        self._entry_point = entry_point
        self._factory: Callable[[Queue], Any] | None = None
        self._is_broken = False
        # A task may outlive a scope that it began in, which then empties its list.
        self._scopes: contextvars.ContextVar[tuple[list[Queue], ...]] = (
            contextvars.ContextVar(self.name, default=())
        )
        self._outside_scopes: dict[Queue, object] = {}

    @property
    def name(self) -> str:
        return f"the offloader {self._entry_point.name!r}"

    @contextlib.contextmanager
    def __call__(self, queue: Queue) -> Iterator[object]:
        outer, scope = self._scopes.get(), [queue]
        self._scopes.set((*outer, scope))
        with contextlib.ExitStack() as exits:
            exits.callback(self._scopes.set, outer)
            exits.callback(scope.clear)
            yield self._enter(queue, exits)

    def offer(self, request: LaunchRequest) -> Offer:
        queue = request.queue
        if [queue] in self._scopes.get():
            return Decline("it has been asked for the scope")
        with _plugins.lock:
            if queue not in self._outside_scopes:
                self._outside_scopes[queue] = None
                exits = contextlib.ExitStack()
                self._outside_scopes[queue] = self._enter(queue, exits)
                atexit.register(exits.close)
        provider = self._outside_scopes[queue]
        if not isinstance(provider, Provider):
            return Decline("it has no provider for this queue")
        if provider._serves_every_device or queue.device.backend == Backend.native:
            return _offer_of(provider, request)
        return Decline("a provider in Python serves only native devices")

    def _enter(self, queue: Queue, exits: contextlib.ExitStack) -> object:
        if self._is_broken:
            return None
        try:
            self._factory = self._factory or self._entry_point.load()
            hook = self._factory(queue)
            return None if hook is None else exits.enter_context(hook)
        except Exception as error:
            was_broken, self._is_broken = self._is_broken, True
            if not was_broken:
                warnings.warn(
                    f"{self.name} ({self._entry_point.value}) is broken and will "
                    f"not be used: {type(error).__name__}: {error}",
                    RuntimeWarning,
                    stacklevel=1,
                )
            return None

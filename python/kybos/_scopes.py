"""Device scopes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Any, TypeAlias, TypeVar, cast

import kybos
from kybos import _native, _plugins
from kybos._enums import Backend, DeviceType
from kybos._native import Device, Queue

Hook: TypeAlias = Callable[[Queue], AbstractContextManager[Any]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class device_context:
    """A scope in which work runs on a selector's best device, a device or a queue.

    Entering yields the queue. Leaving waits for the scope's work, and raises a
    failure that nothing has raised yet. Each thread and each asyncio task has
    its own scopes. The object holds no state, so it can be entered again,
    shared, and used as a decorator.

    Args:
        device: A selector, a `Device` or a `Queue`.

    Example:
        >>> with kb.device_context("native") as queue:
        ...     print(queue.device.filter_string)
        native:cpu:0
    """

    def __init__(self, device: str | Device | Queue) -> None:
        if not isinstance(device, str | Device | Queue):
            raise TypeError(
                "device_context takes a selector string, a Device or a Queue, "
                f"not {type(device).__name__}"
            )
        self._device = device

    def __enter__(self) -> Queue:
        hooks = (*_plugins.installed(), *kybos.nested_context_factories)
        queue = _native.enter_scope(self, self._device, hooks)
        return self._device if isinstance(self._device, Queue) else queue

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        _native.exit_scope(self, error)

    def __call__(self, function: _Function) -> _Function:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(
            function
        ):
            raise TypeError(
                f"the scope would end before the generator {function.__name__} "
                "runs; enter it with `with` between the yields"
            )

        async def await_in_scope(*args: Any, **kwargs: Any) -> Any:
            with self:
                return await function(*args, **kwargs)

        def call_in_scope(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        is_async = inspect.iscoroutinefunction(function)
        wrapper = await_in_scope if is_async else call_in_scope
        return cast(_Function, functools.wraps(function)(wrapper))

    def __repr__(self) -> str:
        return f"device_context({self._device!r})"


def get_current_backend() -> Backend:
    """The backend of the current queue's device.

    Example:
        >>> with kb.device_context("native"):
        ...     print(kb.get_current_backend())
        native
    """
    return _native.get_current_queue().device.backend


def get_current_device_type() -> DeviceType:
    """The type of the current queue's device.

    Example:
        >>> with kb.device_context("native"):
        ...     print(kb.get_current_device_type())
        cpu
    """
    return _native.get_current_queue().device.device_type


def is_in_device_context() -> bool:
    """Whether this thread or task is in a device scope.

    Example:
        >>> kb.is_in_device_context()
        False
    """
    return _native.get_num_activated_queues() > 0

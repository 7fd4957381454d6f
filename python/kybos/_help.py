"""What `help` shows of a kernel and its launches: its parameters and the options."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable
from inspect import Parameter
from typing import Any, get_args, get_origin

import numpy as np

from kybos._decorated import meanings_of
from kybos._definitions import signature_of
from kybos._launchable import Launchable
from kybos._rng import Rng
from kybos._types import ArrayAnnotation, Index

_ITEMS = "items: How many items to run, or a `range` of them with a step of 1."
OPTIONS = {
    "generator": (
        None,
        "A Generator, which advances by 1, or its state, which advances nothing.\n"
        "        Left out, it is the default generator.",
    ),
    "device": (
        None,
        "A selector, a Device or a Queue. Left out, it is the device of the\n"
        "        arrays, or else that of the current scope.",
    ),
    "across": (
        None,
        "`kb.world()`, an executor or a Dask client, to share the items.",
    ),
    "progress": (False, "Whether to wait, with a bar on standard error."),
}


class _Spelt(str):
    """An annotation that `inspect` shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _spell(meaning: Any) -> str:
    if isinstance(meaning, ArrayAnnotation):
        rank = "" if meaning.rank == 1 else f", {meaning.rank}"
        return f"Array[{_spell(meaning.dtype)}{rank}]"
    if isinstance(meaning, type) and meaning in np.sctypeDict.values():
        meaning = np.dtype(meaning)
    if isinstance(meaning, np.dtype):
        is_number = meaning.kind in "iuf"
        return f"{meaning.kind}{8 * meaning.itemsize}" if is_number else meaning.name
    if get_origin(meaning) is tuple:
        return f"tuple[{', '.join(map(_spell, get_args(meaning)))}]"
    return meaning.__name__ if isinstance(meaning, type) else repr(meaning)


def launch_signature(kernel: Any, mode: str) -> inspect.Signature:
    """What a launch passes: the items, the function's parameters, and the options."""
    function, own = kernel.__wrapped__, []
    meanings = meanings_of(function)
    parameters = list(signature_of(function).parameters.values())
    for parameter in parameters[kernel._receiver is not None :]:
        meaning = meanings.get(parameter.name, Any)
        if meaning is Index or meaning is Rng or parameter.name in OPTIONS:
            continue
        if meaning is not Any:
            parameter = parameter.replace(annotation=_Spelt(_spell(meaning)))
        own.append(parameter)
    options = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default)
        for name, (default, _) in OPTIONS.items()
        if (name, mode) != ("across", "map")
    ]
    items = _before(own, "items")
    # A `**kwargs` is refused when the kernel compiles, but must stay last till then.
    return inspect.Signature(sorted([items, *own, *options], key=lambda x: x.kind))


class KernelSignature(inspect.Signature):
    """The function's own, on which callers of `inspect` rely. `help` shows a launch."""

    __slots__ = ("_launch",)
    _launch: inspect.Signature

    @classmethod
    def of(cls, kernel: Any) -> KernelSignature:
        own = inspect.signature(kernel.__wrapped__)
        parameters = list(own.parameters.values())
        signature = cls(parameters, return_annotation=own.return_annotation)
        signature._launch = launch_signature(kernel, "mean")
        return signature

    def __str__(self) -> str:
        # A changed copy has no launch.
        plain = inspect.Signature(list(self.parameters.values()))
        return str(getattr(self, "_launch", plain))

    def format(self, **_: Any) -> str:
        """What `help` calls from Python 3.13 on."""
        return str(self)


def _before(parameters: list[Parameter], name: str) -> Parameter:
    while any(name == other.name for other in parameters):
        name += "_"
    return Parameter(name, Parameter.POSITIONAL_ONLY)


def _describe(kernel: Any, mode: str, signature: inspect.Signature) -> str:
    options = [f"{x}: {OPTIONS[x][1]}" for x in OPTIONS if x in signature.parameters]
    summary = _plain(mode).__doc__ or ""
    # That of a native method starts with its signature.
    if summary.startswith(f"{mode}("):
        summary = summary.partition("\n\n")[2]
    parts = [
        summary,
        kernel.__doc__,
        "\n    ".join(["Args:", _ITEMS, *options]),
    ]
    return "\n\n".join(inspect.cleandoc("\n" + part) for part in parts if part)


def _plain(mode: str) -> Callable[..., Any]:
    launch: Callable[..., Any] = getattr(Launchable, mode)
    return launch


def _copy_of(mode: str) -> Callable[..., Any]:
    """cloudpickle sends a method's function, and cannot send a native one."""
    launch = functools.partial(_plain(mode))
    vars(launch).update(__name__=mode, __reduce__=lambda: (_copy_of, (mode,)))
    return launch


class DocumentedLaunch:
    """Gives each kernel its own copy of a method, at the first use.

    A `partial` can carry a signature and a docstring, and unlike a function it adds
    no Python frame to a launch.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self._mode = name

    def __get__(self, kernel: Any, owner: type) -> Any:
        mode = self._mode
        if kernel is None:
            return _plain(mode)
        signature = launch_signature(kernel, mode)
        parameters = list(signature.parameters.values())
        launch = _copy_of(mode)
        vars(launch).update(
            __qualname__=f"{kernel.__qualname__}.{mode}",
            __doc__=_describe(kernel, mode, signature),
            __signature__=inspect.Signature([_before(parameters, "self"), *parameters]),
        )
        method = types.MethodType(launch, kernel)
        # If a subclass has its own, this is its call of `super()`.
        if getattr(type(kernel), mode) is _plain(mode):
            vars(kernel)[mode] = method
        return method

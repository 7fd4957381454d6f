"""Gives an item its arguments, runs it, and compares it with the compiled one."""

from __future__ import annotations

import bdb
import contextlib
import inspect
import io
import warnings
from typing import Any

import numpy as np

from kybos import _native
from kybos._debugging.machine import Machine
from kybos._debugging.records import assemble, real_leaves
from kybos._debugging.rewriting import rewritten
from kybos._debugging.scope import Scope
from kybos._debugging.solved import Solved
from kybos._frontend import Translation
from kybos._rng import Rng
from kybos._samples import forms
from kybos._samples.origin import Origin
from kybos._types import CompileError, Index


def _on_host(argument: Any) -> Any:
    """An array is the sample's own copy, which a debugger must not change."""
    if not isinstance(argument, _native.Array):
        return argument
    array = np.asarray(argument.to("native")).view()
    array.flags.writeable = False
    return array


def _translation(origin: Origin) -> Translation:
    translation = origin.launchable._translated()
    if isinstance(translation, Exception):
        raise CompileError(
            f"what `{origin.name}` captures has changed since the sample was made; "
            "make the sample again"
        )
    return translation


def _machine(origin: Origin, translation: Translation, item: int) -> Machine:
    default_float = translation.default_float.dtype.type
    return Machine(origin.kernel._precision, default_float, origin.flat.state, item)


def stream_of(origin: Origin, item: int) -> Rng:
    if origin.flat.state is None:
        raise TypeError(f"kernel `{origin.name}` has no kb.Rng parameter")
    return _machine(origin, _translation(origin), item).first_stream()


def _run(origin: Origin, item: int) -> Any:
    translation = _translation(origin)
    machine = _machine(origin, translation, item)
    flat = map(_on_host, origin.flat.arguments)
    source = translation.solution.routine.source
    arguments = {}
    for name in source.signature.parameters:
        if name not in translation.annotations:
            arguments[name] = origin.kernel._receiver
        elif (meaning := translation.annotations[name]) is Index:
            arguments[name] = np.int64(item)
        elif meaning is Rng:
            arguments[name] = machine.first_stream()
        else:
            arguments[name] = assemble(meaning, flat)
    bound = inspect.BoundArguments(source.signature, arguments)
    function = rewritten(
        source.function, Scope(machine, Solved([translation.solution]))
    )
    with np.errstate(all="ignore"):
        result = _native.call_in_default_float_modes(
            lambda: function(*bound.args, **bound.kwargs)
        )
    pairs = zip(real_leaves(result), origin.flat.results, strict=True)
    return forms.fill(origin.form, (np.array(x, dtype)[()] for x, (dtype, _) in pairs))


def _compiled(origin: Origin, item: int) -> Any:
    """Its results, or its failure. What it prints, CPython has printed already."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            rows = origin.results_of(item)
    except (IndexError, ZeroDivisionError, AssertionError, ValueError) as error:
        return error
    return forms.fill(rows, (np.array(x)[0] for x in forms.leaves_of(rows)))


def _have_same_bits(left: Any, right: Any) -> bool:
    """Devices differ in the bits of a NaN."""
    return bool(
        np.array_equal(left, right, equal_nan=True)
        and np.all((np.signbit(left) == np.signbit(right)) | np.isnan(left))
    )


def _agree(own: Any, compiled: Any) -> bool:
    if isinstance(own, Exception) or isinstance(compiled, Exception):
        return isinstance(compiled, type(own)) and isinstance(own, Exception)
    return all(map(_have_same_bits, forms.leaves_of(own), forms.leaves_of(compiled)))


def _check(origin: Origin, item: int, own: Any) -> None:
    if _agree(own, compiled := _compiled(origin, item)):
        return
    warnings.warn(
        f"item {item} of `{origin.name}` gave {own!r} in CPython, but {compiled!r} "
        'when compiled. They can differ with precision="fast", or once the debugger '
        "has changed a variable, or a captured value has changed since the sample "
        "was made",
        RuntimeWarning,
        stacklevel=4,
    )


def debug(origin: Origin, item: int) -> Any:
    try:
        result = _run(origin, item)
    except (bdb.BdbQuit, CompileError):
        raise
    except Exception as error:
        _check(origin, item, error)
        raise
    _check(origin, item, result)
    return result

"""Computes one expression at a time, each in a small kernel that is kept."""

from __future__ import annotations

import contextlib
import functools
import itertools
import linecache
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kybos import _native
from kybos._debugging.halves import half_of, tagged
from kybos._debugging.records import joined
from kybos._decorated import Precision
from kybos._frontend.library.debugging import STATE_WORDS, restore_stream, save_stream
from kybos._kernel import Kernel
from kybos._rng import Rng
from kybos._samples import forms
from kybos._types import ArrayAnnotation, CompileError

_STREAM_METHODS = ("clone", "fold_in")
_FAILURES = (IndexError, ZeroDivisionError, AssertionError, ValueError)
# A longer list or tuple of numbers is passed as an array.
_MAX_SPELLED = 32
_serial = itertools.count()


class LiveRng(Rng):
    """An item's stream in CPython. Each draw runs the kernels' own sampler."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._words = np.zeros(STATE_WORDS, np.int64)

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(Rng, name):
            return super().__getattribute__(name)
        return lambda *args, **kwargs: self._machine.call(self, args, kwargs, name)

    def __repr__(self) -> str:
        return "<kybos.Rng of an item, in CPython>"


class _Constant:
    """A captured value, as part of a key. Unlike Python, it tells -0.0 from 0."""

    def __init__(self, value: Any) -> None:
        self.value = value
        is_plain = type(value) in (bool, int, float, complex, str) or isinstance(
            value, np.dtype
        )
        self._key = repr(value) if is_plain else id(value)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Constant) and self._key == other._key


class _Spelling:
    """Writes values as source text, and notes what the kernel must be given."""

    def __init__(self, fixes_integers: bool) -> None:
        self._fixes_integers = fixes_integers
        self.constants: list[_Constant] = []
        self.annotations: list[Any] = []
        self.arguments: list[Any] = []
        self.streams: list[str] = []

    def spell(self, value: Any) -> str:
        if isinstance(value, np.integer) and self._fixes_integers:
            value = int(value)
        if isinstance(value, LiveRng):
            self.streams.append(words := self.spell(value._words))
            return f"stream_{words}"
        if isinstance(value, np.ndarray):
            return self._pass(value, ArrayAnnotation(value.dtype, value.ndim))
        if half := half_of(value):
            return f"{self.spell(half)}({self._pass(float(value), np.float32)})"
        if isinstance(value, np.generic):
            return self._pass(value, type(value))
        if type(value) is list and len(value) > _MAX_SPELLED:
            return self.spell(_to_array(value))
        if isinstance(value, tuple | list):
            parts = "".join(f"{self.spell(part)}, " for part in value)
            return f"({parts})" if isinstance(value, tuple) else f"[{parts}]"
        self.constants.append(_Constant(value))
        return f"constant_{len(self.constants) - 1}"

    def _pass(self, value: Any, annotation: Any) -> str:
        self.annotations.append(annotation)
        self.arguments.append(value)
        return f"argument_{len(self.arguments) - 1}"


def _to_array(values: list[Any]) -> NDArray[Any]:
    """Python numbers take the type of the others."""
    typed = {x.dtype for x in values if isinstance(x, np.generic)}
    return np.array(values, np.result_type(*typed) if typed else None)


@functools.lru_cache(maxsize=1024)
def _compile(
    statement: str,
    annotations: tuple[Any, ...],
    constants: tuple[_Constant, ...],
    streams: tuple[str, ...],
    precision: Precision,
    default_float: type,
) -> Kernel[Any]:
    """The kernel's own stream gives it the engine."""
    parameters = ["own_stream: Rng"] if "stream" in statement else []
    parameters += [f"argument_{j}: type_{j}" for j in range(len(annotations))]
    lines = [
        f"def step({', '.join(parameters)}):\n",
        *(f"    stream_{words} = restore({words})\n" for words in streams),
        f"    {statement}\n",
        *(f"    save(stream_{words}, {words})\n" for words in streams),
        "    return False if value is None else value\n",
    ]
    names: dict[str, Any] = {"restore": restore_stream, "save": save_stream, "Rng": Rng}
    names |= {f"type_{j}": x for j, x in enumerate(annotations)}
    names |= {f"constant_{j}": x.value for j, x in enumerate(constants)}
    file = f"<kybos step {next(_serial)}>"
    linecache.cache[file] = (0, None, lines, file)
    try:
        exec(compile("".join(lines), file, "exec", dont_inherit=True), names)
        return Kernel(names["step"], precision, default_float)
    finally:
        del linecache.cache[file]


class Machine:
    def __init__(
        self,
        precision: Precision,
        default_float: type,
        state: _native.GeneratorState | None,
        item: int,
    ) -> None:
        self._precision, self._default_float = precision, default_float
        self._state, self._items = state, range(item, item + 1)
        self._device = _native.Device("native")

    def first_stream(self) -> LiveRng:
        stream = LiveRng(self)
        self.evaluate("save(own_stream, {})", stream._words)
        return stream

    def evaluate(self, pattern: str, *values: Any) -> Any:
        """`pattern` is an expression with `{}` for each value."""
        return self._run(f"value = {pattern}", values)

    def call(
        self,
        callee: Any,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        method: str | None = None,
    ) -> Any:
        """Calls a function of the kernel language, or a method of `callee`."""
        places = ["{}"] * len(args) + [f"{name}={{}}" for name in kwargs]
        pattern = f"{{}}{f'.{method}' if method else ''}({', '.join(places)})"
        values = [callee, *args, *kwargs.values()]
        if method not in _STREAM_METHODS or not isinstance(callee, LiveRng):
            return tagged(self.evaluate(pattern, *values), values)
        stream = LiveRng(self)
        self._run(f"{{}} = {pattern}; value = None", [stream, *values])
        return stream

    def _run(self, pattern: str, values: Sequence[Any]) -> Any:
        try:
            return self._launch(pattern, values, fixes_integers=False)
        except CompileError as error:
            reason = _without_place(error)
        # An integer that the kernel knows, such as a size, is a value like any here.
        try:
            return self._launch(pattern, values, fixes_integers=True)
        except CompileError:
            if (empty := _if_empty(pattern, values)) is not None:
                return empty
            raise CompileError(
                f"this expression cannot run on its own in CPython: {reason}"
            ) from None

    def _launch(self, pattern: str, values: Sequence[Any], fixes_integers: bool) -> Any:
        spelling = _Spelling(fixes_integers)
        kernel = _compile(
            pattern.format(*map(spelling.spell, values)),
            tuple(spelling.annotations),
            tuple(spelling.constants),
            tuple(spelling.streams),
            self._precision,
            self._default_float,
        )
        options = {"generator": self._state, "device": self._device}
        try:
            result = kernel.map(self._items, *spelling.arguments, **options)
            first = (np.array(x)[0] for x in forms.leaves_of(result))
            return joined(forms.fill(result, first))
        except _FAILURES as error:
            kind = next(x for x in _FAILURES if isinstance(error, x))
            raise kind(_without_place(error)) from None


def _if_empty(statement: str, values: Sequence[Any]) -> NDArray[Any] | None:
    """No kernel can return an array of no elements, but NumPy makes the same one."""
    if any(isinstance(value, LiveRng) for value in values):
        return None
    names = {f"operand_{j}": value for j, value in enumerate(values)}
    with contextlib.suppress(TypeError, ValueError):
        exec(statement.format(*names), names)
    result = names.get("value")
    return result if isinstance(result, np.ndarray) and not result.size else None


def _without_place(error: Exception) -> str:
    """The traceback has the user's line, and the small kernel's would mislead."""
    return re.sub(r"^<kybos step \d+>:\d+:\d+: ", "", str(error).splitlines()[0])

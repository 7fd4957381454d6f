"""What lets an item run in CPython: `breakpoint()`, and streams kept in arrays."""

from __future__ import annotations

import functools
from typing import Any

from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Cursor, Scalar
from kybos._frontend.library.arrays import Element
from kybos._frontend.library.registry import function
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Stream
from kybos._frontend.types import I64, Type
from kybos._frontend.values import NONE, Value
from kybos._types import only_in_kernels

STATE_WORDS = 32


def save_stream(stream: Any, words: Any) -> None:
    only_in_kernels("save_stream")


def restore_stream(words: Any) -> Any:
    only_in_kernels("restore_stream")


@function(breakpoint)
def _breakpoint(code: Recorder) -> Value:
    """Compiled code goes on. It stops only where `Sample.debug` runs the item."""
    return NONE


def _emit_save(number: int, builder: Builder, type_: Type, stream: Cursor) -> Scalar:
    word = Scalar(type_, builder.fresh())
    builder.emit(f"kybos.rng.save {stream.ssa}[{number}]", results=[word.ssa])
    return word


@function(save_stream)
def _save(code: Recorder, stream: Stream, words: Array) -> Value:
    now = code.current(stream)
    for number in range(STATE_WORDS):
        word = code.compute(I64, functools.partial(_emit_save, number), now)
        Element(code, words, Literal(number)).store(word)
    return NONE


def _emit_restore(builder: Builder, *words: Scalar) -> Cursor:
    stream = Cursor(builder.fresh())
    names = ", ".join(word.ssa for word in words)
    builder.emit(f"kybos.rng.restore {names}", results=[stream.ssa])
    return stream


@function(restore_stream)
def _restore(code: Recorder, words: Array) -> Value:
    loaded = [Element(code, words, Literal(x)).load() for x in range(STATE_WORDS)]
    stream = Stream()
    code.perform(_emit_restore, *loaded, result=stream)
    return stream

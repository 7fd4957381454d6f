"""A generator's state as a dictionary.

Its 64-bit numbers are decimal strings, as many readers of JSON would round them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kybos import _native
from kybos._native import GeneratorState

_VERSION = 1
_WORDS = ("seed", "stream", "position", "children")
_FIELDS = ("version", "engine", *_WORDS, "replicates")


def to_dict(state: GeneratorState) -> dict[str, Any]:
    words = {name: str(getattr(state, name)) for name in _WORDS}
    return {
        "version": _VERSION,
        "engine": state.engine,
        **words,
        "replicates": state.replicates,
    }


def from_dict(fields: Mapping[str, Any]) -> GeneratorState:
    if not isinstance(fields, Mapping):
        raise TypeError(
            "a generator state is read from the dict that `to_dict` gave, not from "
            f"{type(fields).__name__}"
        )
    if fields.get("version", _VERSION) != _VERSION:
        raise ValueError(
            f"the generator state has version {fields['version']!r}, and this release "
            f"of Kybos reads version {_VERSION}"
        )
    if missing := [name for name in _FIELDS if name not in fields]:
        raise ValueError(f"the generator state lacks `{missing[0]}`")
    if unknown := [name for name in fields if name not in _FIELDS]:
        raise ValueError(f"a generator state has no field {unknown[0]!r}")
    seed, stream, position, children = (_read_word(fields, name) for name in _WORDS)
    return _native.make_state(
        seed, stream, position, children, fields["engine"], fields["replicates"]
    )


def _read_word(fields: Mapping[str, Any], name: str) -> int:
    text = fields[name]
    if not (isinstance(text, str) and text.isascii() and text.isdecimal()):
        raise ValueError(
            f"the generator state's `{name}` must be a string of digits, not {text!r}"
        )
    return int(text)

"""A generator's words, for NumPy's own distributions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self, SupportsIndex

import numpy as np

from kybos import _native
from kybos._generator import Generator
from kybos._native import GeneratorState

_NAME = "kybos.BitGenerator"
_FIELDS = ("seed", "stream", "position", "children")


class BitGenerator(np.random.BitGenerator):
    """Lets `numpy.random.Generator` draw from the words of a Kybos stream.

    They are the words of `Generator.bits`. A 64-bit value takes two, the low one first,
    and a double takes the top 53 bits of that.

    Args:
        seed: An integer in [0, 2**64). Left out, the operating system gives one. A
            `SeedSequence` gives its first 64 bits.
        stream: The number of the stream, also in [0, 2**64).

    Example:
        >>> numpys = np.random.Generator(kb.BitGenerator(42))
        >>> numpys.standard_t(5, size=10).shape
        (10,)
    """

    __module__ = "kybos"
    _words: _native.WordReader

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # NumPy's generators keep its address, so it is never replaced.
        self = super().__new__(cls)
        self._words = _native.WordReader()
        return self

    def __init__(
        self,
        seed: SupportsIndex | np.random.SeedSequence | None = None,
        *,
        stream: SupportsIndex = 0,
    ) -> None:
        sequence = None
        if isinstance(seed, np.random.SeedSequence):
            sequence, seed = seed, int(seed.generate_state(1, np.uint64)[0])
        state = Generator(seed, stream=stream).get_state()
        # SciPy makes its child generators from the sequence.
        super().__init__(
            sequence or np.random.SeedSequence(state.seed, spawn_key=(state.stream,))
        )
        self._words.state = state
        self._words.plug_into(self.capsule)

    @property
    def state(self) -> Mapping[str, Any]:
        with self.lock:
            state = self._words.state
        return {
            "bit_generator": _NAME,
            "version": _native.stream_version(),
            "state": {field: getattr(state, field) for field in _FIELDS},
        }

    @state.setter
    def state(self, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping) or value.get("bit_generator") != _NAME:
            raise ValueError(f"the state must be that of a {_NAME}")
        if value["version"] != _native.stream_version():
            raise ValueError(
                f"the state has the stream version {value['version']}, and this "
                f"release of Kybos has {_native.stream_version()}"
            )
        state = _native.make_state(*(value["state"][field] for field in _FIELDS))
        with self.lock:
            self._words.state = state

    def advance(self, delta: SupportsIndex) -> Self:
        """Skips some words, and returns this bit generator.

        Args:
            delta: The number of 32-bit words to skip.
        """
        with self.lock:
            self._words.state = _at(self._words.state).advance(delta).get_state()
        return self

    def spawn(self, n_children: int) -> list[Self]:
        """The children that `Generator.spawn` gives.

        Args:
            n_children: How many to make.
        """
        with self.lock:
            parent = _at(self._words.state)
            states = [child.get_state() for child in parent.spawn(n_children)]
            self._words.state = parent.get_state()
        return [type(self)(state.seed, stream=state.stream) for state in states]

    def __reduce__(self) -> Any:
        return type(self), (0,), self.__getstate__()


def _at(state: GeneratorState) -> Generator:
    generator = Generator(0)
    generator.set_state(state)
    return generator

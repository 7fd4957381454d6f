"""The host's source of random numbers."""

from __future__ import annotations

from typing import Any, Self, SupportsIndex

from kybos import _native
from kybos._native import Device, GeneratorState, Queue


class Generator(_native.GeneratorBase):
    """A seed, a stream, a position and a count of children.

    Both `seed` and `stream` lie in [0, 2**64); without a seed, the operating
    system gives one. `device` only says where output goes. Any thread may use a
    generator, and a copy or a pickle of one is independent of it.
    """

    def __init__(
        self,
        seed: SupportsIndex | None = None,
        *,
        stream: SupportsIndex = 0,
        device: str | Device | Queue | None = None,
    ) -> None:
        super().__init__(seed, stream)
        self._placement = (
            device if device is None or isinstance(device, Queue) else Device(device)
        )

    @property
    def device(self) -> Device | None:
        """Where output goes; `None` means the current device."""
        placement = self._placement
        return placement.device if isinstance(placement, Queue) else placement

    def clone(self) -> Self:
        """A generator that will draw what this one would."""
        return self._with_state(self.get_state())

    def spawn(self, n: SupportsIndex) -> list[Self]:
        """Independent children, which are new at each call."""
        return [self._with_state(state) for state in _native.spawn_states(self, n)]

    def fold_in(self, x: SupportsIndex) -> Self:
        """A generator that depends on the seed, the stream and `x` alone."""
        return self._with_state(_native.fold_in_state(self, x))

    def _with_state(self, state: GeneratorState) -> Self:
        generator = type(self).__new__(type(self))
        generator.__setstate__((state, self.__dict__))
        return generator

    def __copy__(self) -> Self:
        return self.clone()

    def __reduce__(self) -> Any:
        return _native.reduce_by_state(self)

    def __getstate__(self) -> tuple[GeneratorState, dict[str, Any]]:
        return self.get_state(), self.__dict__ | {"_placement": self.device}

    def __setstate__(self, stored: tuple[GeneratorState, dict[str, Any]]) -> None:
        super().__init__(0, 0)
        self.set_state(stored[0])
        self.__dict__.update(stored[1])

    def __repr__(self) -> str:
        state = self.get_state()
        device = f", device={self.device.filter_string!r}" if self.device else ""
        return (
            f"<Generator seed={state.seed}, stream={state.stream}, "
            f"position={state.position}{device}>"
        )

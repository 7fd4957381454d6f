"""The host's source of random numbers."""

from __future__ import annotations

from typing import Any, Literal, Self, SupportsIndex

from numpy.typing import DTypeLike

from kybos import _draws, _native, _seeds
from kybos._native import Device, GeneratorState, Queue
from kybos._types import as_default_float, f32, f64


class Generator(_draws.Generator):
    """Makes random arrays and numbers, and gives launches their streams.

    Each value and each launch advances its position by 1, and a call that raises
    advances nothing. Any thread may use a generator, and a copy or a pickle of one is
    independent of it.

    A draw's parameters may be arrays, which broadcast. It gives an `Array` with the
    shape `size`, or else with the parameters' shape. With neither, it gives a Python
    number. With `out`, it fills and returns that array.

    Floats have the type of `dtype` or `out`. Without those they are f64 if a parameter
    has that type, else f32 if one has that, and else `default_float`.

    Args:
        seed: An integer in [0, 2**64). Left out, the operating system gives one.
        stream: The number of the stream, also in [0, 2**64).
        engine: How the random bits are made. "sfc64" is the faster, and "philox" gives
            those of cuRAND.
        device: A selector, a `Device` or a `Queue` for new arrays. It changes no value.
        default_float: The type of a float draw that nothing else decides. It is f32 if
            left out.

    Example:
        >>> generator = kb.Generator(42)
        >>> generator.normal(size=(1000, 3)).shape
        (1000, 3)
        >>> 1 <= generator.integers(1, 7) <= 6
        True
    """

    def __init__(
        self,
        seed: SupportsIndex | None = None,
        *,
        stream: SupportsIndex = 0,
        engine: Literal["philox", "sfc64"] = "philox",
        device: str | Device | Queue | None = None,
        default_float: DTypeLike | None = None,
    ) -> None:
        if str(engine) == "sobol":
            raise ValueError("Sobol points come from `kb.Sobol(seed)`")
        super().__init__(seed, stream, engine)
        self._default_float = f64 if as_default_float(default_float) is f64 else f32
        self._placement = (
            device if device is None or isinstance(device, Queue) else Device(device)
        )

    @property
    def device(self) -> Device | None:
        """Where output goes; `None` means the current device."""
        placement = self._placement
        return placement.device if isinstance(placement, Queue) else placement

    @property
    def engine(self) -> str:
        """How the generator, and the items of its launches, make their words."""
        return self.get_state().engine

    def _float_type(self, out: Any, *parameters: Any) -> type | None:
        if self._default_float is f32 or out is not None:
            return None
        # By name, as a tensor's dtype is not NumPy's.
        names = (str(getattr(x, "dtype", "")) for x in parameters)
        return None if any(name.endswith("float32") for name in names) else f64

    def clone(self) -> Self:
        """A generator that will draw what this one would.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.clone().random() == generator.random()
            True
        """
        return self._with_state(self.get_state())

    def spawn(self, n: SupportsIndex) -> list[Self]:
        """Independent children, which are new at each call.

        Args:
            n: How many to make.

        Example:
            >>> first, second = kb.Generator(1).spawn(2)
        """
        return [self._with_state(state) for state in _native.spawn_states(self, n)]

    def fold_in(self, x: SupportsIndex) -> Self:
        """A generator that depends on the seed, the stream and `x` alone.

        Args:
            x: An integer, such as the number of an epoch.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.fold_in(3).random() == generator.fold_in(3).random()
            True
        """
        return self._with_state(_native.fold_in_state(self, x))

    def _with_state(self, state: GeneratorState) -> Self:
        generator = type(self).__new__(type(self))
        generator.__setstate__((state, self._attributes(self._placement)))
        return generator

    def _attributes(self, placement: Device | Queue | None) -> dict[str, Any]:
        # Only f64 is stored, so other pickles are as they always were.
        floats = {"_default_float": f64} if self._default_float is f64 else {}
        return self.__dict__ | floats | {"_placement": placement}

    def __copy__(self) -> Self:
        return self.clone()

    def __reduce__(self) -> Any:
        return _native.reduce_by_state(self)

    def __getstate__(self) -> tuple[GeneratorState, dict[str, Any]]:
        return self.get_state(), self._attributes(self.device)

    def __setstate__(self, stored: tuple[GeneratorState, dict[str, Any]]) -> None:
        super().__init__(0, 0)
        self.set_state(stored[0])
        for name, value in ({"_default_float": f32} | stored[1]).items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        state = self.get_state()
        engine = "" if state.engine == "philox" else f", engine={state.engine!r}"
        device = f", device={self.device.filter_string!r}" if self.device else ""
        floats = ", default_float=kb.f64" if self._default_float is f64 else ""
        return (
            f"<Generator seed={state.seed}, stream={state.stream}, "
            f"position={state.position}{engine}{device}{floats}>"
        )


def default_rng(seed: _seeds.SeedLike | Generator = None) -> Generator:
    """A generator with NumPy's habits: the fast engine, and floats in f64.

    The values are not those that NumPy would draw.

    Args:
        seed: Anything that `numpy.random.default_rng` takes. An integer below 2**64
            gives `Generator(seed, engine="sfc64", default_float=kb.f64)`, and a
            `kb.Generator` is returned as it is. One of NumPy's generators gives two of
            its words as the seed and the stream, and so advances.

    Example:
        >>> kb.default_rng(1).normal(size=3).dtype
        dtype('float64')
    """
    if isinstance(seed, Generator):
        return seed
    key, stream = _seeds.read_seed(seed)
    return Generator(key, stream=stream, engine="sfc64", default_float=f64)

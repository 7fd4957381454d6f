"""The seeds that NumPy takes, as a seed and a stream."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SeedLike: TypeAlias = (
    "ArrayLike | np.random.SeedSequence | np.random.BitGenerator"
    " | np.random.Generator | np.random.RandomState | None"
)


def read_seed(seed: Any) -> tuple[int | None, int]:
    """Leaves the seed to the operating system if there is none."""
    if seed is None:
        return None, 0
    if isinstance(seed, int | np.integer) and 0 <= seed < 2**64:
        return operator.index(seed), 0
    random = np.random
    words: Any
    if isinstance(seed, random.RandomState):
        # NumPy 2.1's `default_rng` does not take one.
        seed = seed._bit_generator
    if isinstance(seed, random.Generator | random.BitGenerator):
        words = random.default_rng(seed).integers(2**64, size=2, dtype=np.uint64)
    elif isinstance(seed, random.bit_generator.ISeedSequence):
        words = seed.generate_state(2, np.uint64)
    else:
        words = _sequence_of(seed).generate_state(2, np.uint64)
    return int(words[0]), int(words[1])


def _sequence_of(seed: Any) -> np.random.SeedSequence:
    try:
        return np.random.SeedSequence(seed)
    except (TypeError, ValueError) as error:
        raise type(error)(
            "a seed is an integer that is not negative, a sequence of them, a "
            f"SeedSequence or a generator, and not {seed!r}"
        ) from None

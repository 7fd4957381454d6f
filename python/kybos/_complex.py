"""Complex numbers, which a launch passes as their real and imaginary parts."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def part_type(kind: Any) -> type | None:
    """The float type of a complex type's two parts, or None for anything else."""
    kind = kind.type if isinstance(kind, np.dtype) else kind
    if kind is np.complex64:
        return np.float32
    return np.float64 if kind is complex or kind is np.complex128 else None


@dataclasses.dataclass(frozen=True)
class ComplexParts:
    """A kernel's complex result. Each part is what a real result would give."""

    real: Any
    imag: Any

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the two parts are stored apart, so NumPy needs a copy")
        real, imag = np.asarray(self.real), np.asarray(self.imag)
        if real.dtype.kind != "f":
            raise TypeError(
                f"these parts are not numbers, but {type(self.real).__name__}s; "
                "read `.real` and `.imag`"
            )
        # `real + 1j * imag` would make a NaN of an infinity.
        whole = np.empty(real.shape, np.result_type(real, np.complex64))
        whole.real, whole.imag = real, imag
        return np.asarray(whole, dtype)

    def __complex__(self) -> complex:
        return complex(self.real, self.imag)

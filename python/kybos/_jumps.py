"""Two ways to take a derivative past a jump: docs/gradients.md."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

_Value = TypeVar("_Value")


def stop_gradient(x: _Value) -> _Value:
    """`x`, which a gradient treats as a constant. It costs nothing.

    A comparison or a rounding of the result is not reported as a jump, so this is
    also your word that a jump is harmless.
    """
    return x


def smooth_step(x: Any, width: Any) -> Any:
    """A smooth stand-in for `x > 0`: 0 up to `-width / 2`, and 1 from `width / 2` on.

    Between those it is `3t² - 2t³`, where `t = x / width + 1/2`.
    """
    if not np.all(width > 0):
        raise ValueError("smooth_step: `width` must be positive")
    t = np.clip(x / width + 0.5, 0.0, 1.0)
    return t * t * (3 - 2 * t)

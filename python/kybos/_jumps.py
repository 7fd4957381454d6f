"""Two ways to take a derivative past a jump: docs/gradients.md."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

_Value = TypeVar("_Value")


def stop_gradient(x: _Value) -> _Value:
    """Gives `x`, which a gradient then treats as a constant. It costs nothing.

    A comparison or a rounding of the result is not reported as a jump, so this is
    also your word that a jump is harmless.

    Args:
        x: A number, an array, a tuple or a record.

    Example:
        >>> @kb.kernel
        ... def hinge(x: float):
        ...     return 3 * x if kb.stop_gradient(x) > 0 else 0.0
        >>> hinge.sample(1, 2.0).grad("x")["x"].value
        3.0
    """
    return x


def smooth_step(x: Any, width: Any) -> Any:
    """A smooth stand-in for `x > 0`: 0 up to `-width / 2`, and 1 from `width / 2` on.

    Between those it is `3t² - 2t³`, where `t = x / width + 1/2`. Unlike the
    comparison it has a derivative, so a gradient can pass through it.

    Args:
        x: A number, or outside kernels also an array.
        width: The length of the interval over which it rises, which must be positive.
            A narrower step gives a gradient less bias and a larger error.

    Example:
        >>> kb.smooth_step(np.array([-1.0, 0.0, 0.5, 1.0]), 2.0).tolist()
        [0.0, 0.5, 0.84375, 1.0]
    """
    if not np.all(width > 0):
        raise ValueError("smooth_step: `width` must be positive")
    t = np.clip(x / width + 0.5, 0.0, 1.0)
    return t * t * (3 - 2 * t)

"""Compiles the gradients of samples, each once."""

from __future__ import annotations

from collections.abc import Sequence

from kybos import _native
from kybos._diagnostics import quoting_source

_METHODS = ("pathwise", "score")
_MODES = {None: None, "forward": False, "reverse": True}
_MAX_KERNELS = 256

_kernels: dict[object, _native.GradientKernel] = {}


def kernel_for(
    flat: _native.FlatSample, names: Sequence[str], method: str, mode: str | None
) -> _native.GradientKernel:
    for name in names:
        if not isinstance(name, str):
            raise TypeError(
                'give the names of parameters, as in `s.grad("spot", "vol")`, not '
                + type(name).__name__
            )
    if method not in _METHODS:
        raise ValueError(f'method must be "pathwise" or "score", not {method!r}')
    if mode not in tuple(_MODES):
        raise ValueError(f'mode must be "forward", "reverse" or None, not {mode!r}')
    key = flat.identity, tuple(names), method, mode
    if (kernel := _kernels.get(key)) is None:
        with quoting_source():
            kernel = flat.differentiate(names, method == "score", _MODES[mode])
        if len(_kernels) >= _MAX_KERNELS:
            _kernels.clear()
        _kernels[key] = kernel
    return kernel

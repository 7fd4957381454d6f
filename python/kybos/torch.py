"""Kernels as operators of PyTorch: docs/frameworks.md."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from kybos._native import Array
from kybos._operators.calls import Call, Operator, Wrapper
from kybos._operators.torch_library import TO_NUMPY, Map

__all__ = ["op"]

_SYMBOLS = {torch.SymBool: bool, torch.SymInt: int, torch.SymFloat: float}
_NUMBERS = {bool: torch.bool, int: torch.int64, float: torch.float64}


def _as_tensor(number: Any) -> Any:
    """On the CPU, where a launch reads it without waiting for a GPU."""
    kinds = (kind for kind in _NUMBERS if isinstance(number, kind))
    dtype = _NUMBERS[_SYMBOLS.get(type(number)) or next(kinds)]
    if type(number) is int and number >= 2**63:
        dtype = torch.uint64
    return torch.full((), number, dtype=dtype, device="cpu")


class _Operator(Operator):
    def as_array(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value
        if isinstance(value, Array):
            return torch.from_dlpack(value)
        if isinstance(value, np.ndarray | np.generic):
            return torch.as_tensor(value)
        raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")

    def as_default_float(self, number: Any) -> Any:
        return torch.full((), number)

    def dtype_of(self, array: Any) -> np.dtype[Any]:
        if array.dtype not in TO_NUMPY:
            raise TypeError(f"Kybos has no type for {array.dtype}; convert the tensor")
        return TO_NUMPY[array.dtype]

    def traced_type(self, value: Any) -> type | None:
        return _SYMBOLS.get(type(value))

    def broadcast_shapes(self, *shapes: Any) -> Any:
        return shapes[0] if len(shapes) == 1 else torch.broadcast_shapes(*shapes)

    def broadcast_to(self, array: Any, shape: Any) -> Any:
        return array if array.shape == shape else array.expand(shape)

    def as_count(self, items: Any) -> Any:
        return items if isinstance(items, torch.SymInt) else super().as_count(items)

    def apply(self, call: Call, key: Any) -> Sequence[Any]:
        if key is None and call.plan.native.takes_rng:
            key = torch.randint(2**63 - 1, (2,), device="cpu")
        elif key is None:
            key = torch.zeros(2, dtype=torch.int64, device="cpu")
        elif not isinstance(key, torch.Tensor) or (
            key.dtype != torch.int64 or key.shape != (2,)
        ):
            raise TypeError(
                "`key` must be an int64 tensor of two elements, such as "
                "`torch.tensor([seed, 0])`"
            )
        operands = [
            x if isinstance(x, torch.Tensor) else _as_tensor(x) for x in call.operands
        ]
        results: Sequence[Any] = Map.apply(
            call.plan.name, call.first, call.length, key, *operands
        )
        return results


def op(function: Any, /, *, engine: str = "philox") -> Callable[..., Any]:
    """Makes a kernel or a `@kb.vectorize` function an operator of PyTorch.

    The operator works in the tensors' own memory and has a backward pass, which makes
    the same draws again. It can be part of a function under `torch.compile`.

    Args:
        function: A `@kb.kernel` that writes none of its arguments, or a
            `@kb.vectorize` function.
        engine: How the draws are made: `"philox"`, or the faster `"sfc64"`.

    Returns:
        For a kernel, a function `op(items, *args, key=None)` that gives what `map`
        would, as tensors. For a vectorized function, `op(*tensors, key=None)`. The key
        is an int64 tensor of two elements, which decides the draws. Left out, it is
        drawn from PyTorch's generator, so `torch.manual_seed` decides them.

    Example:
        >>> import torch, kybos.torch
        >>> @kb.vectorize
        ... def dropout(rng: kb.Rng, x, rate):
        ...     return 0 if rng.bernoulli(rate) else x / (1 - rate)
        >>> x = torch.ones(100, requires_grad=True)
        >>> y = kybos.torch.op(dropout)(x, 0.5)
        >>> y.sum().backward()
        >>> torch.equal(x.grad, y)
        True
    """
    if (version := torch.__version__) < "2.8":
        raise ImportError(f"kybos.torch needs PyTorch 2.8 or later, not {version}")
    operator = _Operator(function, engine)

    def call(bounds: Any, /, *args: Any, **kwargs: Any) -> Any:
        items = (range(*bounds),) if bounds else ()
        return operator.call(*items, *args, **kwargs)

    # `torch.compile` then records the operators that it calls, and not the front end.
    recorded = torch._dynamo.nonstrict_trace(call)

    def take_range_apart(*args: Any, key: Any = None, **kwargs: Any) -> Any:
        """The compiler passes such a function no `range`, and an old one no None."""
        if key is not None:
            kwargs["key"] = key
        if args and isinstance(items := args[0], range):
            return recorded((items.start, items.stop, items.step), *args[1:], **kwargs)
        return recorded((), *args, **kwargs)

    traced = torch._dynamo.dont_skip_tracing(take_range_apart)
    return Wrapper(traced).standing_for(op, function, engine)

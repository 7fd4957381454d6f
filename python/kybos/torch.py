"""Kernels as operators of PyTorch: docs/frameworks.md.

All of them go through two custom operators, `kybos::map` and its vector-Jacobian
product `kybos::product`, whose first argument names the compiled kernel. Each axis of
the key before its last is a batch, with which the operands and the outputs start too.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes  # noqa: F401  (It teaches NumPy the name "bfloat16".)
import numpy as np
import torch

from kybos._native import Array
from kybos._operators.calls import Call, Operator
from kybos._operators.plans import Plan, plan_named

__all__ = ["op"]

_NAMES = (
    "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 "
    "float16 bfloat16 float32 float64"
)
_TO_TORCH = {np.dtype(name): getattr(torch, name) for name in _NAMES.split()}
_TO_NUMPY = {theirs: ours for ours, theirs in _TO_TORCH.items()}
_SYMBOLS = {torch.SymBool: bool, torch.SymInt: int, torch.SymFloat: float}
_NUMBERS = {bool: torch.bool, int: torch.int64, float: torch.float64}
_CALL = "str plan, int first, SymInt count, Tensor[] operands, Tensor key"


def _device_of(plan: Plan, operands: Sequence[Any], key: Any) -> Any:
    """That of the arrays. Numbers, and the key, may stay on the CPU."""
    devices = {x.device for x in (*operands, key)} - {torch.device("cpu")}
    device = next(iter(devices), torch.device("cpu"))
    for parameter, operand in zip(plan.parameters, operands, strict=False):
        if parameter.rank is not None and operand.device != device:
            raise ValueError(
                f"`{parameter.name}` is on {operand.device}, but another tensor is on "
                f"{device}; move it with `to`"
            )
    return device


def _empty_results(
    name: str, first: int, count: int, operands: list[Any], key: Any
) -> list[Any]:
    plan = plan_named(name)
    device = _device_of(plan, operands, key)
    return [
        torch.empty(*key.shape[:-1], count, *shape, dtype=_TO_TORCH[x], device=device)
        for x, shape in plan.results
    ]


def _empty_gradients(
    name: str,
    first: int,
    count: int,
    operands: list[Any],
    key: Any,
    inputs: list[int],
    results: list[int],
) -> list[Any]:
    plan, batch = plan_named(name), key.shape[:-1]
    device = _device_of(plan, operands, key)
    dtypes = plan.product(tuple(inputs), tuple(results)).gradient_dtypes

    def empty(place: int, dtype: np.dtype[Any] | None) -> Any:
        operand = operands[place]
        shape = plan.gradient_shape(place, operand.shape[len(batch) :], count)
        wide = torch.promote_types(operand.dtype, torch.float32)
        own = wide if dtype is None else _TO_TORCH[dtype]
        return torch.empty((*batch, *shape), dtype=own, device=device)

    return list(map(empty, inputs, dtypes))


def _fill(
    native: Any, first: int, count: int, operands: list[Any], key: Any, outputs: Any
) -> Any:
    native.run(first, count, key, [x.detach() for x in operands], outputs)
    return outputs


def _run_map(name: str, *call: Any) -> Any:
    return _fill(plan_named(name).native, *call, _empty_results(name, *call))  # type: ignore[call-arg]


def _run_product(name: str, *call: Any) -> Any:
    product = plan_named(name).product(*map(tuple, call[4:]))
    return _fill(product, *call[:4], _empty_gradients(name, *call))  # type: ignore[call-arg]


def _batched(
    operator: Any, info: Any, axes: Any, /, *call: Any
) -> tuple[list[Any], list[int]]:
    def leading(tensor: Any, axis: int | None) -> Any:
        return tensor.unsqueeze(0) if axis is None else tensor.movedim(axis, 0)

    operands, key = list(map(leading, call[3], axes[3])), leading(call[4], axes[4])
    key = key.expand(info.batch_size, *key.shape[1:])
    outputs = operator(*call[:3], operands, key, *call[5:])
    return outputs, [0] * len(outputs)


def _define(name: str, more: str, run: Any, fake: Any) -> Any:
    operator = torch.library.custom_op(
        f"kybos::{name}", run, mutates_args=(), schema=f"({_CALL}{more}) -> Tensor[]"
    )
    operator.register_fake(fake)
    operator.register_vmap(functools.partial(_batched, operator))
    return operator


_map = _define("map", "", _run_map, _empty_results)
_product = _define(
    "product", ", int[] inputs, int[] results", _run_product, _empty_gradients
)


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    """The backward pass draws again from the key, so no draw is stored."""
    *ctx.call, operands, key = inputs
    ctx.save_for_backward(*operands, key)
    ctx.set_materialize_grads(False)


def _backward(ctx: Any, cotangents: Sequence[Any]) -> tuple[Any, ...]:
    *operands, key = ctx.saved_tensors
    inputs = [j for j, is_needed in enumerate(ctx.needs_input_grad[3]) if is_needed]
    results = [
        j for j, x in enumerate(cotangents) if x is not None and x.is_floating_point()
    ]
    gradients = [None] * len(operands)
    if results:
        passed = [*operands, *(cotangents[j] for j in results)]
        found = _product(*ctx.call, passed, key, inputs, results)
        for j, gradient in zip(inputs, found, strict=True):
            gradients[j] = gradient.sum_to_size(operands[j].shape).to(operands[j].dtype)
    return None, None, None, gradients, None


_map.register_autograd(_backward, setup_context=_save)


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

    def dtype_of(self, array: Any) -> np.dtype[Any]:
        if array.dtype not in _TO_NUMPY:
            raise TypeError(f"Kybos has no type for {array.dtype}; convert the tensor")
        return _TO_NUMPY[array.dtype]

    def traced_type(self, value: Any) -> type | None:
        return _SYMBOLS.get(type(value))

    def broadcast_shapes(self, *shapes: Any) -> Any:
        return torch.broadcast_shapes(*shapes)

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
        results: list[Any] = _map(
            call.plan.name, call.first, call.length, operands, key
        )
        return results


def op(function: Any, /, *, engine: str = "philox") -> Callable[..., Any]:
    """Makes a kernel or a `@kb.vectorize` function an operator of PyTorch.

    That of a kernel is called as `op(items, *args, key=None)` and gives what `map`
    would. That of a vectorized function is called as `op(*tensors, key=None)`.

    `key` is an int64 tensor of two elements, a seed and a stream. Left out, it is drawn
    from PyTorch's generator. The backward pass repeats the forward pass's draws.
    """
    operator = _Operator(function, engine)

    def call(*args: Any, key: Any = None, **kwargs: Any) -> Any:
        return operator.call(*args, key=key, **kwargs)

    call.__name__ = call.__qualname__ = operator.name
    call.__doc__ = function.__doc__
    # `torch.compile` then records the operators that it calls, and not the front end.
    traceable: Callable[..., Any] = torch.compiler.nonstrict_trace(call)
    return traceable

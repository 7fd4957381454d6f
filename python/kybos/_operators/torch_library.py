"""The custom operator `kybos::map`, and its vector-Jacobian product `kybos::product`.

Their first argument names the compiled kernel. Each axis of the key before its last is
a batch, with which the operands and the outputs start too.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Sequence
from typing import Any, NoReturn

import ml_dtypes  # noqa: F401  (It teaches NumPy the name "bfloat16".)
import numpy as np
import torch

from kybos._operators.plans import Plan, plan_named

_NAMES = (
    "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 "
    "float16 bfloat16 float32 float64"
)
TO_TORCH = {np.dtype(name): getattr(torch, name) for name in _NAMES.split()}
TO_NUMPY = {theirs: ours for ours, theirs in TO_TORCH.items()}
_CPU = torch.device("cpu")
_CALL = "str plan, int first, SymInt count, Tensor[] operands, Tensor key"


def _device_of(plan: Plan, operands: Sequence[Any], key: Any) -> Any:
    """That of the arrays. Numbers, and the key, may stay on the CPU."""
    devices = {x.device for x in (*operands, key)} - {_CPU}
    device = next(iter(devices), _CPU)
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
        torch.empty(*key.shape[:-1], count, *shape, dtype=TO_TORCH[x], device=device)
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
        own = wide if dtype is None else TO_TORCH[dtype]
        return torch.empty((*batch, *shape), dtype=own, device=device)

    return list(map(empty, inputs, dtypes))


def _fill(outputs: list[Any], native: Any, call: Sequence[Any]) -> list[Any]:
    first, count, operands, key = call[:4]
    # PyTorch shares a tensor, and orders its stream, only on the current device.
    with torch.cuda.device_of(outputs[0]):
        native.run(first, count, key, [x.detach() for x in operands], outputs)
    return outputs


def _run_map(name: str, *call: Any) -> list[Any]:
    return _fill(_empty_results(name, *call), plan_named(name).native, call)


def _run_product(name: str, *call: Any) -> list[Any]:
    product = plan_named(name).product(*map(tuple, call[4:]))
    return _fill(_empty_gradients(name, *call), product, call)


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
    path, schema = f"kybos::{name}", f"({_CALL}{more}) -> Tensor[]"
    torch.library.define(path, schema, tags=torch.Tag.pt2_compliant_tag)
    torch.library.impl(path, "default", run)
    torch.library.register_fake(path, fake)
    operator = getattr(torch.ops.kybos, name).default
    torch.library.register_vmap(path, functools.partial(_batched, operator))
    return operator


_map = _define("map", "", _run_map, _empty_results)
_product = _define(
    "product", ", int[] inputs, int[] results", _run_product, _empty_gradients
)


def _refuse_forward_mode(*_: Any) -> NoReturn:
    raise NotImplementedError("a Kybos operator has no forward mode; use reverse mode")


def _refuse_second_derivative(*_: Any) -> NoReturn:
    raise NotImplementedError("a Kybos operator has no second derivative")


def _save(
    ctx: Any, name: str, first: int, count: int, key: Any, *operands: Any
) -> None:
    """The backward pass draws again from the key, so no draw is stored."""
    ctx.call = name, first, count
    ctx.save_for_backward(key, *operands)
    ctx.set_materialize_grads(False)


def _pull_back(ctx: Any, needs: Sequence[bool], cotangents: Sequence[Any]) -> list[Any]:
    key, *operands = ctx.saved_tensors
    inputs = [j for j, is_needed in enumerate(needs) if is_needed]
    results = [
        j for j, x in enumerate(cotangents) if x is not None and x.is_floating_point()
    ]
    gradients = [None] * len(operands)
    if results:
        weights = (cotangents[j] for j in results)
        found = _Product.apply(*ctx.call, key, inputs, results, *operands, *weights)
        for j, gradient in zip(inputs, found, strict=True):
            gradients[j] = gradient.sum_to_size(operands[j].shape).to(operands[j].dtype)
    return gradients


# An operator's own formula serves a graph that holds it, such as an exported one. But
# `torch.func` refuses that formula, and forward mode would take it for a constant. So
# calls go through the two functions below.
torch.library.register_autograd(
    _map,
    lambda ctx, cotangents: (
        *[None] * 3,
        _pull_back(ctx, ctx.needs_input_grad[3], cotangents),
        None,
    ),
    setup_context=lambda ctx, inputs, output: _save(
        ctx, *inputs[:3], inputs[4], *inputs[3]
    ),
)
torch.library.register_autograd(_product, _refuse_second_derivative)


def _with_signature(forward: Any) -> Any:
    """PyTorch asks for it in each call, and it is slow to work out."""
    forward.__signature__ = inspect.signature(forward)
    return forward


class Map(torch.autograd.Function):  # type: ignore[misc]
    """Takes the plan's name, the first item, their count, the key and the operands."""

    generate_vmap_rule = True
    jvp = staticmethod(_refuse_forward_mode)

    @staticmethod
    @_with_signature
    def forward(*call: Any) -> tuple[Any, ...]:
        return tuple(_map(*call[:3], call[4:], call[3]))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        _save(ctx, *inputs)

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> tuple[Any, ...]:
        return *[None] * 4, *_pull_back(ctx, ctx.needs_input_grad[4:], cotangents)


class _Product(torch.autograd.Function):  # type: ignore[misc]
    """As `Map`, with the places of the inputs and the results before the operands."""

    generate_vmap_rule = True
    jvp = backward = staticmethod(_refuse_second_derivative)

    @staticmethod
    @_with_signature
    def forward(*call: Any) -> tuple[Any, ...]:
        return tuple(_product(*call[:3], call[6:], *call[3:6]))

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        pass

"""Kernels as operators of JAX, through XLA's foreign functions: docs/frameworks.md."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero

from kybos import _native
from kybos._operators.calls import Call, Operator, Wrapper
from kybos._operators.plans import is_float

__all__ = ["op"]

_TARGET = "kybos_operator"
_NUMBERS = {"b": bool, "i": int, "f": float}

for _platform, _handler in _native.xla_handlers().items():
    jax.ffi.register_ffi_target(_TARGET, _handler, platform=_platform)


def _varying_alike(*values: Any) -> Sequence[Any]:
    """In `shard_map`, a call's values must all be typed as differing between shards
    if one does. JAX does not see to that for a foreign function."""
    if not jax.sharding.get_abstract_mesh().manual_axes:
        return values
    axes = [jax.typeof(x).manual_axis_type.varying for x in values]
    every = frozenset().union(*axes)
    return [
        jax.lax.pcast(x, tuple(every - own), to="varying")
        for x, own in zip(values, axes, strict=True)
    ]


def _launch(native: _native.Operator, call: Call, outputs: Any, *operands: Any) -> Any:
    """The first operand is the key."""
    native.publish()
    # The handler loops over the leading axes that `vmap` adds.
    launch = jax.ffi.ffi_call(_TARGET, outputs, vmap_method="expand_dims")
    first, count = np.int64(call.first), np.int64(call.length)
    found = launch(*operands, operator=native.name, first=first, count=count)
    return _varying_alike(operands[0], *found)[1:]


def _typed_like(operand: Any, gradient: Any) -> Any:
    if gradient.shape != operand.shape:
        gradient = gradient.sum(keepdims=True)
    # On a mesh with explicit axes, the sharding is part of the type.
    if any((sharding := jax.typeof(operand).sharding).spec):
        gradient = jax.sharding.reshard(gradient, sharding)
    return gradient.astype(operand.dtype)


def _differentiable(call: Call) -> Any:
    """A function of the key and the operands. It keeps no operand of the call."""
    plan, call = call.plan, call._replace(operands=[])

    def run(*operands: Any) -> Any:
        outputs = [
            jax.ShapeDtypeStruct((call.length, *shape), dtype)
            for dtype, shape in plan.results
        ]
        return tuple(_launch(plan.native, call, outputs, *operands))

    def forward(*primals: Any) -> Any:
        values = [jnp.asarray(x.value) for x in primals]
        # Only the structure of what is saved stays static, so it holds the flags.
        return run(*values), (values, [() if x.perturbed else None for x in primals])

    def backward(saved: Any, cotangents: Sequence[Any]) -> tuple[Any, ...]:
        (key, *operands), (_, *flags) = saved
        inputs = tuple(
            j
            for j, flag in enumerate(flags)
            if flag is not None and is_float(operands[j].dtype)
        )
        results = tuple(
            j
            for j, x in enumerate(cotangents)
            if not isinstance(x, SymbolicZero) and is_float(plan.results[j][0])
        )
        gradients = [None] * len(operands)
        if inputs and results:
            product = plan.product(inputs, results)
            outputs = [
                jax.ShapeDtypeStruct(
                    plan.gradient_shape(j, operands[j].shape, call.length),
                    jnp.promote_types(operands[j].dtype, np.float32)
                    if dtype is None
                    else dtype,
                )
                for j, dtype in zip(inputs, product.gradient_dtypes, strict=True)
            ]
            weights = (cotangents[j] for j in results)
            found = _launch(product, call, outputs, key, *operands, *weights)
            for j, gradient in zip(inputs, found, strict=True):
                gradients[j] = _typed_like(operands[j], gradient)
        return None, *gradients

    function = jax.custom_vjp(run)
    function.defvjp(forward, backward, symbolic_zeros=True)
    return function


def _words_of(key: Any) -> Any:
    is_array = isinstance(key, jax.Array | np.ndarray)
    if is_array and jax.dtypes.issubdtype(key.dtype, jax.dtypes.prng_key):
        key = jax.random.key_data(key)
    if not is_array or key.dtype != np.uint32 or key.shape not in ((2,), (4,)):
        raise TypeError(
            "`key` must be one JAX key, such as `jax.random.key(0)`; for several, use "
            "`jax.vmap`"
        )
    return key


class _Operator(Operator):
    def as_array(self, value: Any) -> Any:
        if isinstance(value, jax.Array):
            return value
        if isinstance(value, np.ndarray | np.generic | _native.Array):
            return jnp.asarray(np.asarray(value))
        raise TypeError(f"expected an array or a number, not {type(value).__name__}")

    def as_default_float(self, number: Any) -> Any:
        return jnp.asarray(number, jnp.result_type(float))

    def dtype_of(self, array: Any) -> np.dtype[Any]:
        dtype: np.dtype[Any] = array.dtype
        return dtype

    def traced_type(self, value: Any) -> type | None:
        is_weak = isinstance(value, jax.Array) and value.weak_type and not value.ndim
        return _NUMBERS.get(value.dtype.kind) if is_weak else None

    def broadcast_shapes(self, *shapes: Any) -> Any:
        return jnp.broadcast_shapes(*shapes)

    def broadcast_to(self, array: Any, shape: Any) -> Any:
        return jnp.broadcast_to(array, shape)

    def apply(self, call: Call, key: Any) -> Sequence[Any]:
        plan = call.plan
        for dtype, _ in plan.results:
            if jax.dtypes.canonicalize_dtype(dtype) != dtype:
                raise TypeError(
                    f"`{self.name}` returns {dtype}, which JAX has turned off; call "
                    '`jax.config.update("jax_enable_x64", True)`, or return 32 bits'
                )
        if key is None and plan.native.takes_rng:
            raise TypeError(f"`{self.name}` draws, so pass `key=jax.random.key(seed)`")
        # A Python number goes as bytes, so that it keeps all its 64 bits.
        operands = [
            x
            if isinstance(x, jax.Array)
            else np.frombuffer(plan.native.bytes_of(j, x), np.uint8)
            for j, x in enumerate(call.operands)
        ]
        words = np.zeros(2, np.uint32) if key is None else _words_of(key)
        results: Sequence[Any] = _differentiable(call)(
            *_varying_alike(words, *operands)
        )
        return results


def op(function: Any, /, *, engine: str = "philox") -> Callable[..., Any]:
    """Makes a kernel or a `@kb.vectorize` function an operator of JAX.

    XLA calls the kernel directly, on its own buffers. The operator works under
    `jax.jit`, `jax.vmap` and `jax.grad`, whose backward pass repeats the draws.

    Args:
        function: A `@kb.kernel` that writes none of its arguments, or a
            `@kb.vectorize` function.
        engine: How the draws are made: `"philox"`, or the faster `"sfc64"`.

    Returns:
        For a kernel, a function `op(items, *args, key=key)` that gives what `map`
        would, as JAX arrays. For a vectorized function, `op(*arrays, key=key)`. The key
        is a JAX key, and is needed only if the function draws.

    Example:
        >>> import jax, kybos.jax
        >>> @kb.kernel
        ... def square(rng: kb.Rng, sd: kb.f32):
        ...     return rng.normal(0.0, sd) ** 2
        >>> squares, key = kybos.jax.op(square), jax.random.key(1)
        >>> slope = jax.grad(lambda sd: squares(10**6, sd, key=key).mean())(3.0)
        >>> round(float(slope), 1)
        6.0
    """
    return Wrapper(_Operator(function, engine).call).standing_for(op, function, engine)

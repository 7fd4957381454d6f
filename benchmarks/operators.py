"""Dropout as an operator of PyTorch and of JAX, forward and backward, on one core."""

import functools
from collections.abc import Callable
from typing import Any

import rivals

rivals.prepare("torch", "jax")

import jax  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from timing import HEADER, compare  # noqa: E402

import kybos as kb  # noqa: E402
import kybos.jax  # noqa: E402
import kybos.torch  # noqa: E402

RATE = 0.1
SHAPES = [(64, 256), (512, 2048), (4096, 4096)]


@kb.vectorize
def dropout(rng: kb.Rng, x: Any, rate: Any) -> Any:
    return 0 if rng.bernoulli(rate) else x / (1 - rate)


def is_right(results: tuple[Any, Any]) -> bool:
    """The input and the cotangent are ones, so both results are the scaled mask."""
    y, gradient = (
        np.asarray(x.detach().float() if torch.is_tensor(x) else x) for x in results
    )
    return (
        np.array_equal(y, gradient)
        and abs(np.mean(y == 0) - RATE) < 0.01
        and abs(y.max() * (1 - RATE) - 1) < 0.01
    )


def race_pytorch(shape: tuple[int, int], dtype: Any) -> None:
    x = torch.ones(shape, dtype=dtype, requires_grad=True)
    upstream = torch.ones(shape, dtype=dtype)

    def step(function: Callable[..., Any]) -> Callable[[], Any]:
        def run() -> Any:
            y = function(x, RATE)
            return y, torch.autograd.grad(y, x, upstream)[0]

        return run

    theirs = functools.partial(torch.nn.functional.dropout, training=True)
    compiled = torch.compile(lambda x, rate: theirs(x, rate), dynamic=False)
    name = str(dtype).removeprefix("torch.")
    compare(
        f"PyTorch, {shape[0]} by {shape[1]}, {name}",
        2,
        step(kybos.torch.op(dropout)),
        {"`F.dropout`": step(theirs), "`torch.compile`": step(compiled)},
        is_right,
    )


def race_jax(shape: tuple[int, int]) -> None:
    x, key = jax.numpy.ones(shape), jax.random.key(0)

    def step(function: Callable[..., Any]) -> Callable[[], Any]:
        def run(x: Any, upstream: Any, key: Any) -> Any:
            y, pull_back = jax.vjp(lambda x: function(x, RATE, key=key), x)
            return y, pull_back(upstream)[0]

        compiled = jax.jit(run)
        return lambda: jax.block_until_ready(compiled(x, x, key))

    def theirs(x: Any, rate: float, key: Any) -> Any:
        kept = jax.random.bernoulli(key, 1 - rate, x.shape)
        return jax.numpy.where(kept, x / (1 - rate), 0)

    compare(
        f"JAX, {shape[0]} by {shape[1]}, float32",
        None,
        step(kybos.jax.op(dropout)),
        {"`jax.jit`": step(theirs)},
        is_right,
    )


def main() -> None:
    print(HEADER)
    for shape in SHAPES:
        race_pytorch(shape, torch.float32)
    race_pytorch(SHAPES[1], torch.bfloat16)
    race_jax(SHAPES[1])


if __name__ == "__main__":
    main()

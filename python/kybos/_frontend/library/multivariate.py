"""The draws of `kb.Rng` that give a vector, made of draws of single numbers.

A generator's fills launch the same `draw_*` helpers. docs/distributions.md defines
their order of operations, as it is a seed's bits.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kybos import _array_draws
from kybos._frontend.emit.conversions import cast
from kybos._frontend.emit.ir import Builder
from kybos._frontend.emit.values import Number, Scalar
from kybos._frontend.errors import Refusal
from kybos._frontend.library import arrays, draws, elementwise, sizes, views
from kybos._frontend.library.gradients import at_an_edge, scored
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Literal, Stream, Term, typed_term
from kybos._frontend.types import I64, Type
from kybos._frontend.values import NONE, Static, Value, as_number, is_none
from kybos._jumps import stop_gradient
from kybos._types import func


def limit_like(x: Any, name: str) -> Any:
    """`smallest_normal` or `tolerance`, of a float's type."""
    limits = np.finfo(np.result_type(x))
    return np.sqrt(limits.eps) if name == "tolerance" else limits.smallest_normal


@function(limit_like)
def _limit_like(code: Recorder, x: Value, name: Static) -> Value:
    def emit(builder: Builder, type_: Type, _: Number) -> Scalar:
        limit = limit_like(type_.dtype.type(0), name.value)
        return cast(builder, Literal(float(limit)), type_)

    return code.compute(lambda type_: type_, emit, as_number(x))


@func
def draw_dirichlet(rng: Any, alpha: Any, out: Any) -> None:
    real = out.dtype.type
    is_plain = True
    for j in range(len(out)):
        is_plain &= 1 <= stop_gradient(real(alpha[j])) <= 2.0**64
    total = real(0)
    if is_plain:
        for j in range(len(out)):
            out[j] = rng.standard_gamma(real(alpha[j]))
            total += out[j]
    else:
        # A variate may underflow, or the sum overflow, where their ratio does not.
        top = real(-math.inf)
        for j in range(len(out)):
            shape = real(alpha[j])
            place, logarithm = j, real(-math.inf)
            if stop_gradient(shape) > limit_like(shape, "smallest_normal"):
                logarithm = rng.loggamma(shape)
            else:
                # As a score, so that under scores the shares stay fixed.
                place = scored(j, at_an_edge(shape))
            out[place] = logarithm
            top = max(top, logarithm)
        for j in range(len(out)):
            out[j] = math.exp(out[j] - top)
            total += out[j]
    for j in range(len(out)):
        share = out[j] / total
        is_normal = stop_gradient(share) > limit_like(share, "smallest_normal")
        out[j] = share if is_normal else 0


@func
def _check_dirichlet(alpha: Any, out: Any) -> None:
    has_weight = False
    for j in range(len(alpha)):
        shape = out.dtype.type(alpha[j])
        least = limit_like(shape, "smallest_normal")
        if not -least <= shape < math.inf:
            raise ValueError(f"dirichlet: `alpha[{j}]` must be finite and not negative")
        has_weight |= shape > least
    if not has_weight:
        raise ValueError("dirichlet: an element of `alpha` must be positive")


@func
def draw_multinomial(rng: Any, n: int, pvals: Any, out: Any) -> None:
    # The last class that can occur takes what is left, so rounding fills no other.
    last, rest = 0, 1.0
    for j in range(len(out) - 1):
        last = j if stop_gradient(float(pvals[j])) > 2.0**-1022 else last
        rest -= float(pvals[j])
    tolerance = float(limit_like(pvals[-1] * 1.0, "tolerance"))
    if stop_gradient(float(pvals[-1])) > 2.0**-1022 or stop_gradient(rest) > tolerance:
        last = len(out) - 1
    rest = 1.0
    for j in range(len(out)):
        p = float(pvals[j])
        count = n if j == last else 0
        if j < last and stop_gradient(p) > 2.0**-1022:
            leaves_some = stop_gradient(p) < stop_gradient(rest)
            count = rng.binomial(n, p / rest if leaves_some else 1.0)
        out[j] = scored(count, at_an_edge(p) if stop_gradient(p) == 0 else 0.0)
        n -= count
        rest -= p


@func
def _check_multinomial(n: int, pvals: Any) -> None:
    if n < 0:
        raise ValueError(f"multinomial: `n` must be zero or more, not {n}")
    if len(pvals) == 0:
        raise ValueError("multinomial: `pvals` is empty")
    total = 0.0
    for j in range(len(pvals)):
        if not 0 <= pvals[j] <= 1:
            raise ValueError(f"multinomial: `pvals[{j}]` must be from 0 to 1")
        total += float(pvals[j]) if j < len(pvals) - 1 else 0.0
    if total > 1 + float(limit_like(pvals[-1] * 1.0, "tolerance")):
        raise ValueError("multinomial: the sum of `pvals[:-1]` must not be above 1")


@func
def draw_multivariate_hypergeometric(
    rng: Any, colors: Any, nsample: int, out: Any
) -> None:
    rest = 0
    for j in range(len(out)):
        rest += int(colors[j])
    for j in range(len(out)):
        rest -= int(colors[j])
        count = nsample
        if j < len(out) - 1:
            count = rng.hypergeometric(int(colors[j]), rest, nsample)
        out[j] = count
        nsample -= count


@func
def _check_multivariate_hypergeometric(colors: Any, nsample: int) -> None:
    total = 0
    for j in range(len(colors)):
        count = int(colors[j])
        if not (0 <= count < 10**9 - total and count == colors[j]):
            raise ValueError(
                "multivariate_hypergeometric: `colors` must be counts whose sum is "
                "below 10^9"
            )
        total += count
    if not 0 <= nsample <= total:
        raise ValueError(
            f"multivariate_hypergeometric: `nsample` ({nsample}) must be from 0 to "
            f"the sum of `colors` ({total})"
        )


@func
def _factor(cov: Any, tol: Any, lower: Any) -> None:
    """Cholesky's method. A variable that the earlier ones decide gets no column."""
    real = lower.dtype.type
    noise = real(4 * len(lower)) * limit_like(real(0), "tolerance") ** 2
    slack = max(real(tol), noise)
    for j in range(len(lower)):
        for k in range(j + 1):
            given = real(cov[j, k])
            scale = math.sqrt(real(cov[j, j])) * math.sqrt(real(cov[k, k]))
            if not abs(given - real(cov[k, j])) <= slack * scale < math.inf:
                raise ValueError(
                    "multivariate_normal: `cov` must be finite and symmetric, with no "
                    "negative variance"
                )
            for m in range(k):
                given -= lower[j, m] * lower[k, m]
            if k == j:
                is_possible = given >= -slack * scale
                is_free = stop_gradient(given) > stop_gradient(noise * scale)
                lower[j, k] = math.sqrt(given) if is_free else at_an_edge(given)
            else:
                has_pivot = stop_gradient(lower[k, k]) > 0
                is_possible = has_pivot or abs(given) <= math.sqrt(slack) * scale
                lower[j, k] = given / lower[k, k] if has_pivot else at_an_edge(given)
            if not is_possible:
                raise ValueError(
                    "multivariate_normal: `cov` must be positive semidefinite"
                )


@func
def _draw_correlated(rng: Any, mean: Any, lower: Any, out: Any) -> None:
    real = out.dtype.type
    for j in range(len(out)):
        out[j] = rng.standard_normal(dtype=out.dtype)
    for j in range(len(out) - 1, -1, -1):
        if not math.isfinite(real(mean[j])):
            raise ValueError("multivariate_normal: `mean` must be finite")
        total = real(0)
        for k in range(j + 1):
            total += lower[j, k] * out[k]
        out[j] = total + real(mean[j])


def with_axes(
    code: Recorder, name: str, value: Value, rank: int = 1, element: Term | None = None
) -> Array:
    """A parameter as an array. With `element`, a tuple's numbers take its type."""
    if isinstance(value, tuple):
        value = elementwise.build(code, value, element)
    if not isinstance(value, Array) or len(value.shape) != rank:
        axes = "one axis" if rank == 1 else f"{rank} axes"
        raise Refusal(f"{name} must be an array of {axes}; draw for each row in a loop")
    return value


def _rows(
    code: Recorder, size: Value, like: Array, element: Term, draw: Callable[..., Any]
) -> Array:
    """A new array whose last axis is as long as `like`. `draw` is given each row."""
    outer = [] if is_none(size) else sizes.sizes_from(code, size)
    shape: list[sizes.Size | Term] = [*outer, arrays.extent(code, like, 0)]
    out = elementwise.new_array(code, element, shape, is_zeroed=False)
    elementwise.for_each(
        code,
        [one.length for one in outer],
        lambda *index: draw(views.subscript(code, out, index) if index else out),
    )
    return out


@method(Stream, "dirichlet")
def _dirichlet(
    code: Recorder,
    rng: Stream,
    alpha: Value,
    size: Value = NONE,
    *,
    dtype: Value = NONE,
) -> Value:
    element = draws.float_element(code, "dirichlet", dtype, alpha)
    shapes = with_axes(code, "`alpha`", alpha, element=element)

    def draw(row: Array) -> None:
        code.call(_check_dirichlet, shapes, row)
        code.call(draw_dirichlet, rng, shapes, row)

    return _rows(code, size, shapes, element, draw)


@method(Stream, "multinomial")
def _multinomial(
    code: Recorder, rng: Stream, n: Value, pvals: Value, size: Value = NONE
) -> Value:
    chances, trials = with_axes(code, "`pvals`", pvals), draws.whole(code, "n", n)
    code.call(_check_multinomial, trials, chances)

    def draw(row: Array) -> None:
        code.call(draw_multinomial, rng, trials, chances, row)

    return _rows(code, size, chances, typed_term(I64), draw)


@method(Stream, "multivariate_hypergeometric")
def _multivariate_hypergeometric(
    code: Recorder,
    rng: Stream,
    colors: Value,
    nsample: Value,
    size: Value = NONE,
    method: Value = NONE,
) -> Value:
    draws.check_choice("method", method, _array_draws.URN_METHODS)
    urn = with_axes(code, "`colors`", colors)
    taken = draws.whole(code, "nsample", nsample)
    code.call(_check_multivariate_hypergeometric, urn, taken)

    def draw(row: Array) -> None:
        code.call(draw_multivariate_hypergeometric, rng, urn, taken, row)

    return _rows(code, size, urn, typed_term(I64), draw)


@method(Stream, "multivariate_normal")
def _multivariate_normal(
    code: Recorder,
    rng: Stream,
    mean: Value,
    cov: Value,
    size: Value = NONE,
    check_valid: Value = NONE,
    tol: Value = NONE,
    *,
    method: Value = NONE,
    dtype: Value = NONE,
) -> Value:
    draws.check_choice("check_valid", check_valid, _array_draws.VALIDITY_CHECKS)
    draws.check_choice("method", method, _array_draws.FACTORIZATIONS)
    element = draws.float_element(code, "multivariate_normal", dtype, mean, cov)
    center = with_axes(code, "`mean`", mean, element=element)
    matrix = with_axes(code, "`cov`", cov, 2, element)
    length = arrays.extent(code, center, 0)
    for extent in arrays.extents(code, matrix):
        message = "multivariate_normal: `mean` has {} elements, but `cov` an axis of {}"
        sizes.require_same(code, length, extent, message)
    lower = elementwise.new_array(code, element, [length, length])
    code.call(_factor, matrix, Literal(1e-8) if is_none(tol) else tol, lower)

    def draw(row: Array) -> None:
        code.call(_draw_correlated, rng, center, lower, row)

    return _rows(code, size, center, element, draw)

"""The kernels of the fills whose samples are rows. `_row_fills` launches them.

Item `i` makes sample `i - first`, and the rows of a parameter repeat.
"""

import functools
from typing import Any

import numpy as np

import kybos as kb
from kybos._frontend.library import multivariate, multivariate_choices
from kybos._kernel import Kernel, kernel
from kybos._rng import Rng
from kybos._types import Index, func

_LOCAL_ROW = 128


@func
def _row_for(rows: Any, sample: int) -> Any:
    return rows[0 if len(rows) == 1 else sample % len(rows)]


@functools.cache
def dirichlet(real: Any, has_one_row: bool, length: int | None) -> Kernel:
    """With a `length`, it works in a local array, which needs no gathers."""

    @kernel
    def dirichlet(
        i: Index, rng: Rng, first: int, alpha: kb.Array[real, 2], out: kb.Array[real, 2]
    ) -> None:
        # Items that are known to share a row read it much faster.
        shapes = alpha[0] if has_one_row else _row_for(alpha, i - first)
        if length is None:
            multivariate.draw_dirichlet(rng, shapes, out[i - first])
        else:
            shares = np.empty(length, real)
            multivariate.draw_dirichlet(rng, shapes, shares)
            out[i - first] = shares

    return dirichlet


@functools.cache
def multinomial(real: Any) -> Kernel:
    @kernel
    def multinomial(
        i: Index,
        rng: Rng,
        first: int,
        n: kb.Array[int],
        pvals: kb.Array[real, 2],
        out: kb.Array[int, 2],
    ) -> None:
        trials, chances = _row_for(n, i - first), _row_for(pvals, i - first)
        multivariate.draw_multinomial(rng, trials, chances, out[i - first])

    return multinomial


@kernel
def multivariate_hypergeometric(
    i: Index,
    rng: Rng,
    first: int,
    colors: kb.Array[int],
    nsample: int,
    out: kb.Array[int, 2],
) -> None:
    multivariate.draw_multivariate_hypergeometric(rng, colors, nsample, out[i - first])


@functools.cache
def logit_tickets(real: Any) -> Kernel:
    @kernel
    def logit_tickets(
        i: Index, logits: kb.Array[real, 2], ends: kb.Array[int, 2]
    ) -> None:
        multivariate_choices.count_logit_tickets(logits[i], ends[i])

    return logit_tickets


@functools.cache
def categorical(real: Any) -> Kernel:
    @kernel
    def categorical(
        i: Index, rng: Rng, first: int, logits: kb.Array[real, 2], out: kb.Array[int]
    ) -> None:
        length = logits.shape[1]
        if length > _LOCAL_ROW:
            out[i - first] = multivariate_choices.draw_category(rng, logits[i - first])
            return
        # Each logit is then gathered once, and not three times.
        row = np.empty(_LOCAL_ROW, real)[:length]
        ends = np.empty(_LOCAL_ROW, np.int64)[:length]
        row[:] = logits[i - first]
        multivariate_choices.count_logit_tickets(row, ends)
        out[i - first] = multivariate_choices.draw_holder(rng, ends)

    return categorical


@kernel
def ticket_holders(
    i: Index, rng: Rng, first: int, ends: kb.Array[int, 2], out: kb.Array[int]
) -> None:
    out[i - first] = multivariate_choices.draw_holder(rng, _row_for(ends, i - first))


@functools.cache
def permuted(element: Any) -> Kernel:
    @kernel
    def permuted(i: Index, rng: Rng, first: int, lanes: kb.Array[element, 2]) -> None:
        multivariate_choices.shuffle_rows(rng, lanes[i - first])

    return permuted

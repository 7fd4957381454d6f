"""The kernels of the fills whose samples are rows. `_row_fills` launches them.

Item `i` makes sample `i - first`, and the rows of a parameter repeat.
"""

import functools
from typing import Any

from kybos._types import func
from kybos._frontend.library import multivariate, multivariate_choices
from kybos._kernel import Kernel, kernel
from kybos._native import Array
from kybos._rng import Rng
from kybos._types import Index


@func
def _row_for(rows: Any, sample: int) -> Any:
    return rows[0 if len(rows) == 1 else sample % len(rows)]


@functools.cache
def dirichlet(real: Any) -> Kernel:
    @kernel
    def dirichlet(
        i: Index, rng: Rng, first: int, alpha: Array[real, 2], out: Array[real, 2]
    ) -> None:
        multivariate.draw_dirichlet(rng, _row_for(alpha, i - first), out[i - first])

    return dirichlet


@functools.cache
def multinomial(real: Any) -> Kernel:
    @kernel
    def multinomial(
        i: Index,
        rng: Rng,
        first: int,
        n: Array[int],
        pvals: Array[real, 2],
        out: Array[int, 2],
    ) -> None:
        trials, chances = _row_for(n, i - first), _row_for(pvals, i - first)
        multivariate.draw_multinomial(rng, trials, chances, out[i - first])

    return multinomial


@kernel
def multivariate_hypergeometric(
    i: Index, rng: Rng, first: int, colors: Array[int], nsample: int, out: Array[int, 2]
) -> None:
    multivariate.draw_multivariate_hypergeometric(rng, colors, nsample, out[i - first])


@functools.cache
def logit_tickets(real: Any) -> Kernel:
    @kernel
    def logit_tickets(i: Index, logits: Array[real, 2], ends: Array[int, 2]) -> None:
        multivariate_choices.count_logit_tickets(logits[i], ends[i])

    return logit_tickets


@kernel
def categorical(
    i: Index, rng: Rng, first: int, ends: Array[int, 2], out: Array[int]
) -> None:
    out[i - first] = multivariate_choices.draw_holder(rng, _row_for(ends, i - first))


@functools.cache
def permuted(element: Any) -> Kernel:
    @kernel
    def permuted(i: Index, rng: Rng, first: int, lanes: Array[element, 2]) -> None:
        multivariate_choices.shuffle_rows(rng, lanes[i - first])

    return permuted

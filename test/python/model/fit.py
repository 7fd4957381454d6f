"""Whether counts of samples fit the chances that they should have."""

import numpy as np
from scipy import stats

TAILS = np.array([2e-5, 1e-4, 1e-3, 4e-3])
LEVELS = np.concatenate([TAILS, np.arange(1, 64) / 64, 1 - TAILS[::-1]])


def p_value(at_most, total, chances):
    """A chi-square test sees a local fault, and the running sums a broad one."""
    is_inner = (chances > 0) & (chances < 1 - 1e-12)
    if np.any(at_most[~is_inner] != np.round(chances[~is_inner]) * total):
        return 0.0
    at_most, chances = at_most[is_inner], chances[is_inner]
    counts = np.diff(at_most, prepend=0, append=total)
    expected = np.diff(chances, prepend=0, append=1) * total
    local = stats.chisquare(counts, expected).pvalue
    scores = (at_most - total * chances) / np.sqrt(total * chances * (1 - chances))
    broad = 2 * stats.norm.sf(np.abs(scores).max()) * len(scores)
    return min(local, broad)

"""The functions of docs/array-functions.md, in the model.

NumPy computes each, except that its sums are replaced by ones from left to right.
"""

import functools

import numpy as np

from differential.model import arithmetic as a
from differential.model import arrays, iteration
from differential.model import values as v
from differential.model.arithmetic import BOOL, FLOATS, UNSIGNED, f64, i64, u64
from differential.model.arrays import element_of, elementwise, rank_of
from differential.model.values import ArrayOf, rule

LAST = v.constant(-1)
_times, _over, _minus = map(v.watched, (np.multiply, np.divide, np.subtract))
_cumsum, _cumprod = (
    v.watched(lambda x, f=f: f(x, dtype=x.dtype)) for f in (np.cumsum, np.cumprod)
)


def _wide(T):
    return T if T in FLOATS else u64 if T in UNSIGNED else i64


def _real(T):
    return T if T in FLOATS else f64


def _own(T):
    return T


def _sum(x):
    return _cumsum(x)[-1] if len(x) else x.dtype.type(0)


def _mean(x):
    return _over(_sum(x), x.dtype.type(len(x)))


def _var(x):
    deviations = _minus(x, _mean(x))
    return _mean(_times(deviations, deviations))


def _sorted(x):
    return x[np.lexsort((~np.signbit(x), x))] if x.dtype.kind == "f" else np.sort(x)


def _extreme(x, place):
    x = _sorted(x)
    return x[-1 if np.isnan(x[-1]) else place]


def _median(x):
    x, middle = _sorted(x), len(x) // 2
    if np.isnan(x[-1]):
        return x[-1]
    return x[middle] if len(x) % 2 else _mean(x[middle - 1 : middle + 1])


REDUCTIONS = {
    np.sum: (_wide, _sum),
    np.prod: (_wide, lambda x: _cumprod(x)[-1]),
    np.mean: (_real, _mean),
    np.var: (_real, _var),
    np.std: (_real, lambda x: np.sqrt(_var(x))),
    np.linalg.norm: (_real, lambda x: np.sqrt(_sum(_times(x, x)))),
    np.median: (_real, _median),
    np.min: (_own, lambda x: _extreme(x, 0)),
    np.max: (_own, lambda x: _extreme(x, -1)),
    **{f: (_own, f) for f in (np.argmin, np.argmax, np.any, np.all)},
    np.count_nonzero: (_own, lambda x: i64(np.count_nonzero(x))),
}
"""The type that each element becomes, and a function of one lane of those."""
SCANS = {np.cumsum: (_wide, _cumsum), np.cumprod: (_wide, _cumprod)}
SORTS = {
    np.sort: (_own, _sorted),
    np.argsort: (_own, functools.partial(np.argsort, stable=True)),
}
METHODS = [
    f for f in (*REDUCTIONS, *SCANS, np.argsort) if hasattr(np.ndarray, f.__name__)
]
"""Those that an array has too, with the same meaning."""


def _on_numpy(T, rank, function, *operands):
    """`function` gives NumPy's value, which becomes the model's."""

    def run(*values):
        result = np.asarray(v.watched(function)(*values), T)
        return result if rank else v.load(result, ())

    return arrays.by_numpy(ArrayOf(T, 1).part(rank), run, *operands)


def _as(T, *operands):
    return [elementwise(lambda x: v.converted(x, T), x) for x in operands]


def _met(*operands):
    return a.settled(v.common(*(v.Value(element_of(x), None) for x in operands)))


@rule(*REDUCTIONS, *SCANS, *SORTS, named=True)
def _on_lanes(function, x, axis=None):
    convert, of_lane = (REDUCTIONS | SCANS | SORTS)[function]
    axis = (axis or (LAST if function in SORTS else v.NONE)).constant
    (x,) = _as(T := convert(element_of(x)), arrays.flattened(x) if axis is None else x)
    result = np.asarray(of_lane(np.ones(1, T)))

    def run(x):
        return np.apply_along_axis(of_lane, axis or 0, x)

    return _on_numpy(result.dtype.type, x.type.rank - 1 + result.ndim, run, x)


for _function in METHODS:
    v.method(ArrayOf, _function.__name__)(v.RULES[_function])


@v.method(ArrayOf, "sort")
def _sort_in_place(x):
    def sort(x):
        x[...] = np.apply_along_axis(v.watched(_sorted), -1, x)

    return v.computed(None, sort, x)


def _factors(*operands):
    T = _met(*operands)
    return _as(i64 if T is BOOL else T, *operands)


@rule(np.matmul, np.dot)
def _matmul(x, y):
    x, y = _factors(x, y)

    def run(x, y):
        np.matmul(x, y)  # NumPy checks the shapes.
        products = _times(x[..., None, :], y.T) if y.ndim == 2 else _times(x, y)
        return np.apply_along_axis(_sum, -1, products)

    return _on_numpy(x.type.element, x.type.rank + y.type.rank - 2, run, x, y)


@rule(np.outer)
def _outer(x, y):
    x, y = _factors(x, y)
    return _on_numpy(x.type.element, 2, np.outer, x, y)


@rule(np.cross)
def _cross(x, y):
    def run(x, y):
        next_, last = [1, 2, 0], [2, 0, 1]
        return _minus(_times(x[next_], y[last]), _times(x[last], y[next_]))

    x, y = _factors(x, y)
    return _on_numpy(x.type.element, 1, run, x, y)


@rule(np.diff)
def _diff(x):
    return _on_numpy(x.type.element, x.type.rank, np.diff, x)


@rule(np.flip)
def _flip(x):
    return v.computed(x.type, np.flip, x)


@rule(np.concatenate, np.stack, named=True)
def _joined(function, parts):
    parts = v.unpack(parts)
    T, rank = _met(*parts), rank_of(parts[0]) + (function is np.stack)
    return _on_numpy(T, rank, lambda *x: function(x), *_as(T, *parts))


@rule(np.searchsorted)
def _searchsorted(x, keys, side=None):
    search = functools.partial(np.searchsorted, side=side.constant if side else "left")
    return _on_numpy(i64, rank_of(keys), search, *_as(_met(x, keys), x, keys))


@rule(np.interp)
def _interp(x, xp, fp):
    T = _met(x, xp, fp)

    def at(x, xp, fp):
        j = np.searchsorted(xp, x, "right") - 1
        if np.isnan(x):
            return x
        if j < 0 or j == len(xp) - 1 or x == xp[j]:
            return fp[max(j, 0)]
        slope = _over(_minus(fp[j + 1], fp[j]), _minus(xp[j + 1], xp[j]))
        for k in (j, j + 1):
            if not np.isnan(y := _times(slope, _minus(x, xp[k])) + fp[k]):
                return y
        return fp[j] if fp[j] == fp[j + 1] else y

    return _on_numpy(T, 0, at, *_as(T, x, xp, fp))


@rule(np.where)
def _where(*operands):
    def pick(condition, x, y):
        T = v.common(x, y)
        operands = v.truth(condition), v.converted(x, T), v.converted(y, T)
        return v.computed(T, lambda holds, x, y: x if holds else y, *operands)

    return elementwise(pick, *operands)


@rule(np.minimum, np.maximum, named=True)
def _least_or_greatest(function, *operands):
    pick = functools.partial(iteration.extreme, min if function is np.minimum else max)
    return elementwise(pick, *operands)


@rule(np.clip)
def _clip(*operands):
    def clip(x, low, high):
        return iteration.extreme(min, iteration.extreme(max, x, low), high)

    return elementwise(clip, *operands)


@rule(np.sign)
def _sign(x):
    T = element_of(x)
    return _on_numpy(T, rank_of(x), lambda x: np.sign(np.asarray(x, T)), x)

"""Writes calls of NumPy's functions.

`w` is the writer, and `x(T, shape)` writes an array of that type and shape.
"""

import numpy as np

from differential.model.arithmetic import BOOL, FLOATS, NAMES, TYPES
from differential.model.numpy_functions import METHODS, REDUCTIONS, SCANS, SORTS


def _giving(w, T, functions):
    """One of them, and a type of elements for which it gives `T`. Or None."""
    for function in w.r.sample(list(functions), len(functions)):
        convert, of_lane = functions[function]
        fitting = [
            S for S in TYPES if np.asarray(of_lane(np.ones(1, convert(S)))).dtype == T
        ]
        if fitting:
            return function, w.any_type(fitting)
    return None


def _call(w, function, x, *words):
    if function in METHODS and w.chance(0.5):
        return f"{x}.{function.__name__}({', '.join(words)})"
    module = "np.linalg" if function is np.linalg.norm else "np"
    return f"{module}.{function.__name__}({', '.join([x, *words])})"


def _product(w, x, left, right):
    return w.either("({} @ {})", "np.dot({}, {})").format(x(shape=left), x(shape=right))


def _search(w, x, keys):
    S, side = w.any_type(), w.either("", ', side="right"')
    return f"np.searchsorted(np.sort({x(S, (w.r.randint(2, 5),))}), {keys(S)}{side})"


def of_number(w, T, shape, x):
    def reduced():
        function, S = _giving(w, T, REDUCTIONS)
        return _call(w, function, x(S))

    def interpolated():
        points = f"np.array(({w.either('-2, 0.5, 1', '0, 3, 3.25')}), {NAMES[T]})"
        return f"np.interp({w.number(T, 0)}, {points}, {x(T, (3,))})"

    options = [reduced] * 4
    if T is not BOOL:
        options.append(lambda: _product(w, x, shape[:1], shape[:1]))
    if T is np.int64:
        options.append(lambda: _search(w, x, lambda S: w.number(S, 0)))
    return w.either(*options, *[interpolated] * (T in FLOATS))


def of_array(w, T, shape, x):
    def reduced():
        function, S = _giving(w, T, REDUCTIONS)
        axis = w.r.randint(0, len(shape))
        whole = *shape[:axis], w.r.randint(2, 4), *shape[axis:]
        return _call(w, function, x(S, whole), f"axis={axis - w.either(0, len(whole))}")

    def scanned():
        function, S = _giving(w, T, SCANS | SORTS)
        axis = w.r.randrange(len(shape))
        is_implied = len(shape) == 1 or function in SORTS and axis == len(shape) - 1
        return _call(w, function, x(S), *[f"axis={axis}"] * (not is_implied))

    def other():
        return w.either(x, lambda: w.operand(T, 0))

    options = [
        *[reduced, scanned] * 3,
        lambda: f"np.where({x(w.r.choice([BOOL, BOOL, T]))}, {x()}, {other()})",
        lambda: f"np.{w.either('minimum', 'maximum')}({x()}, {other()})",
        lambda: f"np.clip({x()}, {other()}, {other()})",
        lambda: f"np.flip({x()}).copy()",
    ]
    if shape[0] >= 4:
        halves = (2, *shape[1:]), (shape[0] - 2, *shape[1:])
        options += [
            lambda: "np.concatenate(({}, {}))".format(*(x(T, y) for y in halves))
        ] * 2
    if shape[1:] and shape[0] == 2:
        options.append(lambda: f"np.stack(({x(T, shape[1:])}, {x(T, shape[1:])}))")
    if T is np.int64:
        options.append(lambda: _search(w, x, x))
    if T is not BOOL:
        inner = w.r.randint(2, 3)
        options += [
            lambda: f"np.sign({x()})",
            lambda: f"np.diff({x(T, (*shape[:-1], shape[-1] + 1))})",
        ]
        options += [lambda: f"np.cross({x()}, {x()})"] * (shape == (3,))
        options += [lambda: f"np.outer({x(T, shape[:1])}, {x(T, shape[1:])})"] * (
            len(shape) == 2
        )
        options += [
            lambda: _product(w, x, (*shape[:-1], inner), (inner, shape[-1])),
            lambda: _product(w, x, (shape[0], inner), (inner, *shape[1:])),
        ] * (len(shape) < 3)
    return w.either(*options)

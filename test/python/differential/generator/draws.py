"""Writes random draws. `w` is the writer of the expression that holds one."""

from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES, i64

# A parameter's lowest and highest safe values, and some on each side of a change
# of method.
ANY = -1e30, 1e30, [0, -1.5, 1e-40, 1e30]
SCALE = 0, 1e30, [0, 1, 0.25, 1e-37, 1e30]
SHAPE = 1e-30, 1e30, [0.001, 0.5, 1, 2.5, 1e4, 1e9]
CHANCE = 0, 1, [0, 1, 0.5, 0.3, 0.9, 1e-12, 2**-30]
PARAMETERS = {
    "uniform": [(-1e30, 0.5, [0, -3, 0.5, -1e-38]), (0.5, 1e30, [1, 0.5, 1e30])],
    "normal": [ANY, SCALE],
    "exponential": [SCALE],
    "gamma": [(0, *SHAPE[1:]), SCALE],
    "beta": [SHAPE, SHAPE],
}


def _parameter(w, T, depth, lowest, highest, usual):
    if w.spend("risks", 0.3):
        return w.number(T, depth, True)
    x, fixed = w.name(T), w.r.choice(usual)
    return w.either(
        str(fixed),
        f"{NAMES[T]}({fixed} if {w.varying()} else {w.r.choice(usual)})",
        f"({x} if {lowest} <= {x} <= {highest} else {fixed})",
    )


def draw(w, T, depth, size=None):
    one = _single(w, T, depth)
    if size is None:
        return one
    if not one.startswith(tuple(w.streams)):
        return f"np.full({size}, {one})"
    return f"{one[:-1]}{'' if one.endswith('()') else ', '}size={size})"


def _single(w, T, depth):
    rng = w.r.choice(w.streams)
    if w.chance(0.08):
        rng += f".fold_in({w.number(w.any_type(INTEGERS), depth)})"
    elif w.chance(0.04):
        rng += ".clone()"
    real, dtype = w.any_type(FLOATS), f"dtype={NAMES[T]}"
    if T is BOOL:
        return f"{rng}.bernoulli({_parameter(w, real, depth, *CHANCE)})"
    if T in (a.u32, a.u64):
        return f"{rng}.bits({dtype})"
    if T is i64 and w.spend("rejections", 1):
        if w.chance(0.5):
            lam = _parameter(w, real, depth, 0, 2**62, [0, 0.5, 9.9, 10, 70, 1e15])
            return f"{rng}.poisson({lam})"
        n = _parameter(w, i64, depth, 0, 2**63 - 1, [0, 1, 20, 21, 500, 2**60])
        return f"{rng}.binomial({n}, {_parameter(w, real, depth, *CHANCE)})"
    if T in INTEGERS:
        bottom, top = a.VALUES[T][0], a.VALUES[T][-1]
        low = _parameter(
            w, T, depth, bottom, 0, [0, max(-5, bottom), bottom // 2, bottom]
        )
        high = _parameter(w, T, depth, 1, top, [1, 6, 8, top // 2 + 9, top])
        return f"{rng}.integers({w.either('', f'{low}, ')}{high}, {dtype})"
    if w.spend("rejections", 0.7):
        name = w.either("gamma", "gamma", "beta")
    elif w.chance(0.5):
        name = w.either("random", "random", "uniform", "normal", "exponential")
        is_bare = T is w.signature.default_float and w.chance(0.6)
        if is_bare and not w.draws_as_declared:
            return f"{NAMES[T]}({rng}.{name}())"
        return f"{rng}.{name}({'' if is_bare else dtype})"
    else:
        name = w.either("uniform", "normal", "exponential")
    given = [_parameter(w, T, depth, *domain) for domain in PARAMETERS[name]]
    if name in ("normal", "gamma") and w.chance(0.3):
        given.pop()
    return f"{rng}.{name}({', '.join(given)}, {dtype})"

"""Writes uses of the 16-bit floats and of `kb.bitcast`. `w` is the writer."""

from differential.model.arithmetic import BITS, FLOATS, INTEGERS, NAMES, f32

HALVES = "kb.f16", "kb.bf16"


def _source(w, depth):
    """Any number can be rounded. Many of these are ties, or are out of range."""
    x = w.number(w.any_type(FLOATS), depth, True)
    return w.either(x, x, f"{x} * 1e-6", "i * 4 + 4090", "i + 250", "65440.0 + i * 4")


def bitcast(w, T, depth):
    S = w.any_type([S for S in INTEGERS + FLOATS if BITS[S] == BITS[T] and S is not T])
    if S not in FLOATS:
        return f"kb.bitcast({w.number(S, depth, True)}, {NAMES[T]})"
    # A NaN's bits are not promised.
    x = w.name(S)
    return f"kb.bitcast({x} if {x} == {x} else 1, {NAMES[T]})"


def statement(w):
    half, name = w.r.choice(HALVES), w.fresh("h")
    if "narrow" in w.arrays and w.chance(0.6):
        return [f"narrow[i] = {_source(w, 1)}", w.gather("narrow[i]", f32)]
    if w.chance(0.3):
        x = w.number(w.any_type(FLOATS), 1, True)
        return [w.gather(f"{w.r.choice(w.streams)}.round({x}, {half})", f32)]
    if w.chance(0.4):
        return [w.gather(f"{half}({_source(w, 1)})", f32)]
    w.arrays[name] = f32, 1
    return [
        f"{name} = np.ones(3, {half})",
        f"{w.either(w.element(name, 0), f'{name}[1:]')} = {_source(w, 1)}",
        f"{w.element(name, 0)} {w.either('+=', '*=')} {w.number(f32, 0)}",
        w.gather(w.element(name, 0), f32),
    ]

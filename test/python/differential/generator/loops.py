"""Writes loops, and reductions of what they go through. `w` is the writer."""

from differential.generator import arrays
from differential.generator.operands import indented, number
from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES, i64


def bounds(w):
    few = w.few(w.number(w.any_type(INTEGERS), 1), 3)
    if w.spend("risks", 0.1):
        return f"0, 3, int({few}) - 1"
    step = abs(number(w.r, i64, 0.6)) % 2**60 + 1
    last, first = a.VALUES[i64][-1], a.VALUES[i64][0]
    return w.either(
        *(few, few, "i & 3", str(w.r.randint(0, 5)), f"{few}, 4"),
        f"{few}, -2, {w.either(-1, -2, '(i & 4) - 3')}",
        w.either(
            f"{last} - (i & 2) * {step} - 1, {last}, {step}",
            f"{first} + (i & 3) * {step}, {first}, -{step}",
            f"{first} + (i & 1), {last}, {last} - (i & 6)",
        ),
    )


def _display(w, T):
    """A tuple whose elements meet in `T`."""
    parts = [w.number(T, 0), *(w.operand(T, 0) for _ in range(w.r.randint(0, 2)))]
    return f"({', '.join(w.r.sample(parts, len(parts)))},)"


def _sequence(w, may_be_long):
    """Something that can be reversed, and the type of its items."""
    T, S = w.any_type(), w.any_type()
    pairs = (f"({w.number(T, 0)}, {w.number(S, 0)})" for _ in range(2))
    named = [
        (name, T)
        for name, (T, rank) in w.arrays.items()
        if rank == 1 and (name[0] in "lT" or name[0] == "a" and may_be_long)
    ]
    return w.either(
        lambda: (f"range({bounds(w)})", i64),
        lambda: (_display(w, T), T),
        lambda: (f"({', '.join(pairs)})", (T, S)),
        *(
            (name, kinds[0])
            for name, kinds in w.tuples.items()
            if not set(kinds[1:]) - {kinds[0]}
        ),
        *named,
        *[lambda: (arrays.array(w, T, (3,), 1), T)] * 2 * bool(w.shapes),
    )


def iterable(w, depth=2, may_be_long=False):
    if depth and w.chance(0.25):
        x, T = iterable(w, depth - 1, may_be_long)
        start = w.either("", "", ", 1", ", start=-2", ", i & 7")
        return f"enumerate({x}{start})", (i64, T)
    if depth and w.chance(0.25):
        both = [iterable(w, depth - 1, is_long) for is_long in (may_be_long, True)]
        texts, types = zip(*w.r.sample(both, 2), strict=True)
        return f"zip({', '.join(texts)})", types
    x, T = _sequence(w, may_be_long)
    return f"reversed({x})" if w.chance(0.25) else x, T


def _target(w, T):
    """Declares names for an item of the type `T`."""
    if type(T) is not tuple:
        name = w.fresh("j")
        w.numbers[name] = T
        return name
    if tuple not in map(type, T) and w.chance(0.2):
        name = w.fresh("t")
        w.tuples[name] = T
        return name
    return f"({', '.join(_target(w, S) for S in T)})"


def _generator(w, T, depth, may_be_empty):
    with w.scope(may_assign=False):
        clauses = []
        for _ in range(w.r.choice([1, 1, 1, 2])):
            x, S = iterable(w) if may_be_empty else (_display(w, T), T)
            # The variable may hide one of the function's.
            if type(S) is not tuple and not clauses and w.assignable and w.chance(0.2):
                target = w.r.choice(w.assignable)
                w.numbers[target] = S
                clauses.append(f"for {target} in {x}")
                break
            clauses.append(f"for {_target(w, S)} in {x}")
            if may_be_empty and w.chance(0.35):
                clauses.append(f"if {w.condition(0)}")
        return f"({w.number(T, depth, True)} {' '.join(clauses)})"


def reduction(w, T, depth):
    if w.chance(0.25):
        may_fail = w.spend("risks", 0.5)
        return w.either("min", "max") + _generator(w, T, depth, may_fail)
    S = w.any_type() if T is BOOL else BOOL if T is i64 and w.chance(0.3) else T
    rows = [n for n, kind in w.arrays.items() if kind == (S, 1) and n[0] in "lT"]
    x = w.either(
        *[lambda: _generator(w, S, depth, True)] * 3, lambda: _display(w, S), *rows
    )
    if T is BOOL:
        return f"{w.either('any', 'all')}({x})"
    start = f", start={w.number(T, 0)}" if w.chance(0.25) else ""
    return f"{w.either('sum', 'sum', 'math.prod')}({x}{start})"


def _for_head(w):
    reusable = [name for name in w.assignable if w.numbers[name] is i64]
    if reusable and w.chance(0.15):
        return [f"for {w.r.choice(reusable)} in range({bounds(w)}):"]
    matrices = [x for x, shape in w.shapes.items() if shape[1:] and x[0] == "l"]
    if matrices and w.chance(0.5):
        matrix, row = w.r.choice(matrices), w.fresh("l")
        T, shape = w.arrays[matrix][0], w.shapes[matrix][1:]
        w.arrays[row], w.shapes[row] = (T, len(shape)), shape
        return [f"for {row} in {w.either(matrix, f'reversed({matrix})')}:"]
    x, T = iterable(w) if w.chance(0.6) else (f"range({bounds(w)})", i64)
    return [f"for {_target(w, T)} in {x}:"]


def _counted_head(w, name, T):
    going = f"{name} < {w.either('4', w.few(w.name(T), 4))}"
    return w.either(
        lambda: [f"while {going}:", f"    {name} += 1"],
        lambda: [f"while {going} and {w.condition(1)}:", f"    {name} += 1"],
        lambda: [f"while ({name} := {name} + 1) < {w.few(w.name(T), 4)}:"],
        ["while True:", f"    if not {going}:", "        break", f"    {name} += 1"],
    )


def _uneven_head(w):
    """Most items leave early and a few stay long, so that lanes fall idle."""
    rng, T = w.r.choice(w.streams), w.any_type(FLOATS)
    going = w.either(
        f"{rng}.random(dtype={NAMES[T]}) < 0.85",
        f"{rng}.normal(dtype={NAMES[T]}) < 1",
        f"{rng}.bernoulli(0.85)",
    )
    name = w.fresh("j")
    return w.either(
        [f"while {going}:"],
        ["while True:", f"    if not {going}:", "        break"],
        [f"for {name} in range((i * 11 & 15) ** 5 >> 14):"],
        [f"for {name} in range(30):", f"    if not {going}:", "        break"],
    )


def loop(w, depth, in_loop):
    lines = []
    with w.scope():
        if not in_loop and w.spend("uneven", 0.8):
            head = _uneven_head(w)
        elif w.chance(0.6):
            head = _for_head(w)
        else:
            name, T = w.fresh("n"), w.any_type(INTEGERS)
            lines, head = [f"{name} = {NAMES[T]}(0)"], _counted_head(w, name, T)
            w.numbers[name] = T
        lines += [*head, *w.body(depth, True, 0.04)]
        has_else = head[0] != "while True:" and w.chance(0.2)
        if has_else:
            lines += indented([f"if {w.condition(0)}:", "    break"])
    return lines + ["else:", *w.body(depth, in_loop, 0.2)] if has_else else lines

"""Writes views, local arrays and statements on them. `w` is the writer.

A name that begins with `l` may be written through. All others here are only read.
"""

import math

from differential.generator import numpy_functions
from differential.generator.draws import draw
from differential.generator.operands import indented
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES, f64, i64

SHAPES = (
    (2,),
    (3,),
    (3,),
    (3,),
    (4,),
    (5,),
    (19,),
    (2, 2),
    (2, 3),
    (3, 3),
    (4, 3),
    (2, 3, 2),
)
ANY_LENGTH = 33, 999
"""An argument of one axis has a length between these."""

HELPERS = """

@kb.func
def mirrored(x):
    return x[::-1]


@kb.func
def exchanged(x, y):
    before = x.copy()
    x[0] = y[-1]
    y[-1] = before[0]
    return before
"""


def _slice(w, sizes, count):
    """It picks `count` elements of an axis of any of these sizes."""
    size = sizes[0]
    if count < size and not w.has_fixed_shapes and w.chance(0.25):
        start = w.either("(i & 1)", f"int({w.name(w.any_type(INTEGERS))} & 1)")
        return f"{start}:{start} + {count}"
    bounds = [None] * size + list(range(-size - 1, size + 2))
    for _ in range(0 if count == size and len(sizes) == 1 and w.chance(0.4) else 200):
        parts = *w.r.choices(bounds, k=2), w.r.choice([None, None, None, -1, -1, 2, -2])
        if all(len(range(n)[slice(*parts)]) == count for n in sizes):
            text = ":".join("" if x is None else str(x) for x in parts)
            return text.removesuffix(":") if parts[2] is None else text
    return ":" if (count,) == sizes else f":{count}"


def _cut(w, name, shape):
    """A view of that shape, if the array has one."""
    whole = w.shapes.get(name, (ANY_LENGTH,))
    if len(whole) > 1 and w.chance(0.25):
        name, whole = f"{name}.T", whole[::-1]
    if len(shape) > len(whole):
        return None
    kept, parts = sorted(w.r.sample(range(len(whole)), len(shape))), []
    for axis, sizes in enumerate(whole):
        sizes = sizes if type(sizes) is tuple else (sizes,)
        if axis not in kept:
            parts.append(w.index(sizes[0], 0))
        elif (count := shape[kept.index(axis)]) <= sizes[0]:
            parts.append(_slice(w, sizes, count))
        else:
            return None
    while parts and parts[-1] == ":" and w.chance(0.9):
        parts.pop()
    if parts[1:] and kept[0] > 0 and w.chance(0.5):
        name += f"[{parts.pop(0)}]"
    return f"{name}[{', '.join(parts)}]" if parts else name


def view(w, T, shape, writable=False):
    names = [
        name
        for name, (S, _) in w.arrays.items()
        if S is T and (name in w.shapes or name[0] == "a")
        if name in w.fixed or not w.has_fixed_shapes
        if name[0] == "l" or not writable
    ]
    names.sort(key=lambda name: w.r.random() * (1 if name[0] == "l" else 3))
    found = next(filter(None, (_cut(w, name, shape) for name in names)), None)
    return f"mirrored({found})" if found and w.chance(0.05) else found


def _size(w, shape):
    return str(shape[0]) if len(shape) == 1 and w.chance(0.8) else str(shape)


def _display(w, T, shape):
    if shape[1:]:
        parts = [_display(w, T, shape[1:]) for _ in range(shape[0])]
    else:
        parts = [
            w.number(T, 0),
            *(w.either(w.name(T), w.operand(T, -1)) for _ in range(shape[0] - 1)),
        ]
    return f"[{', '.join(parts)}]"


def _comprehension(w, T, count):
    with w.scope(may_assign=False):
        w.numbers[name := w.fresh("j")] = i64
        return f"[{w.number(T, 1)} for {name} in range({count})]"


def _made(w, T, shape):
    size, dtype = _size(w, shape), w.either("", "dtype=") + NAMES[T]
    if T is f64 and w.chance(0.3):
        return f"np.{w.either('zeros', 'ones', 'empty')}({size})"
    if w.streams and math.prod(shape) < 10 and w.spend("draws", 0.5):
        return draw(w, T, 0, size)
    count = math.prod(shape)
    counted = f"np.arange({w.either(count, f'-2, {count - 2}')})"
    counted += f".reshape({shape})" * (len(shape) > 1) + f".astype({NAMES[T]})"
    return w.either(
        f"np.{w.either('zeros', 'ones', 'empty')}({size}, {dtype})",
        lambda: f"np.full({size}, {w.number(T, 1)})",
        lambda: f"np.full({size}, {w.literal(T)}, {dtype})",
        counted,
        *[lambda: f"np.array({_display(w, T, shape)})"] * 5 * (count < 10),
    )


def _partner(w, T, shape, depth):
    """What broadcasts to that shape."""
    if w.chance(0.35):
        return w.operand(T, 0)
    if shape[1:] and w.chance(0.4):
        column = f"[:{', None' * (len(shape) - 1)}]"
        return w.either(
            lambda: array(w, T, shape[1:], depth),
            lambda: array(w, T, shape[:1], depth) + column,
        )
    return array(w, T, shape, depth)


def _operators(T):
    return "&|^" if T is BOOL else "++--*" if T in FLOATS else "++--*^&"


def new(w, T, shape, depth):
    """An array that shares its memory with no other."""
    if depth <= 0:
        found = view(w, T, shape)
        return f"{found}.copy()" if found and w.chance(0.5) else _made(w, T, shape)
    depth -= 1

    def x(T=T, shape=shape):
        return array(w, T, shape, depth)

    def infix(T, symbols):
        left, right = w.r.sample([x(T), _partner(w, T, shape, depth)], 2)
        return f"({left} {w.r.choice(symbols)} {right})"

    def exchange():
        views = [view(w, T, shape, True) for _ in range(2)]
        return "exchanged({}, {})".format(*views) if all(views) else _made(w, T, shape)

    if w.spend("functions", 0.5):
        return numpy_functions.of_array(w, T, shape, x)
    S = w.any_type([BOOL, *INTEGERS] if T in INTEGERS else [BOOL, *INTEGERS, *FLOATS])
    if T is BOOL:
        special = [lambda: infix(S, ["<", "<=", ">", "==", "!="])] * 3 + [
            lambda: f"(~{x()})"
        ]
    elif T in FLOATS:
        functions = "-", "abs", "np.floor", "np.sqrt", "np.abs"
        special = [lambda: f"({w.either(*functions)}({x()}))", lambda: f"({x()} ** 2)"]
        special += [
            lambda: infix(T, "/"),
            lambda: f"({x()} * {x(w.any_type(INTEGERS))})",
        ]
    else:
        special = [lambda: f"({w.either('-', '~', 'abs')}({x()}))"]
        special += [lambda: f"({x()} {w.either('//', '%', '>>', '<<')} 3)"]
    return w.either(
        *[lambda: infix(T, _operators(T))] * 4,
        *special,
        lambda: f"{x(S)}.astype({NAMES[T]})",
        lambda: f"np.{w.either('zeros', 'ones')}_like({x()})",
        lambda: f"{x(T, (3, *shape[1:]))}[{x(i64, shape[:1])} % 6 - 3]",
        lambda: (
            f"{x(T, shape[::-1])}.flatten().reshape({shape})"
            if shape[1:]
            else exchange()
        ),
        exchange,
    )


def array(w, T, shape, depth):
    found = view(w, T, shape) if w.chance(0.4 if depth > 0 else 0.9) else None
    return found or new(w, T, shape, depth)


def number(w, T, depth):
    """One that is made of an array."""
    shape = w.r.choice([*w.shapes.values(), *SHAPES[:8]])

    def x(T=T, shape=shape):
        return array(w, T, shape, min(depth, 1))

    if w.spend("functions", 0.8):
        return numpy_functions.of_number(w, T, shape, x)
    return f"{x()}[{', '.join(w.index(size, 0) for size in shape)}]"


def _declared(w, name, T, shape):
    w.arrays[name], w.shapes[name] = (T, len(shape)), shape
    w.own.append(name)


def _declaration(w):
    name, T, shape = w.fresh("l"), w.any_type(), w.r.choice(SHAPES)
    if len(shape) == 1 and shape[0] < 6 and w.chance(0.2):
        value = w.either(
            _display(w, T, shape),
            f"[{w.name(T)}] * {shape[0]}",
            lambda: _comprehension(w, T, shape[0]),
        )
        # A list has no arithmetic, so only its elements are used.
        w.arrays[name] = T, 1
    else:
        is_fixed = w.chance(0.5)
        with w.scope(has_fixed_shapes=is_fixed):
            value = new(w, T, shape, w.r.choice([0, 1, 1, 2]))
        _declared(w, name, T, shape)
        w.fixed += [name] * is_fixed
    return [f"{name} = {value}", w.gather(w.element(name, 0), T)]


def _rebinding(w, name):
    """The variable holds different arrays on different paths."""
    T, shape, twin = w.arrays[name][0], w.shapes[name], w.fresh("l")
    with w.scope(has_fixed_shapes=True):
        first = w.either(name, *[lambda: new(w, T, shape, 0)] * 4)
    _declared(w, twin, T, shape)
    w.fixed.append(twin)
    with w.scope(has_fixed_shapes=True):
        change = w.either(
            f"{name}, {twin} = {twin}, {name}",
            f"{name} = {twin}",
            *[lambda: f"{name} = {array(w, T, shape, 1)}"] * 2,
        )
    body = [change, *[w.update(w.element(name, 0), T)] * w.chance(0.5)]
    head = w.either(f"if {w.varying()}:", "for _ in range(i & 3):")
    seen = [w.gather(w.element(x, 0), T) for x in (name, twin)]
    return [f"{twin} = {first}", head, *indented(body), *seen]


def statement(w):
    names = [name for name in w.shapes if name[0] == "l"]
    if not names or w.chance(0.2):
        return _declaration(w)
    name = w.r.choice(names)
    if name in w.own and name in w.fixed and w.chance(0.5):
        return _rebinding(w, name)
    if w.budget["functions"] and w.chance(0.4):
        T = w.r.choice([i64, i64, BOOL, w.any_type(FLOATS), w.arrays[name][0]])
        return [w.gather(number(w, T, 0), T)]
    T, whole = w.arrays[name][0], w.shapes[name]
    part = tuple(w.r.randint(2, size) for size in whole[w.r.randrange(len(whole)) :])
    target = view(w, T, part, True)
    if not target:
        target, part = name, whole

    def alias():
        other = w.fresh("l")
        _declared(w, other, T, part)
        return f"{other} = {target}"

    def unpack():
        numbers = [w.fresh("v") for _ in range(3)]
        line = f"{', '.join(numbers)} = {array(w, T, (3,), 1)}"
        for number in numbers:
            w.declare(number, T)
        return line

    assigned = target if target.endswith("]") else f"{target}[:]"
    updated = target if target.endswith("]") or target in w.own else assigned
    line = w.either(
        *[lambda: f"{assigned} = {_partner(w, T, part, 1)}"] * 3,
        *[lambda: f"{updated} {w.r.choice(_operators(T))}= {_partner(w, T, part, 1)}"]
        * 3,
        *[alias] * 2,
        lambda: f"{target}.fill({w.operand(T, 0)})",
        lambda: w.update(w.element(name, 0), T),
        unpack,
        *[f"{target}.sort()"] * w.spend("functions", 0.3),
    )
    kin = [other for other in w.shapes if other[0] == "l" and w.arrays[other][0] is T]
    return [line, *(w.gather(w.element(other, 0), T) for other in kin[-3:])]

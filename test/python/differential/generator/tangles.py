"""Writes tangles: helpers whose variables take their types from each other.

Other random code is written for types that are chosen first. A tangle instead grows
by one random statement at a time, anywhere in it, and keeps each statement after
which the model still finds types for it. So it may end with any types at all.
"""

import itertools
import math

import kybos as kb
from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, NAMES, Refused, i64
from differential.model.functions import Model
from model.streams import ItemRng

HELPERS = """

@kb.func
def kind(i, x):
    one = True if i >= 0 else x
    power = (one * 103) ** 4
    return kb.i64(power * power) + (one - 2 > 0)


@kb.func
def either(i, x, y):
    if i & 4:
        return x
    return y


@kb.func
def swapped(x, y):
    return y, x


@kb.func
def piled(i, x, y):
    total = 0
    for _ in range(i & 2):
        total += x * 3
        x = y
    return total
"""
"""What tangles call. `kind` gives a number that depends only on the type of `x`."""

PARAMETERS = "p0", "p1", "p2"


def flattened(block):
    """A block holds lines, and after the head of a compound statement its block."""
    for part in block:
        if isinstance(part, str):
            yield part
        else:
            yield from ("    " + line for line in flattened(part))


def _begins_statement(part):
    return isinstance(part, str) and part != "else:"


class TangleWriter:
    def __init__(self, r, name, default_float):
        self.r, self.name, self.default_float = r, name, default_float
        real = r.choice([[], *[[default_float]] * 3, [r.choice(FLOATS)]])
        self.ladder = [BOOL, *r.choice([a.SIGNED, a.SIGNED, a.UNSIGNED]), *real * 2]
        """Types of which any two meet."""
        self.parameters = [r.choice(self.ladder) for _ in PARAMETERS]
        self.variables = [f"v{k}" for k in range(r.randint(2, 4))]
        self.has_tuple = r.random() < 0.25
        self.draws = r.choice([0, 0, 1, 2])
        self.serial = itertools.count()
        self.starts, self.body = [], []
        self.places = []
        """Each block that may grow, its loops' depth, and the variables that it has."""

    def either(self, *options):
        option = self.r.choice(options)
        return option() if callable(option) else option

    def number(self):
        if self.ladder[-1] in FLOATS and self.r.random() < 0.3:
            return self.either("0.0", "0.1", "0.5", "1.5")
        return self.either("0", "1", "2", "3", "7", "11")

    def typed(self):
        """A constant bool would count as a Python number beside one."""
        constant = f"{NAMES[self.r.choice(self.ladder[1:])]}(3)"
        cast = f"{NAMES[self.r.choice(self.ladder)]}(i & 7)"
        return self.either(*PARAMETERS, cast, constant)

    def variable(self, names):
        name = self.r.choice(names)
        return f"t[{self.either(0, 1, -1, 'i & 1')}]" if name == "t" else name

    def condition(self, names):
        return self.either(
            *[f"i & {self.r.randint(1, 7)}"] * 3, f"{self.variable(names)} < 5"
        )

    def draw(self, x, y):
        return self.either(
            f"rng.exponential({x} if 0 <= {x} <= 99 else 1)",
            f"rng.normal({x} if 0 <= {x} <= 99 else 0, 2)",
            f"rng.uniform(0, {x} if 1 <= {x} <= 99 else 1)",
            f"(rng.random() * {y})",
        )

    def expression(self, names, depth):
        """It is never made of Python numbers alone, which might not fit."""
        if depth == 0:
            return self.variable(names) if self.r.random() < 0.8 else self.typed()
        x = self.expression(names, depth - 1)
        if self.draws and self.r.random() < 0.15:
            self.draws -= 1
            return self.draw(self.variable(names), x)
        other = self.either(
            *[self.number] * 3,
            *[lambda: self.expression(names, self.r.randrange(depth))] * 3,
            lambda: f"({self.number()} if i & 1 else {self.number()})",
        )
        left, right = self.r.sample([x, other], 2)
        return self.either(
            *[f"({left} {self.r.choice('++-**')} {right})"] * 12,
            *[f"({x} / {self.either(2, 4, 0.5)})"] * 2,
            *[f"({left} if {self.condition(names)} else {right})"] * 2,
            f"({x} {self.either('^', '|', 'and', 'or', '<')} {other})",
            f"({x} {self.either('>> 1', '<< 5', '** 2')})",
            f"{self.either('-', 'abs')}({x})",
            f"{self.either('min', 'max')}({left}, {right})",
            f"({left}, {right})[{self.either('i & 1', int(left != x))}]",
            f"{self.either('either', 'piled')}(i, {left}, {right})",
            self.either(f"{NAMES[self.ladder[-1]]}({x})", f"math.fabs({x})"),
        )

    def value(self, names):
        return self.expression(names, self.r.choice([0, 1, 1, 1, 2]))

    def start(self, name):
        """The first assignment of a variable, of a narrow type or none."""
        if self.r.random() < 0.05:
            return f"{name}: {NAMES[self.r.choice(self.ladder[2:])]} = 1"
        narrow = f"{NAMES[self.r.choice(self.ladder[:3])]}({self.either(1, 'i & 3')})"
        return f"{name} = {self.either(*[self.number] * 3, narrow, narrow, 'False')}"

    def assignment(self, names):
        name, other = self.r.choice(names), self.r.choice(self.variables)
        x, y = self.value(names), self.either(self.number, lambda: self.value(names))
        if name == "t" or self.r.random() < 0.12:
            # Two variables that are passed to one call would wait for each other.
            fixed = self.either(self.number, f"{NAMES[self.ladder[2]]}(i & 7)")
            pair = self.either(f"{x}, {y}", f"{y}, {x}", f"swapped({x}, {fixed})")
            return f"t = {pair}" if name == "t" else f"{name}, {other} = {pair}"
        return self.either(
            *[f"{name} = {x}"] * 4,
            *[f"{name} {self.r.choice('++-*')}= {x}"] * 3,
            f"{name} {self.r.choice('+*')}= {self.number()}",
            *[f"{name} {self.either('=', '+=')} {self.typed()}"] * 2,
            f"{name} = {self.number()}",
        )

    def loop(self, depth, body):
        """Deep loops have few turns, as the model runs them all."""
        turns = f"1 + (i >> {depth % 4} & 1)"
        if depth < 2:
            turns = self.either(turns, "i & 3", "3")
        n = f"n{next(self.serial)}"
        counted = f"{n} += 1", f"if {n} > {turns}:", ["break"]
        return self.either(
            *[[f"for {n} in range({turns}):", body]] * 4,
            [f"{n} = 0", f"while {n} < {turns}:", [f"{n} += 1"], body],
            [f"{n} = 0", "while True:", [*counted], body],
        )

    def leave(self, values):
        return f"return seen, {', '.join(values)}"

    def statement(self, depth, names):
        """Its lines and blocks, and the places among them that may grow."""
        first, second = [self.assignment(names)], [self.assignment(names)]
        if self.r.random() < 0.65:
            return first, []
        head, results = f"if {self.condition(names)}:", len(self.variables)
        leave = self.leave(self.expression(names, 0) for _ in range(results))
        jump = self.either(leave, *["break", "continue"] * 2 * (depth > 0))
        inside = (first, depth, names)
        return self.either(
            ([head, first], [inside]),
            ([head, first, "else:", second], [inside, (second, depth, names)]),
            *[([head, first, [jump]], [inside])] * 2,
            (self.loop(depth, first), [(first, depth + 1, names)]),
        )

    def nest(self, depth, levels, names):
        """Nested loops. Each adds its own variable to that of the loop around it."""
        own, body = f"u{depth}", []
        inner = f"u{depth + 1}" if depth + 1 < levels else self.r.choice(PARAMETERS)
        self.places += [(body, depth + 1, [*names, own])] * 3
        if depth + 1 < levels:
            body += self.nest(depth + 1, levels, [*names[:5], own])
        body.append(f"{own} += {inner}")
        return [self.start(own), *self.loop(depth, body)]

    def lines(self):
        head = f"def {self.name}(i, rng, {', '.join(PARAMETERS)}):"
        body = [self.starts, self.body, [self.leave(self.variables)]]
        return ["", "", "@kb.func", head, *flattened(body)]

    def result(self):
        """The types that the tangle returns, or None if it is not valid."""
        source = HELPERS + "\n".join(self.lines())
        model = Model(source, {"kb": kb, "math": math}, self.default_float)
        try:
            return model.result_type(self.name, (i64, ItemRng, *self.parameters))
        except Refused:
            return None

    def begin(self):
        names = self.variables + ["t"] * self.has_tuple
        self.starts = ["seen = kb.i64(0)", *map(self.start, self.variables)]
        if self.has_tuple:
            self.starts.append(f"t = {self.number()}, {self.typed()}")
        names += [name for name in PARAMETERS if self.r.random() < 0.15]
        self.places = [(self.body, 0, names)] * 2
        self.body[:] = self.nest(0, self.r.choice([1, 1, 1, 1, 2, 2, 3, 5, 8]), names)
        self.body.append(f"{self.r.choice(self.variables)} += u0")

    def insert(self, block, parts):
        """Puts them anywhere but into a compound statement, and gives the slice."""
        gaps = [k for k, part in enumerate(block) if _begins_statement(part)]
        k = self.r.choice([*gaps, len(block)])
        block[k:k] = parts
        return slice(k, k + len(parts))

    def write(self):
        """The lines and the result's types."""
        self.begin()
        while not (result := self.result()):
            self.begin()
        for _ in range(self.r.randint(5, 14)):
            block, depth, names = self.r.choice(self.places)
            parts, places = self.statement(depth, names)
            added = self.insert(block, parts)
            if found := self.result():
                result = found
                self.places += places
            else:
                del block[added]
        # The caller can then tell every type, even where the values do not.
        everywhere = self.places[0][2]
        self.body += [self.probe(name) for name in everywhere]
        for name in everywhere:
            self.starts.append(self.probe(name))
        for block, _, names in self.r.sample(self.places, 4):
            self.insert(block, [self.probe(self.r.choice(names))])
        return self.lines(), result

    def probe(self, name):
        x = f"t[{self.either(0, 1)}]" if name == "t" else name
        return f"seen = seen * 31 + kind(i, {x})"

"""Writes random kernels that have a derivative, and whose values stay small."""

import random

from differential.generator.operands import indented

HEADER = """import math

import numpy as np

import kybos as kb

"""
SHAPES = {"a": (), "b": (), "table": (5,), "grid": (2, 3)}
"""Of the inputs. The kernel also takes `steps`, the length of its longest loop."""
PARAMETERS = {
    "i": "kb.Index",
    "rng": "kb.Rng",
    "a": "float",
    "b": "float",
    "table": "kb.Array[kb.f64]",
    "grid": "kb.Array[kb.f64, 2]",
    "steps": "int",
}
VARIABLES = "x", "y", "z"
LOCALS = {"u": 3, "v": 12}
RESULTS = ["total + x", "total * y", "total + z, x", "u", "total, u"]

FORMS = [
    *("{} + {}", "{} - {}", "{} * {}", "-{}", "{} / (2.0 + abs({}))"),
    *("min({}, {})", "max({}, {})", "max({}, 0.123)", "math.sqrt(1.0 + abs({}))"),
    *("math.sin({})", "math.cos({})", "math.tanh({})", "math.atan({})"),
    *("math.exp(-abs({}))", "math.log1p(abs({}))", "kb.stop_gradient({})"),
]
DRAWS = [
    *("rng.normal()", "rng.random()", "rng.normal({}, 0.5 + abs({}))"),
    *("rng.exponential(0.5 + abs({}))", "rng.poisson(1.0 + abs(soft({})))"),
]
SOFT = """
@kb.func
def soft(x):
    return x / (2.0 + abs(x))
"""


class Writer:
    def __init__(self, r):
        self.r = r
        self.counters = []
        self.names = 0
        self.has_long_loop = False
        self.result = r.choice(RESULTS)

    def name(self):
        self.names += 1
        return f"n{self.names}"

    def index(self, extent):
        r = self.r
        if r.random() < 0.3:
            return str(r.randrange(-extent, extent))
        source = r.choice(
            [*self.counters, "i", f"int(kb.stop_gradient(abs({self.variable()})) * 9)"]
        )
        return f"{source} % {extent}" + f" - {extent}" * (r.random() < 0.2)

    def variable(self):
        return self.r.choice(VARIABLES)

    def element(self):
        name, extent = self.r.choice(list(LOCALS.items()))
        return f"{name}[{self.index(extent)}]"

    def input(self):
        name, shape = self.r.choice(list(SHAPES.items()))
        return name + (f"[{', '.join(map(self.index, shape))}]" if shape else "")

    def expression(self, depth=2):
        r = self.r
        if depth == 0 or r.random() < 0.15:
            return r.choice([self.variable, self.variable, self.input, self.element])()
        if r.random() < 0.1:
            yes, no = self.expression(depth - 1), self.expression(depth - 1)
            return f"({yes} if {self.condition()} else {no})"
        form = r.choice(DRAWS if r.random() < 0.2 else FORMS)
        parts = (self.expression(depth - 1) for _ in range(form.count("{}")))
        return f"({form.format(*parts)})"

    def condition(self):
        r = self.r
        return r.choice(
            [
                f"rng.random() < {r.choice([0.2, 0.5])}",
                f"rng.bernoulli(0.5 + 0.4 * soft({self.variable()}))",
                f"kb.stop_gradient({self.variable()}) > 0.1",
                f"({r.choice([*self.counters, 'i'])} + i) % 3 == 0",
            ]
        )

    def simple(self):
        r, value = self.r, f"soft({self.expression()})"
        return r.choice(
            [
                [f"{self.variable()} = {value}"],
                [f"{self.variable()} = 0.5 * {self.variable()} + {value}"],
                [f"total += {value} * {self.input()}"],
                [f"{self.element()} = {value}"],
                [f"{self.element()} = 0.5 * {self.element()} + {value}"],
                ["x, y = y, x"],
                [f"u[:] = 0.5 * (u + v[3:6] * {value})"],
                ["w = np.zeros(11)", f"w[{self.index(11)}] = {value}", "z = w[2]"],
                [f"z = rng.fold_in({r.choice([*self.counters, 'i'])}).random() * y"],
            ]
        )

    def leave(self, is_long):
        """A long loop is seldom left early, or it would not be long."""
        rare = "rng.random() < 0.002" if is_long else self.condition()
        ways = [(rare, f"return {self.result}")] * (not self.has_long_loop or is_long)
        if self.counters:
            ways += [(rare, "break"), (self.condition(), "continue")] * 2
        if not ways:
            return self.simple()
        condition, jump = self.r.choice(ways)
        return [f"if {condition}:", *indented([*self.simple(), jump])]

    def loop(self, depth):
        r, counter = self.r, self.name()
        is_long = not self.has_long_loop and len(self.counters) < 2
        self.has_long_loop |= is_long
        end = r.choice(
            ["steps", "steps", "steps - 7 * i"] if is_long else ["i % 4", "3", "11"]
        )
        if r.random() < 0.6:
            head = [f"for {counter} in range({r.choice([end, end, f'1, {end}, 2'])}):"]
        else:
            head = [
                f"{counter} = 0",
                f"while {counter} < {end}:",
                f"    {counter} += 1",
            ]
        self.counters.append(counter)
        body = self.block(depth - 1, is_long)
        body.append(f"total += {self.variable()} * {self.input()}")
        self.counters.pop()
        return head + indented(body)

    def block(self, depth, is_long=False):
        r, lines = self.r, []
        for _ in range(r.randint(1, 3)):
            kind = r.random() if depth else 1
            if kind < 0.25:
                lines += self.loop(depth)
            elif kind < 0.45:
                lines += [f"if {self.condition()}:"]
                lines += indented(self.block(depth - 1, is_long))
                if r.random() < 0.5:
                    lines += ["else:", *indented(self.block(depth - 1, is_long))]
            elif kind < 0.6:
                lines += self.leave(is_long)
            else:
                lines += self.simple()
        return lines


def write_kernel(seed):
    """The functions `soft` and `main`, with their decorators."""
    r = random.Random(f"gradients {seed}")
    writer = Writer(r)
    lines = [f"{name} = np.zeros({extent})" for name, extent in LOCALS.items()]
    lines += ["x, y, z, total = soft(a), b * 0.3, table[1] * 0.2, 0.0"]
    if r.random() < 0.5:
        # This leaves the tapes little room, so that short loops need checkpoints.
        lines += ["ballast = np.zeros(1200)", "ballast[i] = 0.25", "y += ballast[2]"]
    lines += writer.block(1) if r.random() < 0.5 else []
    lines += writer.loop(3) if r.random() < 0.6 else writer.block(3)
    lines += writer.block(1)
    lines += ["u[0] += total", f"return {writer.result}"]
    parameters = ", ".join(f"{name}: {kind}" for name, kind in PARAMETERS.items())
    head = ["", "", "@kb.kernel(default_float=kb.f64)", f"def main({parameters}):"]
    return SOFT + "\n".join(head + indented(lines)) + "\n"

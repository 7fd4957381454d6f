"""Random nests of branches, loops, jumps, draws and calls, against Python."""

import random

import pytest

import kybos as kb
from language.oracle import Replay, run

NAMES = "a", "b", "c"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0
        # Draws and calls are most of the time that a program takes to compile.
        self.budget = {"draws": 2, "calls": 0}

    def spend(self, what, chance):
        spends = self.budget[what] > 0 and self.random.random() < chance
        self.budget[what] -= spends
        return spends

    def number(self, depth=2):
        pick = self.random.choice
        if depth == 0 or self.random.random() < 0.3:
            if self.spend("draws", 0.06):
                return "int(rng.bits() % 8)"
            return pick([*NAMES, "i", "n", "3", "t[0]"])
        x, y = self.number(depth - 1), self.number(depth - 1)
        if self.spend("calls", 0.15):
            return f"helper(rng, {x}, n={y}) % 64"
        forms = [f"({x} {pick('+-*^')} {y}) % 64", f"({x} {pick(['and', 'or'])} {y})"]
        forms.append(f"({x} if {self.condition(depth - 1)} else {y})")
        return pick(forms)

    def condition(self, depth=1):
        x, y = self.number(depth), self.number(0)
        return self.random.choice(
            [f"{x} % 4 == 1", f"{x} < {y}", f"1 < {x} <= {y}", f"not {x} & 1 and {y}"]
        )

    def block(self, depth, in_loop):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            lines += self.statement(depth, in_loop)
        return lines

    def body(self, depth, in_loop, may_jump=True):
        lines = self.block(depth - 1, in_loop) if self.random.random() < 0.8 else []
        if not lines or self.random.random() < 0.4 * may_jump:
            jumps = ["break", "continue"] * 2 * in_loop
            lines.append(self.random.choice([*jumps, f"return {self.result()}"]))
        return ["    " + line for line in lines]

    def result(self):
        return f"{self.number(1)} + a + 101 * b + 10007 * c + t[1]"

    def statement(self, depth, in_loop):
        kind, name = self.random.random(), self.random.choice(NAMES)
        if depth <= 0 or kind < 0.3:
            target = self.random.choice([f"{name} =", f"{name} +=", "t = t[1],"])
            # Numbers stay small, as Python's do not wrap.
            return [f"{target} {self.number()}{' % 64' * ('+' in target)}"]
        if kind < 0.7:
            lines = [f"if {self.condition()}:", *self.body(depth, in_loop)]
            if kind < 0.45:
                lines += ["else:", *self.body(depth, in_loop)]
            return lines
        body = self.body(depth, True, may_jump=kind < 0.72)
        if kind < 0.88:
            bounds = self.random.choice(["3", "n % 4", "i % 4", f"{name} % 8, 0, -2"])
            return [f"for {self.random.choice([name, '_'])} in range({bounds}):", *body]
        self.loops += 1
        fuel = f"fuel{self.loops}"
        header = [f"while {fuel} < i % 4:"]
        if kind < 0.94:
            header = ["while True:", f"    if {fuel} == 3: break"]
        return [f"{fuel} = 0", *header, f"    {fuel} += 1", *body]

    def function(self, header, depth):
        lines = ["a, b, c = i % 7, 2, n", "t = 0, i", *self.block(depth, False)]
        lines += [*self.block(depth, False), f"return {self.result()}"]
        return "\n    ".join([header, *lines]) + "\n"

    def program(self):
        helper = self.function("@kb.func\ndef helper(rng, i, n):", 1)
        self.budget = {"draws": 4, "calls": 2}
        body = self.function("@kb.func\ndef body(rng, i, n):", 3)
        # The last draw shows that the stream is where Python's is.
        return f"""{helper}{body}
def main(i: kb.Index, rng: kb.Rng, n: int):
    return body(rng, i, n), rng.bits()
"""


@pytest.mark.parametrize(
    "seed",
    [*range(12), *(pytest.param(n, marks=pytest.mark.full) for n in range(12, 200))],
)
def test_a_random_program_does_what_python_does(load, seed):
    main = load(Writer(seed).program()).main
    state = kb.Generator(seed).get_state()
    results, words = run(kb.kernel(main), 70, 2, generator=state)
    expected = [main(i, rng, 2) for i, rng in enumerate(Replay.each(70, state))]
    assert list(zip(results.tolist(), words.tolist(), strict=True)) == expected

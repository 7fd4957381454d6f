"""Writes the random statements of one function."""

from typing import NamedTuple

from differential.generator import arrays, effects, halves, loops, records
from differential.generator.draws import draw
from differential.generator.expressions import ExpressionWriter, narrower
from differential.generator.operands import indented
from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES, i64

RAISED = "ValueError", "IndexError", "ZeroDivisionError", "AssertionError"
SEEN_BY_CLOSURES = [
    *("numbers", "arrays", "shapes", "fixed"),
    *("records", "streams", "helpers", "collectors"),
]


class Helper(NamedTuple):
    name: str
    passed: list
    """The first parameters, which have the names of the caller's own variables."""
    numbers: dict
    """Each one's type, and whether it is annotated."""
    result: type | tuple


class FunctionWriter(ExpressionWriter):
    def __init__(self, r, signature, budget):
        super().__init__(r, signature, budget)
        self.results = []
        self.sinks = []
        """The arrays that take the results, in a function that returns nothing."""
        self.row = None
        """The local array that is a last result."""
        self.record = None
        """The class of a last result."""
        self.is_nested = False
        self.is_annotated = False
        self.numbers["i"] = i64
        self.streams.append("rng")

    def declare(self, name, T):
        self.numbers[name] = T
        self.assignable.append(name)

    def value(self, T):
        return self.number(T, self.r.choice([1, 1, 1, 1, 2, 2, 3]))

    def update(self, target, T):
        if self.chance(0.25):
            return f"{target} = {self.value(T)}"
        symbols = "^^|&" if T is BOOL else "++-*" if T in FLOATS else "++--*^^"
        x = self.value(T) if self.chance(0.85) else self.operand(T, 1)
        return f"{target} {self.r.choice(symbols)}= {x}"

    def assignment(self):
        name = self.r.choice(self.assignable + self.results)
        return [self.update(name, self.numbers[name])]

    def unpacking(self):
        helpers = [h for h in self.helpers if type(h.result) is tuple]
        if helpers and self.spend("calls", 0.8):
            helper = self.r.choice(helpers)
            types, values = helper.result, self.call(helper, 1)
        else:
            T = self.any_type()
            types = self.either((T, T, T), (T, self.any_type()), *self.tuples.values())
            values = ", ".join(self.number(T, 1) for T in types)
        known = [name for name, others in self.tuples.items() if others == types]
        if self.chance(0.5):
            name = known[0] if known else self.fresh("t")
            self.tuples[name] = types
            return [
                f"{name} = {values}",
                self.gather(self.part(name, types[0]), types[0]),
            ]
        names = []
        for T in types:
            fitting = [name for name in self.assignable if self.numbers[name] is T]
            names.append(self.r.choice(fitting) if fitting else self.fresh("v"))
            self.declare(names[-1], T)
        return [f"{', '.join(names)} = {values}"]

    def variable(self):
        name, T = self.fresh("v"), self.any_type()
        if self.chance(0.5):
            lines = [f"{name} = {self.value(T)}"]
        elif self.chance(0.3):
            lines = [f"{name}: {NAMES[T]} = {self.operand(T, 1)}"]
        else:
            # It gets its type only where the paths join.
            first = self.either(
                self.literal(T), self.number(self.any_type(narrower(T)), 1)
            )
            head = self.either(f"if {self.varying()}:", "for _ in range(i & 3):")
            symbol = self.either("=", "^=" if T is BOOL else "+=")
            lines = [f"{name} = {first}", head, f"    {name} {symbol} {self.value(T)}"]
        self.declare(name, T)
        return lines + self.assignment()

    def store(self):
        written = "out", "own", "counts", *self.signature.sinks
        names = [n for n in self.arrays if n in written or n[0] == "l"]
        if self.spend("locals", 0.3 if names else 1):
            name, T = self.fresh("l"), self.any_type()
            shape = self.either((2,), (3,), (5,), (40,), (2, 3))
            size = shape if shape[1:] else shape[0]
            self.arrays[name], self.shapes[name] = (T, len(shape)), shape
            return [
                f"{name} = kb.local({size}, {NAMES[T]})",
                self.update(self.element(name, 0), T),
                self.gather(self.element(name, 0), T),
            ]
        if not names:
            return self.assignment()
        name = self.r.choice(names)
        T = self.arrays[name][0]
        if name == "counts":
            return [f"kb.atomic_add(counts, {self.index(5, 1)}, {self.operand(T, 1)})"]
        if name in self.signature.sinks:
            return [self.sink(name, self.value(T))]
        return [self.update(self.element(name, 1), T)]

    def sink(self, name, x):
        """Only an index of the form `n * i + k` allows an update."""
        symbols = ["="]
        if self.signature.first_item < 100:
            symbols += ["^="] if self.arrays[name][0] is BOOL else ["+=", "-="]
        return f"{self.element(name, 0)} {self.r.choice(symbols)} {x}"

    def gather(self, x, T):
        """Makes a result depend on `x`."""
        name = self.r.choice(
            [n for n in self.results if self.numbers[n] is T] or self.results
        )
        S = self.numbers[name]
        if T in FLOATS and S in INTEGERS:
            x = f"{x} > 0.5"
        return f"{name} {'+=' if S in FLOATS else '^='} {NAMES[S]}({x})"

    def costly(self):
        """Spends what the expressions have left of the budget."""
        helpers = [h for h in self.helpers if type(h.result) is not tuple]
        if self.helpers and self.spend("calls", 0.7):
            if not helpers:
                self.budget["calls"] += 1
                return self.unpacking()
            return [self.gather(self.call(helpers[-1], 1), helpers[-1].result)]
        if self.budget["rejections"] or self.spend("draws", 0.7):
            reals = [self.any_type(FLOATS) for _ in FLOATS]
            usual, rest = [i64, i64, *reals], [BOOL, a.i32, a.u32, a.u64, *reals]
            T = self.r.choice(usual if self.budget["rejections"] else usual[1:] + rest)
            return [self.gather(draw(self, T, 0), T)]
        if self.spend("slow", 0.7):
            T = self.any_type(FLOATS)
            return [self.gather(self.slow_real(T, 0), T)]
        return self.assignment()

    def call_tangle(self, name, parameters, result):
        """Its first result tells its types, and goes where nothing overwrites it."""
        arguments = ", ".join(self.leaf(T, 0, True) for T in parameters)
        names = {self.fresh("v"): T for T in result}
        seen, *values = names
        lines = [
            f"{', '.join(names)} = {name}(i, rng, {arguments})",
            f"kb.atomic_add(counts, 0, {NAMES[self.arrays['counts'][0]]}({seen}))",
            *(self.gather(value, names[value]) for value in values),
        ]
        for value in values:
            self.declare(value, names[value])
        return lines

    def stream(self):
        if self.spend("draws", 0.5):
            return [draw(self, self.any_type([BOOL, a.u32, a.u64, *FLOATS]), 0)]
        if not self.spend("folds", 1):
            return self.assignment()
        name, parent = self.fresh("r"), self.r.choice(self.streams)
        # The sign makes an integer of a bool.
        made = self.either("clone()", lambda: f"fold_in(+{self.operand(i64, 1)})")
        line = f"{name} = {parent}.{made}"
        self.streams.append(name)
        T = self.any_type([a.u32, *FLOATS])
        return [line, self.gather(draw(self, T, 0), T)]

    def check(self):
        if not self.spend("risks", 0.8):
            x = self.name(self.any_type(INTEGERS))
            return [f"assert {x} | 1 != 0 or {self.condition(0)}"]
        shown = self.name(self.any_type(a.SIGNED + a.UNSIGNED[:-1]))
        text = self.either("", '"no"', f'f"{{{shown}}} in {{i}}"')
        holds = f"{self.varying()} or {self.condition(1)}"
        if self.chance(0.5):
            return [f"assert {holds}{text and ', '}{text}"]
        error = self.r.choice(RAISED) + (f"({text})" if text else self.either("", "()"))
        return [f"if not ({holds}):", f"    raise {error}"]

    def closure(self):
        """A nested function, and a call of it after more has been assigned."""
        inner = FunctionWriter(self.r, self.signature, self.budget)
        for seen in SEEN_BY_CLOSURES:
            setattr(inner, seen, getattr(self, seen).copy())
        inner.serial, inner.draws_as_declared = self.serial, self.draws_as_declared
        inner.is_nested = True
        parameters = [self.fresh("p") for _ in range(self.r.randint(1, 2))]
        helper, lines = inner.helper(self.fresh("inner"), [], parameters)
        lines += self.assignment()
        if type(helper.result) is tuple:
            lines.append(self.gather(f"{self.call(helper, 1)}[0]", helper.result[0]))
        else:
            lines.append(self.gather(self.call(helper, 1), helper.result))
        self.helpers.append(helper)
        return lines

    def leave(self):
        other = self.operand if self.is_annotated else self.number
        values = [
            name if self.chance(0.8) else other(self.numbers[name], 1)
            for name in self.results
        ]
        if not self.sinks:
            values += [records.record(self, self.record, 1)] if self.record else []
            return [f"return {', '.join(values + [self.row] * bool(self.row))}"]
        T, amount = self.arrays["counts"][0], self.any_type(INTEGERS)
        counted = f"{self.index(5, 0)}, {NAMES[T]}({self.name(amount)})"
        return [
            *map(self.sink, self.sinks, values),
            *[f"kb.atomic_add(counts, {counted})"] * self.chance(0.5),
            self.either("return", "return", "return None"),
        ]

    def body(self, depth, in_loop, jumps=0.0):
        ends_in_jump, in_loops = self.chance(jumps), [["break"], ["continue"]] * 2
        with self.scope():
            lines = self.block(self.r.randint(1, 2) - ends_in_jump, depth - 1, in_loop)
            if ends_in_jump:
                lines += self.either(self.leave, *in_loops * in_loop)
        return indented(lines)

    def branch(self, depth, in_loop):
        lines = [f"if {self.condition(1)}:", *self.body(depth, in_loop, 0.45)]
        if self.chance(0.15):
            lines += [f"elif {self.condition(1)}:", *self.body(depth, in_loop, 0.3)]
        if self.chance(0.35):
            lines += ["else:", *self.body(depth, in_loop, 0.15 * (depth < 3))]
        return lines

    def block(self, count, depth, in_loop):
        lines = []
        for _ in range(count):
            if depth > 0 and self.spend("nests", 0.7):
                if self.chance(0.6 if in_loop else 0.3):
                    lines += self.branch(depth, in_loop)
                else:
                    lines += loops.loop(self, depth, in_loop)
            elif not self.is_nested and self.spend("closures", 0.4):
                lines += self.closure()
            elif self.spend("arrays", 0.6):
                lines += arrays.statement(self)
            elif self.signature.records and self.spend("records", 0.6):
                lines += records.statement(self)
            elif self.spend("halves", 0.4):
                lines += halves.statement(self)
            elif self.chance(0.35) and (effect := effects.statement(self)):
                lines += effect
            else:
                rare = self.unpacking, self.variable, self.stream, self.check
                lines += self.either(
                    *[self.assignment, self.costly] * 5, *[self.store] * 2, *rare
                )
        return lines

    def function(self, head, results, count, depth, tangle=None):
        lines = []
        if not (self.row or self.record or self.sinks) and self.chance(0.3):
            self.is_annotated, listed = True, ", ".join(map(NAMES.get, results))
            result = f"tuple[{listed}]" if results[1:] else listed
            head = [*head[:-1], f"{head[-1][:-1]} -> {result}:"]
        for T in results:
            name = self.fresh("v")
            first = self.number(T, 1) if self.chance(0.2) else self.leaf(T, 0, False)
            lines.append(f"{name} = {first}")
            self.declare(name, T)
            self.results.append(name)
        if not self.draws_as_declared and self.chance(0.6):
            # A bare draw meets an f64, which makes them all f64.
            meeting = self.either("({} * {})", "max({1}, {0})", "({} if i & 1 else {})")
            x = meeting.format("rng.random()", self.name(a.f64))
            lines.append(self.gather(x, a.f64))
            self.draws_as_declared = True
        if tangle:
            lines += self.call_tangle(*tangle)
        # What is made here can then be changed in the branches and loops.
        while self.spend("arrays", 0.7):
            lines += arrays.statement(self)
        if self.signature.records and self.spend("records", 0.8):
            lines += records.statement(self)
        lines += self.block(count, depth, False)
        lines += effects.statement(self) or []
        if self.row:
            lines.append(self.update(self.element("last", 0), self.signature.row[0]))
        lines += self.leave()
        if self.sinks and self.chance(0.7):
            lines.pop()
        return [*head, *indented(lines)]

    def helper(self, name, passed, parameters):
        numbers = {p: (self.any_type(), self.chance(0.4)) for p in parameters}
        listed = list(passed)
        for parameter, (T, is_annotated) in numbers.items():
            listed.append(f"{parameter}: {NAMES[T]}" if is_annotated else parameter)
            self.declare(parameter, T)
        results = tuple(self.any_type() for _ in range(self.r.choice([1, 1, 1, 2])))
        head = [f"def {name}({', '.join(listed)}):"]
        helper = Helper(name, passed, numbers, results if results[1:] else results[0])
        return helper, self.function(head, results, self.r.randint(1, 2), 2)

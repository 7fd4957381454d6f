"""Writes random expressions of a given type."""

import contextlib
import itertools
import math

from differential.generator import arrays, halves, loops
from differential.generator.draws import draw
from differential.generator.operands import literal, number
from differential.model import arithmetic as a
from differential.model import library
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES, f64, i64

COMPARISONS = "<", "<=", ">", ">=", "==", "!="
EXACT_FUNCTIONS = [
    *("np.floor", "np.ceil", "np.trunc", "np.rint", "math.fabs", "abs", "-", "+"),
    *("math.degrees", "math.radians"),
]


def narrower(T):
    """The types that become `T` where they meet it."""
    if T in FLOATS:
        return [T, BOOL, *INTEGERS]
    kin = a.SIGNED if T in a.SIGNED else a.UNSIGNED if T in a.UNSIGNED else ()
    return [BOOL, *(S for S in kin if a.BITS[S] <= a.BITS[T])]


class ExpressionWriter:
    def __init__(self, r, signature, budget):
        self.r, self.signature = r, signature
        self.budget = budget
        """What is left of the things that are slow to compile, or that may fail."""
        self.numbers = {}
        self.arrays = {}
        self.shapes = {}
        """Of those arrays whose shapes are known."""
        self.fixed = []
        """Those whose shapes the compiler knows too."""
        self.has_fixed_shapes = False
        """Whether only such arrays may be made here."""
        self.records = {}
        self.own = []
        """The arrays and records that are this function's variables."""
        self.collectors = []
        self.tuples = {}
        self.streams = []
        self.helpers = []
        self.assignable = []
        self.may_assign = True
        """Whether `:=` is allowed here."""
        self.draws_as_declared = not signature.avoided
        """Whether a bare draw is sure to have the signature's default float."""
        self.serial = itertools.count()

    @contextlib.contextmanager
    def scope(self, **settings):
        """What is declared inside is forgotten afterwards."""
        names = "numbers", "arrays", "tuples", "streams", "helpers", "assignable"
        names += "shapes", "fixed", "records", "own"
        outer = {name: getattr(self, name).copy() for name in names}
        outer |= {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        yield
        vars(self).update(outer)

    def fresh(self, letter):
        return f"{letter}{next(self.serial)}"

    def chance(self, p):
        return self.r.random() < p

    def spend(self, what, p):
        spends = self.budget[what] > 0 and self.chance(p)
        self.budget[what] -= spends
        return spends

    def either(self, *options):
        """Picks a text, or a function that writes one."""
        option = self.r.choice(options)
        return option() if callable(option) else option

    def any_type(self, among=a.TYPES):
        among = [T for T in among if T not in self.signature.avoided]
        usual = [T for T in self.signature.types if T in among]
        return self.r.choice(usual if usual and self.chance(0.85) else among)

    def literal(self, T):
        return literal(number(self.r, T, 0.35, self.signature.has_subnormals))

    def few(self, x, most):
        """A value from 0 to `most` or so. A division is slow to compile."""
        n = self.r.randint(2, most)
        return f"({x} % {n + 1})" if self.chance(0.06) else f"({x} & {n})"

    def varying(self):
        """A cheap condition on which neighbouring items differ."""
        bound = self.signature.first_item + self.r.randint(1, 36)
        return self.either(
            *[f"{self.few('i', 15)} {self.either('==', '!=')} 0"] * 2,
            f"i {self.either('<', '>', '<', '>', '==', '!=')} {bound}",
        )

    def name(self, T):
        """An expression that can be repeated, and is not a constant."""
        names = [name for name, S in self.numbers.items() if S is T]
        if names and self.chance(0.9):
            return self.r.choice(names + names[-2:])
        return NAMES[T] + self.few("i", 15)

    def index(self, size, depth, mask=1):
        """`size` is a text or a number, and is above `mask`."""
        T = self.any_type(INTEGERS)
        if self.spend("risks", 0.25):
            return self.either(
                lambda: self.number(T, depth, True),
                f"(i & 15) - {size} - {self.r.randint(0, 1)}",
                f"((i & 15) + 1) * {size} >> 4",
            )
        if self.chance(0.25):
            return self.either("0", "1", "-1", "-2")
        x = self.number(T, depth, True)
        if self.chance(0.15):
            return f"int({x}) % {size}" + self.either("", f" - {size}")
        if T in a.UNSIGNED or self.chance(0.5):
            return f"{x} & {mask}"
        return f"({x} & {2 * mask + 1}) - {mask + 1}"

    def element(self, name, depth):
        rank = self.arrays[name][1]
        if name == "out":
            return f"out[i, {self.index(3, depth)}]"
        if name in self.signature.sinks:
            first = self.signature.first_item
            return f"{name}[i]" if first < 100 else f"{name}[i - {first}]"
        if name == "own":
            return f"own[2 * i + {self.r.randint(0, 1)}]"
        if name[0] == "a" and self.signature.first_item < 100 and self.chance(0.6):
            return f"{name}[{self.either('i', 'i', 'i', 'i - 1', '-1 - i', 'i >> 1')}]"
        sizes = [f"len({name})", *(f"{name}.shape[{k}]" for k in range(1, rank))]
        mask = 31 if name[0] == "a" else 1
        return f"{name}[{', '.join(self.index(n, depth, mask) for n in sizes)}]"

    def part(self, name, T):
        types = self.tuples[name]
        if set(types) == {T} and self.chance(0.6):
            return f"{name}[{self.index(len(types), -1)}]"
        return f"{name}[{types.index(T) - self.r.choice([0, len(types)])}]"

    def leaf(self, T, depth, varies):
        names = [n for n, (S, _) in self.arrays.items() if S is T and n != "counts"]
        if names and self.chance(0.25):
            return self.element(self.r.choice(names), depth - 1 if depth > 0 else -1)
        for name, types in self.tuples.items():
            if T in types and self.chance(0.3):
                return self.part(name, T)
        if not varies and self.chance(0.12):
            return f"{NAMES[T]}({self.literal(T)})"
        return self.name(T)

    def operand(self, T, depth):
        """Something that becomes `T` where it meets it."""
        if T is not BOOL and self.chance(0.3):
            if self.chance(0.85):
                return self.literal(T)
            # A choice between Python ints is made in i64.
            x, y = (self.literal(a.u32 if T is a.u64 else T) for _ in range(2))
            return f"({x} if {self.varying()} else {y})"
        return self.number(self.any_type(narrower(T)) if self.chance(0.2) else T, depth)

    def pair(self, T, depth):
        both = [self.number(T, depth, True), self.operand(T, depth)]
        if self.chance(0.08):
            both[0] = f"{NAMES[T]}({self.literal(T)})"
        return both[:: self.r.choice([1, 1, -1])]

    def infix(self, T, depth, *symbols):
        return "({1} {0} {2})".format(self.r.choice(symbols), *self.pair(T, depth))

    def number(self, T, depth, varies=False):
        """Of exactly the type `T`. With `varies`, seldom a constant."""
        if depth < 0:
            return self.name(T)
        if self.streams and self.spend("draws", 0.06):
            return draw(self, T, depth - 1)
        helpers = [helper for helper in self.helpers if helper.result is T]
        if helpers and self.spend("calls", 0.3):
            return self.call(self.r.choice(helpers), depth - 1)
        if depth == 0 or self.chance(0.12):
            return self.leaf(T, depth, varies)
        depth -= 1
        if self.spend("reductions", 0.15):
            return loops.reduction(self, T, depth)
        if self.shapes and self.spend("arrays", 0.1):
            return arrays.number(self, T, depth)
        names = [name for name in self.assignable if self.numbers[name] is T]
        if names and self.may_assign and self.chance(0.04):
            return f"({self.r.choice(names)} := {self.number(T, depth)})"
        if self.chance(0.72):
            kind = self.real if T in FLOATS else self.integer
            return self.truth(depth) if T is BOOL else kind(T, depth)
        return self.either(
            lambda: self.cast(T, depth),
            lambda: self.cast(T, depth),
            lambda: (
                self.either("min", "max")
                + self.either(
                    "({}, {})", "({}, {})", "(({}, {}))", "(*({}, {}))"
                ).format(*self.pair(T, depth))
            ),
            lambda: "({1} if {0} else {2})".format(
                self.varying(), *self.pair(T, depth)
            ),
            lambda: (
                f"({self.number(T, depth)} if {self.condition(depth)} "
                f"else {self.number(T, depth)})"
            ),
            lambda: (
                f"({self.number(T, depth)} {self.either('and', 'or')} "
                f"{self.number(T, depth)})"
            ),
        )

    def cast(self, T, depth):
        if T is not BOOL and self.chance(0.08):
            return halves.bitcast(self, T, depth)
        S, function = self.any_type(), NAMES[T]
        if S not in FLOATS or T not in INTEGERS:
            return f"{function}({self.number(S, depth)})"
        if T is i64:
            function = self.either(
                "int", "round", "math.floor", "math.ceil", "math.trunc"
            )
        if self.spend("risks", 0.5):
            return f"{function}({self.number(S, depth, True)})"
        x, values = self.name(S), a.VALUES[T]
        fits = f"{values.start - 0.5} <= {x} < {float(values.stop)}"
        return f"({function}({x}) if {fits} else {self.number(T, depth)})"

    def divisor(self, T, depth):
        if self.spend("risks", 0.3):
            return self.number(T, depth, True)
        x = self.number(T, depth)
        return self.either(f"({x} | 1)", f"({x} or 3)", literal(number(self.r, T) or 7))

    def integer(self, T, depth):
        def x():
            return self.number(T, depth)

        def shift():
            count = self.either(
                lambda: str(self.r.randint(0, a.BITS[T] + 1)),
                lambda: f"({x()} & {min(2 * a.BITS[T] - 1, 127)})",
                lambda: self.number(self.any_type(narrower(T)), depth, True),
            )
            return f"({x()} {self.either('<<', '>>')} {count})"

        def power():
            if self.spend("slow", 0.3):
                is_free = T in a.UNSIGNED or self.spend("risks", 0.5)
                return f"({x()} ** ({self.name(T)}{'' if is_free else ' & 127'}))"
            return f"({x()} ** {self.r.randint(0, 7)})"

        if T is i64 and self.spend("slow", 0.05):
            return f"math.frexp({self.number(self.any_type(FLOATS), depth, True)})[1]"
        if T is i64 and self.chance(0.06):
            return self.infix(BOOL, depth, "+", "-", "*")
        return self.either(
            *[lambda: self.infix(T, depth, "+", "-", "*")] * 4,
            *[lambda: self.infix(T, depth, "&", "|", "^", "^")] * 2,
            lambda: f"({self.either('-', '~', 'abs')}({x()}))",
            lambda: f"({x()} {self.either('//', '%')} {self.divisor(T, depth)})",
            lambda: self.either(
                power,
                lambda: f"divmod({x()}, {self.divisor(T, depth)})[{self.either(0, 1)}]",
            ),
            *[shift] * 2,
        )

    def real(self, T, depth):
        if self.spend("slow", 0.25):
            return self.slow_real(T, depth)
        if T is f64 and self.chance(0.1):
            S = self.any_type(INTEGERS)
            return self.either(
                lambda: self.infix(S, depth, "/"),
                lambda: f"({self.number(S, depth)} * {self.literal(T)})",
            )
        x = self.number
        return self.either(
            *[lambda: self.infix(T, depth, "+", "-", "*")] * 7,
            lambda: f"({self.either(*EXACT_FUNCTIONS)}({x(T, depth)}))",
            lambda: self.either(
                lambda: f"({x(T, depth)} ** {self.r.randint(0, 4)})",
                # A NaN's sign is not promised.
                lambda: "math.copysign({0}, {1} if {1} == {1} else 1)".format(
                    x(T, depth), self.name(T)
                ),
                lambda: f"({x(T, depth)} / {self.either(2, 0.25, -8)})",
            ),
        )

    def slow_real(self, T, depth):
        function = self.r.choice([*library.APPROXIMATE, math.fmod])
        S = self.any_type(INTEGERS)
        if self.chance(0.45):
            return self.either(
                *[lambda: self.infix(T, depth, "/")] * 3,
                lambda: self.infix(T, depth, "//", "%"),
                lambda: f"math.sqrt({self.number(T, depth)})",
                lambda: f"math.frexp({self.number(T, depth)})[0]",
                lambda: f"math.ldexp({self.number(T, depth)}, {self.name(S)})",
                lambda: f"({self.number(T, depth, True)} ** {self.either(-1, 0.5, 5)})",
            )
        if function in library.TAKE_TWO or function is math.log and self.chance(0.3):
            return "math.{}({}, {})".format(function.__name__, *self.pair(T, depth))
        S = S if T is f64 and self.chance(0.1) else T
        return f"math.{function.__name__}({self.number(S, depth)})"

    def truth(self, depth):
        T = self.any_type()
        test = self.r.choice(library.PREDICATES).__name__
        return self.either(
            *[lambda: self.infix(T, depth, *COMPARISONS)] * 4,
            lambda: f"({self.varying()})",
            lambda: f"(not {self.condition(depth)})",
            lambda: self.infix(BOOL, depth, "&", "|", "^"),
            lambda: (
                f"({self.operand(T, depth)} {self.either(*COMPARISONS)} {self.name(T)} "
                f"{self.either(*COMPARISONS)} {self.operand(T, depth)})"
            ),
            lambda: (
                f"math.{test}({self.number(T, depth)})"
                if T in FLOATS
                else f"({self.name(T)} {self.either(*COMPARISONS)} {self.literal(i64)})"
            ),
        )

    def condition(self, depth):
        def part():
            return self.number(
                self.any_type() if self.chance(0.2) else BOOL, depth, True
            )

        return self.either(
            self.varying,
            *[lambda: self.truth(depth - 1 if depth > 0 else -1)] * 2,
            part,
            lambda: f"({part()} {self.either('and', 'or')} {self.varying()})",
            lambda: f"({self.varying()} {self.either('and', 'or')} {part()})",
        )

    def call(self, helper, depth):
        given = [
            self.r.choice(self.streams) if x == "rng" else x for x in helper.passed
        ]
        named = []
        for name, (T, is_annotated) in helper.numbers.items():
            x = self.operand(T, depth) if is_annotated else self.number(T, depth)
            named.append((name, x))
        if self.chance(0.25):
            given += [f"{name}={x}" for name, x in reversed(named)]
        elif self.chance(0.25):
            given.append(f"*({', '.join(x for _, x in named)},)")
        else:
            given += [x for _, x in named]
        return f"{helper.name}({', '.join(given)})"

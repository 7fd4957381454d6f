"""Writes classes of records, and what uses them. `w` is the writer.

A field, such as `c3.inner.x`, is then a name like that of any other number.
"""

from differential.generator.operands import indented
from differential.model.arithmetic import BOOL, FLOATS, NAMES


def _method(w, head, records, result):
    """`result` writes what it returns. Expressions need an `i` that varies."""
    with w.scope():
        for name in records:
            _declare_fields(w, name, "Pair")
        return ["", head, "    i = int(self.x > 0) * 5", f"    return {result()}"]


def classes(w):
    """`w` has no stream, and nothing to spend."""
    signature, lines = w.signature, []
    (_, T), (_, S) = signature.records["Pair"].items()

    def pair():
        return f"Pair({w.number(T, 1)}, {w.number(S, 1)})"

    def added():
        x, y = ("^" if U is BOOL else "+" if U in FLOATS else "-" for U in (T, S))
        return f"Pair(self.x {x} other.x, self.y {y} other.y)"

    def of_number(head, result):
        with w.scope():
            w.numbers["p"] = T
            return _method(w, head, ["self"], result)

    methods = [
        *_method(w, "def __add__(self, other):", ["self", "other"], added),
        *_method(w, "def __neg__(self):", ["self"], pair),
        *of_number("def __rmul__(self, p):", lambda: f"Pair(p, {w.number(S, 1)})"),
        *of_number("def moved(self, p):", pair),
        "",
        "@property",
        *_method(w, "def size(self):", ["self"], lambda: w.number(S, 2, True))[1:],
    ]
    for name, fields in signature.records.items():
        body = [f"{field}: {NAMES.get(U, U)}" for field, U in fields.items()]
        head = [f"class {name}(NamedTuple):"]
        if name in signature.dataclasses:
            head = ["@dataclasses.dataclass(frozen=True)", f"class {name}:"]
        lines += ["", "", *head, *indented(body + methods * (name == "Pair"))]
    return [line.rstrip() for line in lines]


def _declare_fields(w, name, kind):
    for field, T in w.signature.records[kind].items():
        if T in w.signature.records:
            declare(w, f"{name}.{field}", T)
        else:
            w.numbers[f"{name}.{field}"] = T


def declare(w, name, kind):
    w.records[name] = kind
    if kind == "Pair":
        w.numbers[f"{name}.size"] = w.signature.records[kind]["y"]
    _declare_fields(w, name, kind)


def record(w, kind, depth):
    fields = w.signature.records[kind]

    def value(T):
        return (
            record(w, T, depth - 1)
            if T in w.signature.records
            else w.operand(T, min(depth, 1))
        )

    def built():
        given = [(field, value(T)) for field, T in fields.items()]
        if w.chance(0.3):
            return f"{kind}({', '.join(f'{k}={x}' for k, x in reversed(given))})"
        return f"{kind}({', '.join(x for _, x in given)})"

    def replaced():
        field = w.r.choice(list(fields))
        whole, change = value(kind), f"{field}={value(fields[field])}"
        if kind in w.signature.dataclasses:
            return f"dataclasses.replace({whole}, {change})"
        return f"{whole}._replace({change})"

    names = [name for name, other in w.records.items() if other == kind]
    if names and w.chance(0.2 if depth > 0 else 0.7):
        return w.r.choice(names)
    if w.arrays.get("sites", [None])[0] == kind and w.chance(0.25):
        return f"sites[{w.index('len(sites)', 0, 15)}]"
    if depth <= 0:
        return built()
    options = [built, replaced]
    options.append(lambda: f"({value(kind)} if {w.varying()} else {value(kind)})")
    if kind == "Pair":
        options += [
            lambda: f"({value(kind)} + {value(kind)})",
            lambda: f"(-{value(kind)})",
            lambda: f"({w.number(fields['x'], 0)} * {value(kind)})",
            lambda: f"{value(kind)}.moved({w.number(fields['x'], 0)})",
            lambda: f"{value('Nest')}.inner",
        ]
    return w.either(*options)


def statement(w):
    kind = w.r.choice(list(w.signature.records))
    fields, value = w.signature.records[kind], record(w, kind, 2)
    names = [name for name in w.own if w.records.get(name) == kind]
    if kind == "Pair" and w.chance(0.2):
        targets = {w.fresh("v"): T for T in fields.values()}
        for name, T in targets.items():
            w.declare(name, T)
        return [
            f"{', '.join(targets)} = {value}",
            *map(w.gather, targets, fields.values()),
        ]
    if "placed" in w.arrays and kind == "Pair" and w.chance(0.3):
        return [f"placed[i] = {value}"]
    if names and w.chance(0.7):
        name = w.r.choice(names)
        line = f"{name} {w.either('=', '+=') if kind == 'Pair' else '='} {value}"
    else:
        declare(w, name := w.fresh("c"), kind)
        w.own.append(name)
        line = f"{name} = {value}"
    parts = [part for part in w.numbers if part.startswith(f"{name}.")]
    return [line, *(w.gather(part, w.numbers[part]) for part in w.r.sample(parts, 2))]

"""Writes what an item leaves besides its results. `w` is the writer."""

from differential.generator import records
from differential.model.arithmetic import BOOL, FLOATS


def _tallied(w):
    index = ", ".join(w.index(size, 0) for size in w.signature.tally[0])
    return f"tally[{index}] {w.either('+=', '+=', '-=')} {w.value(w.any_type())}"


def _banked(w):
    T = w.signature.bank
    x = records.record(w, T, 1) if T in w.signature.records else w.operand(T, 1)
    return f"bank.append({x})"


def _field(w):
    T = w.any_type()
    if T is BOOL:
        formats = [""]
    elif T in FLOATS:
        formats = ["", "", ":.3f", ":12.4e", ":+g", ":.17g"]
    else:
        formats = ["", "", ":5d", ":+", ":x", ":,"]
    return f"{{({w.number(T, 0)}){w.r.choice(formats)}}}"


def _printed(w):
    def part():
        return w.either(
            *[lambda: w.number(w.any_type(), 1)] * 2,
            *[lambda: f'f"{_field(w)}, {_field(w)}"'] * 2,
            lambda: f"(i, {w.name(w.any_type())})",
            '"{}%d"',
        )

    parts = [part() for _ in range(w.r.randint(1, 3))]
    options = w.either([], [], ['sep=";"'], ['end="|"'])
    return f"print({', '.join(parts + options)})"


def statement(w):
    """Gives None if this function can leave nothing."""
    options = [_tallied] * ("tally" in w.collectors) + [_banked] * (
        "bank" in w.collectors
    )
    if w.spend("prints", 0.7):
        return [_printed(w)]
    return [w.r.choice(options)(w)] if options else None

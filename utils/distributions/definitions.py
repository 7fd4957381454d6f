"""Reads the entries of Distributions.td, and refuses any that make no sense."""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

INTERVAL = re.compile(r"([\[(])(\S+), (\S+)([\])])")
# The methods and the op's example have other uses for these names.
RESERVED = {
    *("self", "size", "dtype", "out", "endpoint", "method"),
    *("parameters", "is_standard", "rng", "value"),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    lowest: float
    highest: float
    requirement: str
    """Completes "must be"."""
    default: str
    """As Python writes it, or empty."""
    types: tuple[str, ...]
    """Empty for the sample's own."""


@dataclass(frozen=True)
class Rule:
    lesser: tuple[str, ...]
    greater: tuple[str, ...]
    is_strict: bool
    needs_finite_gap: bool
    text: str


@dataclass(frozen=True)
class StandardMethod:
    name: str
    draws: str
    algorithms: tuple[str, ...]


@dataclass(frozen=True)
class Distribution:
    """An entry. DrawOp.td describes the fields."""

    name: str
    number: int
    kind: str
    types: tuple[str, ...]
    fill_types: str
    is_range: bool
    families: tuple[str, str]
    draws: str
    details: str
    formula: str
    parameters: tuple[Parameter, ...]
    rules: tuple[Rule, ...]
    has_standard_form: bool
    standard_methods: tuple[StandardMethod, ...]
    spells_parameter_types: bool
    has_op: bool
    algorithms: tuple[str, ...] = ()
    """The values of a standard method's `method`."""
    fixed: tuple[Parameter, ...] = ()
    """Those that a standard method passes on as their defaults."""

    def methods(self) -> Iterator[tuple[str, "Distribution"]]:
        """Each Python method's name, and the entry as that method shows it."""
        kept = tuple(one for one in self.parameters if not one.default)
        for method in self.standard_methods:
            shown = replace(
                self,
                draws=method.draws,
                details="",
                parameters=kept,
                rules=(),
                algorithms=method.algorithms,
                fixed=() if self.has_standard_form else self.parameters[len(kept) :],
            )
            yield method.name, shown
        yield self.name, self


def closed_bounds(interval: str) -> tuple[float, float]:
    """The lowest and highest f64 in an interval that are not subnormal."""
    match = INTERVAL.fullmatch(interval)
    if not match:
        raise ValueError(f"{interval!r} is not an interval such as '[0, 1)'")

    def close(text: str, is_open: bool, inwards: float) -> float:
        bound = float.fromhex(text) if "0x" in text else float(text)
        if is_open and bound == 0:
            return math.copysign(sys.float_info.min, inwards)
        return math.nextafter(bound, inwards) if is_open else bound

    opening, lowest, highest, closing = match.groups()
    return (
        close(lowest, opening == "(", math.inf),
        close(highest, closing == ")", -math.inf),
    )


def _read_one(dump: dict[str, Any], entry: dict[str, Any]) -> Distribution:
    def follow(reference: dict[str, Any]) -> Any:
        return dump[reference["def"]]

    def parameter(record: dict[str, Any], types: list[str]) -> Parameter:
        domain = follow(record["parameterDomain"])
        return Parameter(
            record["parameterName"],
            record["parameterMeaning"],
            *closed_bounds(domain["interval"]),
            domain["description"],
            record["defaultValue"],
            tuple(types),
        )

    samples, families = follow(entry["samples"]), follow(entry["families"])
    return Distribution(
        name=entry["distribution"],
        number=entry["number"],
        kind=samples["kind"],
        types=tuple(samples["types"]),
        fill_types=samples["fillTypes"],
        is_range=bool(samples["isRange"]),
        families=(families["narrow"], families["wide"]),
        draws=entry["draws"],
        details=entry["details"],
        formula=entry["formula"],
        parameters=tuple(
            map(parameter, map(follow, entry["parameters"]), entry["operandTypes"])
        ),
        rules=tuple(
            Rule(
                tuple(rule["lesser"]),
                tuple(rule["greater"]),
                bool(rule["isStrict"]),
                bool(rule["needsFiniteGap"]),
                rule["text"],
            )
            for rule in map(follow, entry["rules"])
        ),
        has_standard_form=bool(entry["hasStandardForm"]),
        standard_methods=tuple(
            StandardMethod(
                method["methodName"], method["draws"], tuple(method["algorithmNames"])
            )
            for method in map(follow, entry["standardMethods"])
        ),
        spells_parameter_types=bool(entry["spellsParameterTypes"]),
        has_op="Kybos_DrawOp" in entry["!superclasses"],
    )


def _rule_faults(entry: Distribution, rule: Rule) -> Iterator[str]:
    declared = {parameter.name: parameter for parameter in entry.parameters}
    names = rule.lesser + rule.greater
    if not (rule.lesser and rule.greater and set(names) <= set(declared)):
        yield "each side of a rule must name parameters of the entry"
        return
    types = {declared[name].types or entry.types for name in names}
    if len(types) > 1 or any(len(declared[name].types) > 1 for name in names):
        yield "a rule's parameters must have one type"
    elif not types.pop()[0].startswith("f"):
        if rule.needs_finite_gap:
            yield "only a gap between floats can be infinite"
        for side in rule.lesser, rule.greater:
            reach = sum(max(-declared[n].lowest, declared[n].highest) for n in side)
            if len(side) > 1 and reach >= 2**63:
                yield "the domains must keep a rule's sum of integers within i64"


def _faults(entry: Distribution) -> Iterator[str]:
    if not entry.draws or not entry.formula:
        yield "it needs `draws` and `formula`"
    if (entry.kind == "Truth") != (entry.families[0] == "Digit"):
        yield "TruthSamples and FromDigit go together"
    if entry.kind == "Word" and len(entry.parameters) != 2 * entry.is_range:
        yield "RangeSamples take two parameters, and BitSamples none"
    if entry.is_range and any(p.requirement != "finite" for p in entry.parameters):
        yield "the ends of a range may be any integers, so their domain is Finite"
    has_defaults = [bool(parameter.default) for parameter in entry.parameters]
    if has_defaults != sorted(has_defaults):
        yield "parameters with defaults must come last"
    if entry.has_standard_form and (
        entry.spells_parameter_types or not all(has_defaults)
    ):
        yield "a standard form's parameters need defaults and the sample's type"
    for parameter in entry.parameters:
        if parameter.name in RESERVED:
            yield f"the name `{parameter.name}` is taken"
        if parameter.types not in [(), ("i64",), ("f64",), ("f32", "f64")]:
            yield f"the type of `{parameter.name}` must be i64 or f64"
        if parameter.default and not (
            parameter.lowest <= float(parameter.default) <= parameter.highest
        ):
            yield f"the default of `{parameter.name}` is outside its domain"
    for rule in entry.rules:
        yield from _rule_faults(entry, rule)


def read(dump: dict[str, Any]) -> list[Distribution]:
    """The entries by number, from TableGen's JSON."""
    entries = [
        _read_one(dump, dump[n]) for n in dump["!instanceof"]["Kybos_Distribution"]
    ]
    entries.sort(key=lambda entry: entry.number)
    for expected, entry in enumerate(entries):
        faults = list(_faults(entry))
        if entry.number != expected:
            faults.append("numbers must count up from 0, with none used twice")
        if faults:
            raise ValueError(f"{entry.name}: {'; '.join(faults)}")
    return entries

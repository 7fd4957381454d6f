"""The runtime's table of distributions, and the compiler's table of samplers."""

import json
import math
import sys
from collections.abc import Iterator

from distributions.definitions import Distribution, Parameter

NAMED_BOUNDS = {
    sys.float_info.min: "DBL_MIN",
    sys.float_info.max: "DBL_MAX",
    math.inf: "std::numeric_limits<double>::infinity()",
}


def _camel_case(entry: Distribution) -> str:
    return "".join(word.capitalize() for word in entry.name.split("_"))


def _braces(*fields: object) -> str:
    texts = (str(f).lower() if isinstance(f, bool) else str(f) for f in fields)
    return "{" + ", ".join(texts) + "}"


def _array(element: str, name: str, rows: list[str]) -> str:
    body = "".join(f"    {row},\n" for row in rows)
    return f"constexpr std::array<{element}, {len(rows)}> {name}{{{{\n{body}}}}};\n"


def _bound(bound: float) -> str:
    return "-" * (bound < 0) + NAMED_BOUNDS.get(abs(bound), repr(abs(bound)))


def _parameter(parameter: Parameter) -> str:
    bounds = map(_bound, (parameter.lowest, parameter.highest))
    domain = _braces(*bounds, json.dumps(parameter.requirement))
    is_fixed = len(parameter.types) == 1
    dtype = f"DType::{parameter.types[0].upper()}" if is_fixed else "{}"
    return _braces(json.dumps(parameter.name), domain, dtype)


def _rules(entry: Distribution) -> Iterator[str]:
    names = [parameter.name for parameter in entry.parameters]
    for rule in entry.rules:
        sides = (
            f"positions<{', '.join(str(names.index(name)) for name in side)}>"
            for side in (rule.lesser, rule.greater)
        )
        yield _braces(*sides, rule.is_strict, rule.needs_finite_gap)


def runtime_table(entries: list[Distribution]) -> str:
    parts, rows, rules = [], [], []

    def define(element: str, name: str, elements: list[str]) -> str:
        if not elements:
            return "{}"
        parts.append(_array(element, name, elements))
        return name

    for entry in entries:
        name, parameters = _camel_case(entry), list(map(_parameter, entry.parameters))
        is_interval = len(parameters) == 2 and bool(entry.rules)
        rows.append(
            _braces(
                json.dumps(entry.name),
                entry.number,
                f"SampleKind::{entry.kind}",
                define("DistributionParameter", f"parametersOf{name}", parameters),
                entry.has_standard_form,
                is_interval,
                entry.families[0] == "Substream",
            )
        )
        rules.append(define("ParameterRule", f"rulesOf{name}", list(_rules(entry))))
    parts.append(_array("Distribution", "distributionsByNumber", rows))
    parts.append(_array("std::span<const ParameterRule>", "rulesByNumber", rules))
    return "\n".join(parts)


def sampler_table(entries: list[Distribution]) -> str:
    functions = [f"sample{_camel_case(entry)}" for entry in entries]
    rows = [
        _braces(function, *(f"Family::{family}" for family in entry.families))
        for function, entry in zip(functions, entries, strict=True)
    ]
    declarations = (f"Expr {name}(const SampleInputs &inputs);\n" for name in functions)
    return f"{''.join(declarations)}\ninline {_array('Sampler', 'samplers', rows)}"

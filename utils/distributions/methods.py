"""The draws of `Generator` and `Rng`, and the front end's table of them."""

import textwrap
from collections.abc import Iterator

from distributions.definitions import Distribution

METHODS = '''\
"""The draws that `kybos.Generator` and `kybos.Rng` inherit.

These bases share their names, so that Python's errors say `Generator.normal()`.
"""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from kybos import _array_draws, _native
from kybos._choice import Size
from kybos._types import {names}

# A distribution's standard form takes no parameters, and is faster. Only these
# can stand for its defaults, as other numbers have a say in the values' type.
_UNTYPED = (float, int)


class Generator(_array_draws.Generator):
{generator}

class Rng(_array_draws.Rng):
{rng}
'''

RANGE = """\
if {high} is None:
    {low}, {high} = 0, {low}
# No machine integer holds the end of the whole u64 range.
if type({high}) is int and {high} == 2**64 and not endpoint:
    {high}, endpoint = {high} - 1, True"""

TABLE = '''\
"""What the front end needs to know of each method of `kb.Rng` that draws."""

from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    default: float | None
    types: tuple[str, ...]
    """What it may be, or nothing if it has the value's type. Of two floats,
    either gives the same value, and the narrower is the cheaper."""


class Draw(NamedTuple):
    distribution: str
    types: tuple[str, ...]
    """What the value may be, with the default first. If there are several, the
    method takes `dtype`."""
    parameters: tuple[Parameter, ...]
    has_standard_form: bool
    """Whether the op needs no operands for a call that gives no parameter."""
    is_range: bool
    """Whether one argument is the end of a range that starts at 0."""
    spells_parameter_types: bool
    """Whether the op's type is written `i64, f64 -> i64` rather than `i64`."""
    has_op: bool
    """Whether the distribution has an op of its own, beside `kybos.rng.draw`."""
    algorithms: tuple[str, ...]
    """What the argument `method` may be, if there is one."""


DRAWS: dict[str, Draw] = {{{rows}}}
'''


def _tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _declarations(entry: Distribution, annotation: str) -> list[str]:
    declared = [
        f"{parameter.name}: {annotation}"
        + (f" = {parameter.default}" if parameter.default else "")
        for parameter in entry.parameters
    ]
    if entry.is_range:
        declared[1] += " = None" if annotation == "Any" else " | None = None"
    return declared


def _describe_parameters(entry: Distribution) -> dict[str, str]:
    texts = {}
    for parameter in entry.parameters:
        text = f"{parameter.meaning[0].upper()}{parameter.meaning[1:]}."
        if parameter.types == ("i64",):
            text += f" It must be an integer, and {parameter.requirement}."
        elif not entry.is_range:
            text += f" It must be {parameter.requirement}."
        texts[parameter.name] = text
    if entry.is_range:
        low, high = texts
        texts[high] += f" Left out, the range is [0, {low})."
    return texts


def _describe_type(entry: Distribution) -> str:
    first, *others = entry.types
    if entry.kind == "Float":
        typed = "that of a typed parameter, else " * bool(entry.parameters)
        return f"f32 or f64. Left out, it is {typed}`default_float`."
    return (
        " or ".join([f"{first} (the default)", *others]) + "."
        if others
        else f"{first}."
    )


def _options(name: str, entry: Distribution, dtype: str) -> list[str]:
    """What NumPy takes by position can be given so here, and nothing else."""
    size, dtypes = "size: Size | None = None", [dtype] * bool(dtype)
    if entry.is_range:
        return [size, *dtypes, "endpoint: bool = False", "*"]
    if entry.parameters and name == entry.name:
        return [size, "*", *dtypes]
    return [size, *dtypes, *(f"method: str = {one!r}" for one in entry.algorithms[:1])]


def _describe_choices(entry: Distribution) -> dict[str, str]:
    if entry.is_range:
        return {
            "endpoint": f"Whether `{entry.parameters[1].name}` itself can be drawn."
        }
    if entry.algorithms:
        names = " or ".join(f'"{name}"' for name in entry.algorithms)
        return {"method": f"NumPy's {names}. It changes nothing."}
    return {}


def _example_arguments(entry: Distribution) -> list[str]:
    """They rise, which is what the rules between parameters ask for."""
    needed = [one for one in entry.parameters if not one.default]
    return [
        str(value if one.lowest <= value <= one.highest else 0.5)
        for value, one in enumerate(needed, 2)
    ]


def _method(
    entry: Distribution,
    name: str,
    declared: list[str],
    options: dict[str, str],
    returns: str,
    example: str,
    body: str,
) -> str:
    def wrap(text: str, first: str = "", later: str = "") -> str:
        return textwrap.fill(
            text,
            76,
            initial_indent=first,
            subsequent_indent=later,
            break_on_hyphens=False,
        )

    details = " ".join([entry.details, *(rule.text for rule in entry.rules)])
    arguments = [
        wrap(f"{argument}: {text}", " " * 4, " " * 8)
        for argument, text in (_describe_parameters(entry) | options).items()
    ]
    paragraphs = [
        f"Draws {entry.draws}.",
        wrap(details.strip()),
        "\n".join(["Args:", *arguments]) if arguments else "",
        "Returns:\n" + wrap(returns, " " * 4, " " * 4),
        "Example:\n" + textwrap.indent(example, " " * 4),
    ]
    docstring = "\n\n".join(filter(None, paragraphs))
    inside = textwrap.indent(f'"""{docstring}\n"""\n{body}', " " * 4)
    text = f"def {name}({', '.join(['self', *declared])}) -> Any:\n{inside}\n"
    return textwrap.indent(text, " " * 4)


def _generator_method(name: str, entry: Distribution) -> str:
    names = [parameter.name for parameter in entry.parameters]
    also = f" It may also be {entry.fill_types}." if entry.fill_types else ""
    options = {
        "size": "The shape of the result."
        + " The parameters may be arrays that broadcast to it." * bool(names),
        "dtype": f"The type of the values: {_describe_type(entry)}{also}",
    }
    options |= _describe_choices(entry)
    operands = _tuple([*names, *(one.default for one in entry.fixed)])
    lines, more = [], ""
    if entry.is_range:
        lines.append(RANGE.format(low=names[0], high=names[1]))
        more = ", bool(endpoint)"
    if entry.algorithms:
        lines.append(
            f'_array_draws.check_choice("{name}", "method", method, {entry.algorithms})'
        )
    options["out"] = "An array to fill, which then gives the shape and the type."
    if entry.kind == "Float":
        more = ", False, self._default_float"
    if entry.has_standard_form and names:
        tests = (
            f"type({one.name}) in _UNTYPED and {one.name} == {one.default}"
            for one in entry.parameters
        )
        lines.append(f"is_standard = {' and '.join(tests)}")
        lines.append(f"parameters = () if is_standard else {operands}")
        operands = "parameters"
    lines.append(
        f'return _native.draw(self, "{entry.name}", {operands}, '
        f"size, dtype, out, self._placement{more})"
    )
    rest = _options(name, entry, "dtype: DTypeLike | None = None")
    declared = [*_declarations(entry, "ArrayLike"), *rest, "out: Any = None"]
    returns = "`out` or a new `Array`, or a Python scalar if nothing gives a shape."
    arguments = ", ".join([*_example_arguments(entry), "size=5"])
    example = f">>> values = kb.Generator(1).{name}({arguments})"
    return _method(entry, name, declared, options, returns, example, "\n".join(lines))


def _rng_method(name: str, entry: Distribution) -> str:
    options = {
        "size": "The shape of a local array of draws."
        + " The parameters may be arrays that broadcast to it." * bool(entry.parameters)
    }
    dtype, returns = "", f"One {entry.types[0]}, or a local array."
    if len(entry.types) > 1:
        default = " | None = None" if entry.kind == "Float" else f" = {entry.types[0]}"
        dtype = f"dtype: DTypeLike{default}"
        options["dtype"] = f"The type of the value: {_describe_type(entry)}"
        returns = "One number of that type, or a local array."
    options |= _describe_choices(entry)
    declared = [*_declarations(entry, "Any"), *_options(name, entry, dtype)]
    if declared[-1] == "*":
        declared.pop()
    body = f'only_in_kernels("Rng.{name}")'
    example = (
        ">>> @kb.kernel\n... def draw(rng: kb.Rng):\n"
        f"...     return rng.{name}({', '.join(_example_arguments(entry))})"
    )
    return _method(entry, name, declared, options, returns, example, body)


def _all_methods(entries: list[Distribution]) -> Iterator[tuple[str, Distribution]]:
    for entry in entries:
        yield from entry.methods()


def classes(entries: list[Distribution]) -> str:
    defaults = {entry.types[0] for entry in entries if entry.kind == "Word"}
    return METHODS.format(
        names=", ".join(sorted({*defaults, "only_in_kernels"})),
        generator="\n".join(_generator_method(*one) for one in _all_methods(entries)),
        rng="\n".join(_rng_method(*one) for one in _all_methods(entries)),
    )


def front_end_table(entries: list[Distribution]) -> str:
    def row(name: str, entry: Distribution) -> str:
        parameters = [
            f"Parameter({one.name!r}, {one.default or None}, {one.types})"
            for one in entry.parameters + entry.fixed
        ]
        return (
            f"{name!r}: Draw({entry.name!r}, {entry.types}, "
            f"{_tuple(parameters)}, has_standard_form={entry.has_standard_form}, "
            f"is_range={entry.is_range}, "
            f"spells_parameter_types={entry.spells_parameter_types}, "
            f"has_op={entry.has_op}, algorithms={entry.algorithms},),"
        )

    return TABLE.format(rows="".join(row(*one) for one in _all_methods(entries)))

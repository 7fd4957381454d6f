"""The manual's tables of distributions."""

from distributions.definitions import Distribution

BEGIN = "<!-- `./dev docs` writes this table from Distributions.td. -->\n"
END = "<!-- End of the table. -->\n"

# `kybos::ir::Family`, in the order of its numbers.
FAMILIES = ["Word32", "Word64", "Normal32", "Normal64", "Substream", "Digit"]


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |\n" for cells in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|\n")
    return "".join(lines)


def _method_row(name: str, entry: Distribution) -> list[str]:
    declared, sentences = [], []
    for one in entry.parameters:
        declared.append(f"{one.name}={one.default}" if one.default else one.name)
        needs = "" if entry.is_range else f", and must be {one.requirement}"
        sentences.append(f"`{one.name}` is {one.meaning}{needs}.")
    sentences += [rule.text for rule in entry.rules]
    if entry.is_range:
        sentences.append(
            f"With one argument, the range is [0, {declared[0]}). In a fill, "
            f"`endpoint=True` includes `{declared[1]}`."
        )
        declared[1] += "=None"
    also = f"; in a fill also {entry.fill_types}" if entry.fill_types else ""
    return [
        f"`{name}({', '.join(declared)})`",
        f"Draws {entry.draws}. {entry.details}".strip(),
        ", ".join(entry.types) + also,
        " ".join(sentences),
    ]


def methods_table(entries: list[Distribution]) -> str:
    rows = [_method_row(*method) for entry in entries for method in entry.methods()]
    return _table(["Method", "Meaning", "Types", "Parameters"], rows)


def streams_table(entries: list[Distribution]) -> str:
    def row(entry: Distribution) -> list[str]:
        families = entry.families[entry.kind == "Count" :]
        numbers = sorted({str(FAMILIES.index(family)) for family in families})
        return [str(entry.number), f"`{entry.name}`", ", ".join(numbers), entry.formula]

    headings = ["Number", "Distribution", "Family, for 32 and 64 bits"]
    return _table([*headings, "Sample from the variate `v`"], list(map(row, entries)))


def with_tables(page: str, tables: list[str]) -> str:
    """Replaces what lies between each pair of the page's marks."""
    text, *parts = page.split(BEGIN)
    for part, table in zip(parts, tables, strict=True):
        text += f"{BEGIN}\n{table}\n{END}{part.split(END)[1]}"
    return text

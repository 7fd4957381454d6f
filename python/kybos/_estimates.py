"""An `Estimate` as an interval, as text and as JSON. Its methods call these."""

from __future__ import annotations

import base64
import html
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kybos._native import Estimate
from kybos._student import critical_value

_VERSION = 1
_SHOWN_ROWS = 20


def interval(estimate: Estimate, level: float, freedom: int) -> tuple[Any, Any]:
    if not 0 < level < 1:
        raise ValueError(f"the level must be between 0 and 1, as in 0.95, not {level}")
    factor = critical_value(level, freedom) if freedom else math.nan
    value, reach = estimate.value, factor * estimate.stderr
    return value - reach, value + reach


def to_text(estimate: Estimate, spec: str) -> str:
    """With a format specification, "value ± error", for each of an array's."""
    if not spec:
        return str(estimate)

    def show(value: Any, error: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(show, value, error))}]"
        return f"{value:{spec}} ± {format(error, spec).replace('+', '', _signs(spec))}"

    return show(
        np.asarray(estimate.value).tolist(), np.asarray(estimate.stderr).tolist()
    )


def _signs(spec: str) -> int:
    """How many plus signs the specification puts before a positive number."""
    return int(format(1.0, spec).lstrip().startswith("+"))


def _rounded(value: float, error: float) -> str:
    """With two digits of the error, and as many of the value as those cover."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return f"{value!r} ± {error!r}"
    last = math.floor(math.log10(error)) - 1
    if -9 <= last <= 0:
        return f"{value:.{-last}f} ± {error:.{-last}f}"
    digits = math.floor(math.log10(max(abs(value), error))) - last
    return f"{value:.{min(digits, 16)}e} ± {error:.1e}"


def to_html(estimate: Estimate) -> str:
    note = f"{estimate.count:,} items"
    if estimate.replicates:
        note += f" in {estimate.replicates} replicates"
    values, errors = np.asarray(estimate.value), np.asarray(estimate.stderr)
    if values.ndim == 0:
        return f"<b>{_rounded(values.item(), errors.item())}</b> ({note})"

    def row(place: int) -> str:
        index = ", ".join(map(str, np.unravel_index(place, values.shape)))
        text = html.escape(_rounded(values.item(place), errors.item(place)))
        return f"<tr><th>{index}</th><td>{text}</td></tr>"

    half = _SHOWN_ROWS // 2
    if values.size <= _SHOWN_ROWS:
        rows = [row(place) for place in range(values.size)]
    else:
        rows = [row(place) for place in range(half)]
        rows.append("<tr><th>…</th><td>…</td></tr>")
        rows += [row(place) for place in range(values.size - half, values.size)]
    return f"<table><caption>{note}</caption>{''.join(rows)}</table>"


def _for_json(numbers: Any) -> Any:
    """JSON has no infinities and no NaN."""
    return np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()


def to_dict(estimate: Estimate) -> dict[str, Any]:
    columns = [base64.b64encode(x).decode() for x in estimate.__getstate__()[1]]
    shape = ",".join(map(str, np.shape(estimate.value)))
    return {
        "value": _for_json(estimate.value),
        "stderr": _for_json(estimate.stderr),
        "count": estimate.count,
        "exact": " ".join([f"v{_VERSION}[{shape}]", *columns]),
    }


def from_dict(stored: Mapping[str, Any]) -> Estimate:
    # A row of a pandas table is no Mapping.
    if not hasattr(stored, "keys"):
        raise TypeError(
            f"expected what Estimate.to_dict gives, not {type(stored).__name__}"
        )
    text = dict(stored).get("exact")
    if not isinstance(text, str):
        raise ValueError(
            "an estimate is restored from the text that to_dict stores under "
            "'exact', which is missing"
        )
    header, *columns = text.split(" ")
    version, _, axes = header.partition("[")
    if version != f"v{_VERSION}":
        raise ValueError("the stored estimate is damaged, or is from a newer Kybos")
    try:
        shape = tuple(int(x) for x in axes.removesuffix("]").split(",") if x)
        sums = [base64.b64decode(x, validate=True) for x in columns]
        estimate = Estimate.__new__(Estimate)
        estimate.__setstate__((shape, sums))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"the estimate cannot be restored: {error}") from None
    return estimate

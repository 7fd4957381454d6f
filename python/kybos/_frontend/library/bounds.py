"""How large a size can be that is computed from constants and the lengths of slices."""

from __future__ import annotations

import itertools

from kybos._frontend.library.arrays import View
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Assigned, Extent, Read, Term

_MAX_DEPTH = 12
# Keeps a power or a shift from taking long to work out.
_MAX_OPERAND = 1 << 20


def ends_of(code: Recorder, size: Term, depth: int = 0) -> tuple[int, int] | None:
    """Its least and greatest values, if nothing wraps on the way."""
    while isinstance(size, Read | Assigned) and not size.known:
        size = size.inputs[0]
    if size.known:
        return size.known.value, size.known.value
    if isinstance(size, Extent) and isinstance(size.array, View):
        # The view's own numbers may be out of reach here, so any steps are dropped.
        with code.inside([]):
            capacity = size.array.capacity(code, size.axis)
        return None if capacity is None else (0, capacity)
    if size.monotonic is None or depth == _MAX_DEPTH:
        return None
    operands = []
    for source in size.sources:
        ends = ends_of(code, source, depth + 1)
        if ends is None or max(map(abs, ends)) > _MAX_OPERAND:
            return None
        operands.append(ends)
    try:
        values = [size.monotonic(*corner) for corner in itertools.product(*operands)]
    except (ArithmeticError, ValueError):
        return None
    return (min(values), max(values)) if all(type(x) is int for x in values) else None

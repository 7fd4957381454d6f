"""The call that made a sample, which its slices and parts share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from kybos import _native
from kybos._launchable import Prepared
from kybos._samples import forms


class Origin:
    def __init__(
        self,
        kernel: Any,
        items: Any,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        options: Mapping[str, Any],
        across: Any,
        copies: bool,
    ) -> None:
        calls: list[Prepared] = []

        # If this raises on one rank, the runtime tells the others.
        def read() -> tuple[Any, ...]:
            calls.append(call := kernel._prepare(tuple(args), dict(kwargs)))
            compiled = call.launchable._current()
            return compiled, (items, *call.args), {**call.kwargs, **options}

        self.flat = _native.FlatSample(read, across, copies)
        self.kernel, self.name = kernel, kernel._name
        self.launchable = calls[0].launchable
        """It takes and gives only numbers and arrays."""
        self.form = calls[0].result.pack([None] * len(self.flat.results))

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a sample of `{self.name}` cannot be pickled; make it with `across=` to "
            "share its work, or send the kernel and the generator's state instead"
        )

    def results_of(self, item: int) -> Any:
        """Arrays of one row, for the item of that number."""
        position = item - self.flat.items[0]
        arrays = self.flat.slice(position, position + 1).to_arrays(None)
        return forms.fill(self.form, arrays)

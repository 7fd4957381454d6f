"""`Bank`: a list that kernels append to."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from kybos import _native
from kybos._native import Device, Queue

Entry = TypeVar("Entry")
Fields = list[tuple[str, np.dtype[Any]]]


@dataclasses.dataclass(frozen=True)
class BankAnnotation:
    """What `kb.Bank[entry]` gives."""

    entry: Any

    def __repr__(self) -> str:
        return f"kybos.Bank[{getattr(self.entry, '__name__', self.entry)}]"


def fields_of(entry: Any) -> Fields:
    """The numbers in a bank's entries, with names such as `position.x`."""
    from kybos._layouts import dtype_of
    from kybos._records import is_record

    def flatten(dtype: np.dtype[Any], path: str) -> Iterator[tuple[str, np.dtype[Any]]]:
        if dtype.names is None:
            yield path, dtype
        for name in dtype.names or ():
            if "." in name:
                raise ValueError(f"the name of a bank's field has a dot: {name!r}")
            yield from flatten(dtype[name], f"{path}.{name}" if path else name)

    if is_record(entry):
        return list(flatten(dtype_of(entry), ""))
    try:
        dtype = np.dtype(object if entry is None else entry)
    except (TypeError, ValueError):
        dtype = np.dtype(object)
    if dtype.hasobject:
        raise TypeError(
            "a bank holds numbers of one type, such as kb.f64, or records of one "
            f"NamedTuple class or frozen dataclass, not {entry!r}"
        )
    return list(flatten(dtype, ""))


def _nest(fields: Fields) -> np.dtype[Any]:
    if len(fields) == 1 and not fields[0][0]:
        return fields[0][1]
    parts: list[tuple[str, Fields]] = []
    for path, dtype in fields:
        name, _, rest = path.partition(".")
        if not (rest and parts and parts[-1][0] == name):
            parts.append((name, []))
        parts[-1][1].append((rest, dtype))
    return np.dtype([(name, _nest(part)) for name, part in parts])


if TYPE_CHECKING:

    class _Base(_native.BankBase, Generic[Entry]): ...

else:
    # A native class can have no second base.
    class _Base(_native.BankBase):
        def __class_getitem__(cls, entry):
            return cls if entry is Entry else BankAnnotation(entry)


class Bank(_Base[Entry]):
    """A list that a kernel appends to, as in `sites.append(Site(x, weight))`.

    An item may append any number of entries. They are held by launch, then by item,
    then in the order of appending, on every device. A launch that fails or is cancelled
    leaves the bank as it was. In a kernel it is annotated `kb.Bank[Site]`.

    Args:
        type: That of the entries: a number's, such as `kb.f64`, or a record's class.
        device: Where its launches run. Left out, launches on any device may use it.

    Example:
        >>> @kb.kernel
        ... def keep_odd(i: kb.Index, odd: kb.Bank[kb.i64]):
        ...     if i % 2:
        ...         odd.append(i)
        >>> odd = kb.Bank(kb.i64)
        >>> done = keep_odd.launch(6, odd)
        >>> odd.array().tolist()
        [1, 3, 5]
    """

    def __init__(
        self,
        type: type[Entry] | np.dtype[Any] | str,
        *,
        device: str | Device | Queue | None = None,
    ) -> None:
        super().__init__(fields_of(type), device)

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of `array()`, which is structured for records."""
        return _nest(_native.bank_fields(self))

    def array(self) -> NDArray[Any]:
        """A copy of the entries, once the launches so far are done."""
        return _native.bank_bytes(self).view(self.dtype)

    def append(self, entry: Entry) -> None:
        """Adds an entry. Only a kernel can do so.

        Args:
            entry: A number or a record of the bank's type.
        """
        raise TypeError("only a kernel can append to a bank")

    def __repr__(self) -> str:
        device = f", device={self.device.filter_string!r}" if self.device else ""
        return f"Bank({self.dtype}{device})"

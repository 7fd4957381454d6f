"""Tallies and banks, in the model, as docs/tallies.md describes them."""

import collections
import dataclasses
from typing import Any

import numpy as np

from differential.model import values as v
from differential.model.arithmetic import Refused
from model import estimates


@dataclasses.dataclass(frozen=True)
class TallyOf:
    rank: int


@dataclasses.dataclass(frozen=True)
class BankOf:
    entry: Any


class Tally:
    def __init__(self, shape, *, batches):
        self.shape, self.batches = shape, batches
        self.addends = collections.defaultdict(list)

    def __len__(self):
        return self.shape[0]

    @property
    def total(self):
        bins = [
            estimates.total([0.0, *self.addends[at]]) for at in np.ndindex(self.shape)
        ]
        return np.reshape(bins, self.shape)


class Bank:
    def __init__(self, kind):
        self.kind, self.entries = kind, []


def added(name, tally, index, x):
    index = index if type(index.type) is tuple else v.pack([index])
    v.require_numbers(x)
    if name not in ("Add", "Sub") or len(index.type) != tally.type.rank:
        raise Refused("not an addition to a bin")

    def add(tally, index, x):
        pairs = zip(index, tally.shape, strict=True)
        addends = tally.addends[tuple(v.checked(k, size) % size for k, size in pairs)]
        x = x if isinstance(x, int) else float(x)
        addends.append(x if name == "Add" else -x)

    return v.computed(None, v.watched(add), tally, index, x)


@v.method(BankOf, "append")
def _append(bank, x):
    x = v.converted(x, bank.type.entry)
    return v.computed(None, lambda bank, x: bank.entries.append(x), bank, x)

"""The parameters and results of random kernels, and their arguments."""

import math
import random
from typing import NamedTuple

import numpy as np

from differential.generator.operands import number
from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES

ATOMIC = a.i32, a.i64, a.u32, a.u64
FAMILY = 8
"""This many consecutive seeds have one signature, and so can share a module."""
LAUNCH_EVERY = 5
"""In one family of this many, the kernels return nothing and are run by `launch`."""
GRID = 4, 3, 2
ITEM_COUNTS = 33, 70, 37, 70, 45, 70, 150
"""More than a vector holds, so that lanes take further items."""


class Signature(NamedTuple):
    types: list
    """Those that the kernel mostly computes in."""
    scalars: dict
    arrays: dict
    """Each one's element type and rank. `out`, `own` and `counts` are written."""
    results: list
    row: tuple | None
    """The element type and the shape of a local array that is a last result."""
    first_item: int
    has_subnormals: bool
    has_tangle: bool
    sinks: list
    """The arrays that take the results, if the kernel returns nothing."""
    default_float: type
    option: str
    """What the decorator says of that."""
    avoided: list
    """A kernel that is to draw in f64 unasked must not name f32."""
    engine: str = "philox"
    records: dict = {}
    """By each class's name, its fields' types. A class's name is a type too."""
    dataclasses: tuple = ()
    """The other classes are named tuples."""
    record: str | None = None
    """The class of a result that follows the numbers."""
    tally: tuple | None = None
    """Its shape and batches."""
    bank: type | str | None = None

    @classmethod
    def of(cls, seed):
        r = random.Random(f"signature {seed // FAMILY}")
        has_tangle, sinks = seed // FAMILY % 2 == 0, []
        avoided = [a.f32] if not has_tangle and r.random() < 0.3 else []
        allowed = [T for T in a.TYPES if T not in avoided]
        real = a.f64 if avoided else r.choice(FLOATS)
        types = [r.choice(INTEGERS), real, *r.sample(allowed, 2)]
        scalars = {f"s{k}": T for k, T in enumerate(r.sample(types, 3))}
        arrays = {f"a{k}": (T, 1) for k, T in enumerate(dict.fromkeys(types))}
        first = r.choice([0] * 6 + [3, 29, 2**31 - 20, 2**32 - 9, 2**40 + 1])
        if r.random() < 0.4:
            arrays["grid"] = r.choice(types), r.choice([2, 2, 3])
        if r.random() < 0.3:
            arrays["counts"] = r.choice(ATOMIC), 1
        for name, rank in ("out", 2), ("own", 1):
            if first < 100 and r.random() < 0.25:
                arrays[name] = r.choice(types), rank
        results = r.sample(types, r.choice([2, 3, 4, 4]))
        row = (r.choice(types), r.choice([(3,), (2, 3)])) if r.random() < 0.2 else None
        if seed // FAMILY % LAUNCH_EVERY == 1:
            row, sinks = None, [f"w{k}" for k in range(len(results))]
            arrays |= {name: (T, 1) for name, T in zip(sinks, results, strict=True)}
        if has_tangle or sinks:
            arrays.setdefault("counts", (r.choice(ATOMIC), 1))
        default = a.f64 if avoided else r.choice(FLOATS)
        is_implied = avoided or default is a.f32 and a.f32 in types
        option = "" if is_implied else f"(default_float={NAMES[default]})"
        rest = first, r.random() < 0.4, has_tangle, sinks, default, option, avoided
        return cls(types, scalars, arrays, results, row, *rest).extended(r)

    def extended(self, r):
        """Adds an engine, and perhaps records, 16-bit floats, a tally and a bank."""
        more, arrays = {"engine": r.choice(["philox", "philox", "sfc64"])}, {}
        entries = list(self.types)
        if r.random() < 0.35:
            x, y, z = r.choices(self.types, k=3)
            records = {"Pair": {"x": x, "y": y}, "Nest": {"z": z, "inner": "Pair"}}
            more |= {
                "records": records,
                "dataclasses": r.sample([*records], r.randint(0, 2)),
            }
            more["record"] = None if self.sinks else r.choice([None, *records])
            arrays["sites"] = r.choice([*records]), 1
            if self.first_item < 100 and r.random() < 0.5:
                arrays["placed"] = "Pair", 1
            entries += [*records] * 3
        if self.first_item < 100 and a.f32 in self.types and r.random() < 0.25:
            arrays["narrow"] = "kb.f16", 1
        if r.random() < 0.25:
            more["tally"] = r.choice([(2,), (5,), (3, 2)]), r.choice([None, 3, 4])
        if r.random() < 0.25:
            more["bank"] = r.choice(entries)
        return self._replace(arrays=self.arrays | arrays, **more)

    def collectors(self):
        return [name for name in ("tally", "bank") if getattr(self, name)]

    def dtype(self, T):
        if T not in self.records:
            return np.float16 if T == "kb.f16" else T
        return np.dtype(
            [(k, self.dtype(S)) for k, S in self.records[T].items()], align=True
        )

    def parameters(self):
        scalars = {name: NAMES[T] for name, T in self.scalars.items()}
        arrays = {
            name: f"kb.Array[{NAMES.get(T, T)}, {rank}]"
            for name, (T, rank) in self.arrays.items()
        }
        others = {"given": "Nest"} if self.records else {}
        kinds = {
            "tally": "kb.Tally",
            "bank": f"kb.Bank[{NAMES.get(self.bank, self.bank)}]",
        }
        others |= {name: kinds[name] for name in self.collectors()}
        return {"i": "kb.Index", "rng": "kb.Rng"} | scalars | arrays | others

    def launch(self, seed, namespace, collectors):
        """The items and the arguments. Each call makes those anew.

        `namespace` is the kernel's, and `collectors` is the module whose `Tally` and
        `Bank` are used.
        """
        r = random.Random(f"launch {seed}")
        # A module may be compiled for its arrays' lengths, so a family shares them.
        count = ITEM_COUNTS[seed // FAMILY % len(ITEM_COUNTS)]
        items = range(self.first_item, self.first_item + count)
        edges = r.choice([0.03, 0.2, 0.5])

        def value(T, make=lambda kind, fields: tuple(fields)):
            if T in self.records:
                return make(T, [value(S, make) for S in self.records[T].values()])
            if T == "kb.f16":
                return np.float16(r.uniform(-9, 9))
            x = number(r, T, edges, self.has_subnormals)
            return x if T is BOOL else T(x)

        def array(name, T, rank):
            size = items.stop if items.start < 100 else 41
            shapes = {"out": (size, 3), "own": (2 * size,), "counts": (5,)}
            shapes |= dict.fromkeys(self.sinks, (max(size, len(items)),))
            shape = shapes.get(name, (size,) if rank == 1 else GRID[:rank])
            values = [value(T) for _ in range(math.prod(shape))]
            whole = np.array(values, self.dtype(T)).reshape(shape)
            layouts = whole, whole[::-1], np.repeat(whole, 2, -1)[..., ::2]
            return r.choice([whole, *layouts, np.asfortranarray(whole)])

        arguments = [value(T) for T in self.scalars.values()]
        arguments += [array(name, *kind) for name, kind in self.arrays.items()]
        if self.records:
            arguments.append(value("Nest", lambda kind, x: namespace[kind](*x)))
        if self.tally:
            arguments.append(collectors.Tally(self.tally[0], batches=self.tally[1]))
        if self.bank:
            entry = eval(NAMES.get(self.bank, self.bank), namespace)
            arguments.append(collectors.Bank(entry))
        return items, arguments

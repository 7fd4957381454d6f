"""The values and the parameters that random kernels are given."""

import math
import random
from typing import NamedTuple

import numpy as np

from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, INTEGERS, NAMES

ATOMIC = a.i32, a.i64, a.u32, a.u64
FAMILY = 8
"""This many consecutive seeds have one signature, and so can share a module."""
LAUNCH_EVERY = 5
"""In one family of this many, the kernels return nothing and are run by `launch`."""
ITEM_COUNTS = 33, 37, 45, 70, 70, 150
"""More than a vector holds, so that lanes take further items."""


def number(r, T, edges=0.35, subnormals=True):
    """A Python number that `T` holds exactly."""
    if T is BOOL:
        return r.random() < 0.5
    if T in INTEGERS:
        values, bits = a.VALUES[T], a.BITS[T]
        if r.random() < edges:
            power = 2 ** r.choice([7, 8, 24, 31, 32, 53, 63, r.randrange(bits)])
            centre = r.choice([0, values[0], values[-1], bits, power, -power])
            return a.wrap(centre + r.choice([-1, 0, 0, 1]), T)
        if r.random() < 0.25:
            return a.wrap(r.getrandbits(r.choice([bits, r.randint(1, bits)])), T)
        return r.randint(max(values[0], -9), 12)
    info = np.finfo(T)
    if r.random() < edges:
        x = r.choice(
            [
                *(0.0, 0.0, 1.0, 0.5, 2.5, math.inf, math.nan, info.max, info.eps),
                *(2.0 ** r.choice([7, 8, 23, 24, 31, 32, 52, 53, 63, 64]), math.pi / 2),
                math.ldexp(r.random(), r.randint(info.minexp // 3, info.maxexp)),
                *[info.tiny, info.smallest_subnormal, info.tiny * r.random()]
                * subnormals,
            ]
        )
        if 1 <= x < info.max and r.random() < 0.2:
            x = np.nextafter(T(x), T(r.choice([0, math.inf])))
        return float(T(x)) * r.choice([1, -1])
    return float(T(r.choice([r.uniform(-1, 1), r.gauss(2, 6), r.randint(-8, 16) / 2])))


def literal(x):
    text = repr(x).replace("nan", "math.nan").replace("inf", "math.inf")
    return f"({text})" if text.startswith("-") else text


def indented(lines):
    return ["    " + line for line in lines]


class Signature(NamedTuple):
    types: list
    """Those that the kernel mostly computes in."""
    scalars: dict
    arrays: dict
    """Each one's element type and rank. `out`, `own` and `counts` are written."""
    results: list
    row: type | None
    """The element type of a local array that is a last result."""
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

    @classmethod
    def of(cls, seed):
        r = random.Random(f"signature {seed // FAMILY}")
        has_tangle, sinks = seed // FAMILY % 3 == 0, []
        avoided = [a.f32] if not has_tangle and r.random() < 0.25 else []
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
        row = r.choice(types) if r.random() < 0.15 else None
        if seed // FAMILY % LAUNCH_EVERY == 1:
            row, sinks = None, [f"w{k}" for k in range(len(results))]
            arrays |= {name: (T, 1) for name, T in zip(sinks, results, strict=True)}
        if has_tangle or sinks:
            arrays.setdefault("counts", (r.choice(ATOMIC), 1))
        default = a.f64 if avoided else r.choice(FLOATS)
        is_implied = avoided or default is a.f32 and a.f32 in types
        option = "" if is_implied else f"(default_float={NAMES[default]})"
        rest = first, r.random() < 0.4, has_tangle, sinks, default, option, avoided
        return cls(types, scalars, arrays, results, row, *rest)

    def parameters(self):
        scalars = {name: NAMES[T] for name, T in self.scalars.items()}
        arrays = {
            name: f"kb.Array[{NAMES[T]}, {rank}]"
            for name, (T, rank) in self.arrays.items()
        }
        return {"i": "kb.Index", "rng": "kb.Rng"} | scalars | arrays

    def launch(self, seed):
        """The items and the arguments. Each call makes the arrays anew."""
        r = random.Random(f"launch {seed}")
        items = range(self.first_item, self.first_item + r.choice(ITEM_COUNTS))
        edges = r.choice([0.03, 0.2, 0.5])

        def array(name, T, rank):
            size = items.stop if items.start < 100 else 41
            shapes = {"out": (size, 3), "own": (2 * size,), "counts": (5,)}
            shapes |= dict.fromkeys(self.sinks, (max(size, len(items)),))
            shape = shapes.get(name, (size,) if rank == 1 else (4, 3, 2)[:rank])
            count = math.prod(shape)
            values = [number(r, T, edges, self.has_subnormals) for _ in range(count)]
            whole = np.array(values, T).reshape(shape)
            layouts = whole, whole[::-1], np.repeat(whole, 2, -1)[..., ::2]
            return r.choice([whole, *layouts, np.asfortranarray(whole)])

        scalars = [
            number(r, T, edges, self.has_subnormals) for T in self.scalars.values()
        ]
        return items, [
            *(
                x if T is BOOL else T(x)
                for x, T in zip(scalars, self.scalars.values(), strict=True)
            ),
            *(array(name, *kind) for name, kind in self.arrays.items()),
        ]

"""The built-in functions and the draws, in the model."""

import copy
import functools
import math

import numpy as np

import kybos as kb
from differential.model import arithmetic as a
from differential.model import arrays, halves, library
from differential.model import values as v
from differential.model.arithmetic import BOOL, FLOATS, Refused, f32, f64, i32, i64, u32
from differential.model.values import TYPES, rule
from model.streams import ItemRng


def call(function, arguments, keywords=None):
    if function in v.RULES:
        return v.RULES[function](*arguments, **keywords or {})
    return arrays.elementwise(lambda *x: _of_numbers(function, x), *arguments)


def _of_numbers(function, arguments):
    if function in TYPES:
        return v.cast(*arguments, TYPES[function])
    if function in library.EXACT:
        return v.on_floats(v.watched(library.EXACT[function]), *arguments)
    if function is math.log and len(arguments) == 2:
        T = v.float_type(*arguments)
        logs = [call(function, [v.converted(x, T)]) for x in arguments]
        return v.binary("Div", *logs)
    if function in library.APPROXIMATE:
        compute = functools.partial(library.approximate, function)
        return v.on_floats(compute, *arguments)
    if function in library.PREDICATES:
        return v.apply(BOOL, function, *arguments)
    if function in library.ROUNDINGS and arguments[0].type in FLOATS:
        return v.cast(v.on_floats(library.ROUNDINGS[function], *arguments), i64)
    raise Refused(f"a call of {function}")


@rule(abs, np.abs)
def _abs(x):
    return arrays.elementwise(functools.partial(v.unary, abs), x)


@rule(len)
def _len(x):
    return v.constant(len(x.type)) if type(x.type) is tuple else v.computed(i64, len, x)


@rule(divmod)
def _divmod(x, y):
    def both(*operands):
        return v.pack([v.binary(name, *operands) for name in ("FloorDiv", "Mod")])

    return v.apply(*v.as_function(both, x.type, y.type), x, y)


@rule(math.frexp)
def _frexp(x):
    def split(x):
        mantissa, exponent = math.frexp(x)
        return type(x)(mantissa), exponent

    x = v.on_floats(v.watched(lambda x: x), x)
    return v.apply((x.type, i64), split, x)


@rule(math.ldexp)
def _ldexp(x, exponent):
    def scale(x, exponent):
        return type(x)(np.ldexp(x, min(max(exponent, -9999), 9999)))

    x = v.on_floats(lambda x: x, x)
    return v.apply(x.type, v.watched(scale), x, exponent)


@rule(kb.atomic_add)
def _atomic_add(array, index, x):
    T = array.type.element

    def add(whole, index, amount):
        whole[index] = a.wrap(int(whole[index]) + amount, T)

    return arrays.by_numpy(None, add, array, index, v.converted(x, T))


def _repeated(make, size, *operands):
    """The operands are evaluated once, and the samples drawn in row-major order."""
    T, sample = v.as_function(make, *(x.type for x in operands))

    def fill(*values):
        *given, shape = values
        samples = [sample(*given) for _ in range(np.prod(shape))]
        return np.array(samples, T).reshape(shape)

    return v.computed(v.ArrayOf(T, arrays.rank_for(size)), fill, *operands, size)


def draw(rng, name, default_float, arguments, dtype=None, size=None):
    if name == "round":
        return halves.rounded_at_random(rng, *arguments)
    if name == "clone":
        return v.computed(ItemRng, copy.deepcopy, rng)
    if size:

        def one(rng, *arguments):
            return draw(rng, name, default_float, arguments, dtype)

        return _repeated(one, size, rng, *arguments)
    if name == "fold_in":
        return v.apply(ItemRng, lambda rng, x: rng.fold_in(int(x)), rng, *arguments)
    T = dtype and TYPES[dtype.constant]
    if name == "integers" and len(arguments) == 1:
        arguments = [v.constant(0), *arguments]
    if arguments or name in ("bernoulli", "poisson"):
        defaults = list(library.DRAWS[name].values())[len(arguments) :]
        arguments = [*arguments, *map(v.constant, defaults)]
    if name in ("bits", "integers"):
        T = T or (u32 if name == "bits" else i64)
        arguments = [v.converted(x, T) for x in arguments]
        if a.BITS[T] < 32:
            return v.cast(
                draw(
                    rng,
                    name,
                    None,
                    [v.cast(x, i32) for x in arguments],
                    v.constant(kb.i32),
                ),
                T,
            )
    elif name == "bernoulli":
        T, (p,) = BOOL, arguments
        arguments = [p if p.type is f32 else v.converted(p, f64)]
    elif name in ("poisson", "binomial"):
        T, (*trials, last) = i64, arguments
        arguments = [*(v.converted(n, i64) for n in trials), v.cast(last, f64)]
    else:
        T = next((x.type for x in arguments if x.type in FLOATS), T or default_float)
        arguments = [v.converted(x, T) for x in arguments]
    return v.apply(T, functools.partial(library.draw, name, T), rng, *arguments)

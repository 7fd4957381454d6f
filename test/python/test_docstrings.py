"""The public names describe their parameters, and their examples run."""

import doctest
import inspect
import math
import re

import numpy as np
import pytest

import kybos as kb


def members(name, thing):
    yield name, thing
    if inspect.ismodule(thing):
        yield from ((f"{name}.{x}", getattr(thing, x)) for x in thing.__all__)
    elif inspect.isclass(thing):
        for base in thing.__mro__:
            if base is thing or (is_ours(base) and base not in PUBLIC.values()):
                public = [x for x in vars(base) if not x.startswith("_")]
                yield from ((f"{name}.{x}", getattr(thing, x)) for x in public)


def is_ours(thing):
    home = (
        thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", "")
    )
    return home.startswith("kybos")


PUBLIC = {x: getattr(kb, x) for x in kb.__all__ if is_ours(getattr(kb, x))}
ALL = dict(member for entry in PUBLIC.items() for member in members(*entry))
LAUNCHES = [f"Kernel.{x}" for x in ("launch", "map", "mean", "sample", "sum")]


def parameters(thing):
    """Those of a native function are in its docstring's first line."""
    if inspect.isfunction(thing):
        return set(inspect.signature(thing).parameters) - {"self"}
    signature = (thing.__doc__ or "").partition("\n")[0]
    return set(re.findall(r"(\w+): ", signature))


def test_each_parameter_is_described():
    missing = [
        f"{name}({parameter})"
        for name, thing in ALL.items()
        # A kernel's own class describes what all its launches take.
        if callable(thing) and not inspect.isclass(thing) and name not in LAUNCHES
        for parameter in parameters(thing) - {"args", "kwargs"}
        if not re.search(rf"^ +\**{parameter}: ", inspect.getdoc(thing) or "", re.M)
    ]
    assert missing == []


def is_a_plain_draw(name):
    return name.startswith(("Rng.", "Generator.")) and "Returns:" in ALL[name].__doc__


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.full] * is_a_plain_draw(name))
        for name, thing in ALL.items()
        if ">>>" in (thing.__doc__ or "")
    ],
)
def test_example(name):
    text = inspect.getdoc(ALL[name])
    # An example may stop at a kernel's definition, which alone would check nothing.
    if "def draw(" in text:
        text += "\n\n>>> values = np.asarray(draw.map(2))"
    names = {"kb": kb, "math": math, "np": np, "__name__": __name__}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0

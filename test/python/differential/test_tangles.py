"""The model finds the types that the language page gives, and tangles show them."""

import re

import pytest

import kybos as kb
from differential.generator.kernels import write_module
from differential.generator.signatures import Signature
from differential.generator.tangles import HELPERS
from differential.model import arithmetic as a
from differential.model.arithmetic import Refused, f32, f64, i32, i64
from differential.model.functions import Model
from model.streams import ItemRng

PARAMETERS = {"rng": ItemRng, "k": i32, "w": i64, "x": f32}


def result_type(before, loop, result):
    source = f"""
def f({", ".join(PARAMETERS)}):
    {before}
    for _ in range(k):
        {loop}
    return {result}
"""
    return Model(source, {"kb": kb}).result_type("f", tuple(PARAMETERS.values()))


@pytest.mark.parametrize(
    ("before", "loop", "expected"),
    [
        ("t = 0.0; r = t", "t += x", f32),
        ("t = 1; r = t", "t += 1", i64),
        ("t = 1; r = t", "t *= 0.5", f64),
        ("s = 1; t = 0; r = t", "t = s * k; s = w", i64),
        ("t = 0.0; r = t", "t += 1; t += k; t += x", f32),
        ("t = False; r = k", "r = t * 2; t = k", i32),
        ("r = False", "r = r * 31 + k", i32),
        ("r = k", "r = r / 2 + x", f32),
        ("r = k", "r = r / 2", f64),
        ("t = 0.0; r = t", "t = rng.normal(t)", f32),
        ("t = 0, 0; r = t", "t = k, t[1] + x", (i32, f32)),
    ],
)
def test_the_model_follows_the_page(before, loop, expected):
    assert result_type(before, loop, "r") == expected


def test_the_model_refuses_types_that_do_not_meet():
    with pytest.raises(Refused, match="float"):
        result_type("dt = 0.01", "x += dt", "x")


def test_a_probe_tells_the_types_apart():
    def probe(T):
        model = Model(HELPERS, {"kb": kb})
        return model.function(model.names["kind"], (i64, T))[1](0, a.convert(5, T))

    types = a.INTEGERS + a.FLOATS
    assert len(set(map(probe, types))) == len(types)


def test_tangles_use_every_way_to_pass_a_type_on():
    seeds = [seed for seed in range(80) if Signature.of(seed).has_tangle]
    modules = "".join(write_module([seed]) for seed in seeds)
    text = "".join(re.findall(r"def tangle.*?\n\n", modules, re.S))
    ways = [
        *("either(", "piled(", "swapped(", "t[", "rng.", " if ", " / "),
        *("break", "continue", "        return", "while True", "u6 += u7"),
    ]
    assert [way for way in ways if way not in text] == []

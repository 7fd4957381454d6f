"""Which float a draw is, when it has no typed parameter and no `dtype=`."""

import copy
import pickle
import re

import numpy as np
import pytest

import kybos as kb
from kybos._frontend import translate_kernel
from kybos._workers.pickling import dumps
from language.oracle import assert_same_bits, run

pytestmark = pytest.mark.filterwarnings("error::kybos.PrecisionWarning")

PRELUDE = """
SINGLE, TABLE = np.float32(2), np.ones(2, np.float32)
@kb.func
def drawn(rng): return rng.exponential()
@kb.func
def times(x, y): return x * y
@kb.func
def halved(x: kb.f32): return x / 2
"""


def text_of(body, option="", more=""):
    head = f"@kb.kernel({option})\ndef k(rng: kb.Rng, d: float{more}):\n"
    return PRELUDE.lstrip() + head + "".join(f"    {x}\n" for x in body.split("\n"))


def results(user):
    return run(user.k, 50, 0.5, generator=kb.Generator(3))


def spelt_out(body, dtype):
    """With `dtype=` on each draw."""
    body = body.replace("drawn(rng)", "rng.exponential()")
    return re.sub(r"(rng\.\w+)\(\)", rf"\1(dtype=kb.{dtype})", body)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_the_option_reaches_helpers(load, dtype):
    body = "return rng.normal() + drawn(rng)"
    user = load(text_of(body, f"default_float=kb.{dtype}"))
    expected = results(load(text_of(spelt_out(body, dtype))))
    assert_same_bits(results(user), expected)
    user.k = pickle.loads(dumps(user.k))
    assert_same_bits(results(user), expected)


def test_a_typed_parameter_or_a_dtype_comes_first(load):
    body = "return rng.normal(SINGLE), rng.random(dtype=kb.f32), rng.normal(2)"
    user = load(text_of(body, "default_float=float"))
    assert [x.dtype for x in results(user)] == [kb.f32, kb.f32, kb.f64]


@pytest.mark.parametrize(
    "body",
    [
        "return d * rng.normal()",
        "first = rng.random()\nreturn d * drawn(rng) + first",
        "return times(rng.random(), d)",
        "x: float = rng.random()\nreturn x",
        "return rng.random() if d > 0 else d",
        "for _ in range(3): d += rng.normal()\nreturn d",
        "return rng.random() * 1e300",
    ],
)
def test_a_draw_that_meets_an_f64_is_one(load, body):
    expected = results(load(text_of(spelt_out(body, "f64"))))
    assert_same_bits(results(load(text_of(body))), expected)


@pytest.mark.parametrize(
    "body",
    [
        "return rng.random() * 2",
        "x = n = 0\nfor _ in range(3):\n x = rng.random()\n n += x < .5\nreturn n",
        "x = kb.f32(0)\nfor _ in range(3): x += rng.random()\nreturn float(x)",
    ],
)
def test_other_draws_stay_f32_without_a_warning(load, body):
    expected = results(load(text_of(spelt_out(body, "f32"))))
    assert_same_bits(results(load(text_of(body))), expected)


def test_another_fault_is_reported_as_itself(load):
    with pytest.raises(kb.CompileError, match="bit operations"):
        results(load(text_of("x = d * rng.random()\nreturn x & 1")))


@pytest.mark.parametrize(
    ("body", "risk"),
    [
        ("x = rng.random()\nreturn float(x) < d #", "24 random bits"),
        ("return rng.poisson(rng.exponential()) #", "24 random bits"),
        ("t = 0.0\nwhile t < 9: #\n  t += drawn(rng)\nreturn t", "carries `t`"),
    ],
)
def test_a_risky_f32_warns_once_and_keeps_its_bits(load, body, risk):
    text = text_of("y = SCALE\n" + body) + "SCALE = 1\n"
    user = load(text)
    with pytest.warns(kb.PrecisionWarning, match=risk) as caught:
        actual = results(user)
        user.SCALE = 2
        results(user)
    (warning,) = caught
    line = next(n for n, x in enumerate(text.split("\n"), 2) if "#" in x)
    assert (warning.filename, warning.lineno) == (user.__file__, line)

    wider, same = re.findall(r"`@kb.kernel\((.*?)\)`", str(warning.message))
    assert_same_bits(actual, results(load(text_of(spelt_out(body, "f32")))))
    assert_same_bits(actual, results(load(text_of(body, same))))
    expected = results(load(text_of(spelt_out(body, "f64"))))
    assert_same_bits(results(load(text_of(body, wider))), expected)


@pytest.mark.parametrize(
    ("before", "option", "more"),
    [
        ("pass", "default_float=kb.f32", ""),
        ("pass", "", ", s: kb.f32"),
        ("pass", "", ", a: kb.Array[kb.f32]"),
        ("x = SINGLE", "", ""),
        ("x = TABLE[0]", "", ""),
        ("halved(1)", "", ""),
        ("kb.local(1, kb.f32)", "", ""),
        ("rng.random(dtype=kb.f32)", "", ""),
    ],
)
def test_a_kernel_that_names_f32_is_refused(load, before, option, more):
    user = load(text_of(f"{before}\nreturn rng.random() < d", option, more))
    with pytest.raises(kb.CompileError, match=r"`rng.random\(dtype=kb.f64\)`"):
        user.k.ir()


@pytest.mark.parametrize(
    "body",
    [
        "return rng.random() < d",
        "x = rng.normal(1, 2)\nreturn math.exp(x + rng.random()) * d",
        "return drawn(rng) * d",
        "return times(rng.random(), d)",
        "x: float = rng.random(dtype=kb.f32)",
        "a = kb.local(1, float)\na[0] = rng.random()",
        "return rng.random() if d else d",
        "for _ in range(3): d = rng.random()\nreturn d",
        "x = 0.0\ny = x * d\nx = rng.random()",
        "return rng.normal(rng.random(), dtype=kb.f64)",
        "return rng.random() * 1e300",
    ],
)
def test_the_advised_draws_compile(load, body):
    text = text_of(body, more=", s: kb.f32")
    with pytest.raises(kb.CompileError, match="24 random bits") as caught:
        load(text).k.ir()
    assert "kb.f64(...)" not in str(caught.value)
    lines = ["", "", *text.split("\n")]
    advice = re.findall(r"`((rng\.\w+)\(.*?\))` on line (\d+)", str(caught.value))
    for call, method, line in advice:
        lines[int(line)] = re.sub(rf"{method}\([^()]*\)", call, lines[int(line)])
    assert "f32" not in translate_kernel(
        load("\n".join(lines)).k.__wrapped__
    ).text.replace("%arg1: f32", "")


def test_what_is_not_drawn_may_be_cast(load):
    def compile_(value):
        return load(text_of(f"return {value}", more=", s: kb.f32")).k.ir()

    with pytest.raises(kb.CompileError, match=r"as in `kb.f64\(...\)`"):
        compile_("s * rng.normal(d)")
    assert "extf" in compile_("kb.f64(s) * rng.normal(d)")
    with pytest.raises(kb.CompileError, match="s, dtype=kb.f64.*that are not drawn"):
        compile_("d * rng.normal(s)")
    assert "extf" in compile_("d * rng.normal(kb.f64(s), dtype=kb.f64)")


def test_vectorize_takes_the_option():
    @kb.vectorize(default_float=kb.f64)
    def twice(x):
        return 2 * x

    assert_same_bits(twice(np.ones(2, kb.f32)), np.full(2, 2, kb.f32))


@pytest.mark.parametrize("bad", [kb.i32, np.float16, "wide", 64])
def test_only_a_float_is_a_default(bad):
    message = "default_float must be kb.f32 or kb.f64"
    with pytest.raises(ValueError, match=message):
        kb.kernel(default_float=bad)(lambda: 0)
    with pytest.raises(ValueError, match=message):
        kb.Generator(1, default_float=bad)


@pytest.mark.parametrize("size", [None, 5])
@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        *((name, ()) for name in ("random", "uniform", "normal", "exponential")),
        ("normal", (1, np.int64(2))),
        ("gamma", (2.5,)),
        ("beta", (1, 2)),
        ("multivariate_normal", ([0, 1], [[2, 1], [1, 2]])),
    ],
)
def test_a_generator_draws_its_default(method, parameters, size):
    actual = getattr(kb.Generator(1, default_float=kb.f64), method)
    expected = getattr(kb.Generator(1), method)
    assert_same_bits(
        actual(*parameters, size=size), expected(*parameters, size=size, dtype=kb.f64)
    )


def test_a_generators_default_comes_last():
    generator, single = kb.Generator(1, default_float=kb.f64), np.ones(2, kb.f32)
    assert generator.random(2, dtype=kb.f32).dtype == kb.f32
    assert generator.random(out=single) is single
    assert generator.normal(single).dtype == kb.f32
    assert generator.normal(kb.asarray(single)).dtype == kb.f32
    assert generator.normal(single, np.ones(2)).dtype == kb.f64
    assert generator.integers(5, size=2).dtype == kb.i64


def test_a_generator_hands_its_default_on():
    parent = kb.Generator(1, default_float=kb.f64)
    heirs = [parent.clone(), *parent.spawn(2), parent.fold_in(3), copy.deepcopy(parent)]
    for heir in (*heirs, pickle.loads(pickle.dumps(parent))):
        assert heir.random(2).dtype == kb.f64
        assert "default_float=kb.f64" in repr(heir)
    plain = pickle.dumps(kb.Generator(1))
    assert b"default_float" not in plain
    assert pickle.dumps(kb.Generator(1, default_float=kb.f32)) == plain
    assert pickle.loads(plain).random(2).dtype == kb.f32

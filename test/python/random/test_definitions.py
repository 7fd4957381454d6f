"""What follows from an entry of Distributions.td, and the script that derives it."""

import functools
import inspect
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kybos as kb
from kybos._distributions import DRAWS

ROOT = Path(__file__).parents[3]

# For a Generator and for an Rng. They take all that the first release's took.
OPTIONS = "size=None, *, dtype=None, out=None"
SIGNATURES = {
    "bits": ("size=None, dtype=None, out=None", f"size=None, dtype={np.uint32}"),
    "random": ("size=None, dtype=None, out=None", "size=None, dtype=None"),
    "uniform": (
        f"low=0.0, high=1.0, {OPTIONS}",
        "low=0.0, high=1.0, size=None, *, dtype=None",
    ),
    "normal": (
        f"loc=0.0, scale=1.0, {OPTIONS}",
        "loc=0.0, scale=1.0, size=None, *, dtype=None",
    ),
    "exponential": (f"scale=1.0, {OPTIONS}", "scale=1.0, size=None, *, dtype=None"),
    "integers": (
        "low, high=None, size=None, dtype=None, endpoint=False, *, out=None",
        f"low, high=None, size=None, dtype={np.int64}, endpoint=False",
    ),
    "bernoulli": (f"p=0.5, {OPTIONS}", "p=0.5, size=None"),
    "gamma": (
        f"shape, scale=1.0, {OPTIONS}",
        "shape, scale=1.0, size=None, *, dtype=None",
    ),
    "beta": (f"a, b, {OPTIONS}", "a, b, size=None, *, dtype=None"),
    "poisson": (f"lam=1.0, {OPTIONS}", "lam=1.0, size=None"),
    "binomial": (f"n, p, {OPTIONS}", "n, p, size=None"),
}


def arguments(method):
    return list(inspect.signature(method).parameters.values())[1:]


def spelled(method):
    bare = [one.replace(annotation=one.empty) for one in arguments(method)]
    return str(inspect.Signature(bare))[1:-1]


@pytest.mark.parametrize("name", SIGNATURES)
def test_released_methods_keep_their_signatures(name):
    methods = getattr(kb.Generator, name), getattr(kb.Rng, name)
    assert tuple(map(spelled, methods)) == SIGNATURES[name]


@pytest.mark.parametrize("name", DRAWS)
@pytest.mark.parametrize("owner", [kb.Generator, kb.Rng])
def test_a_docstring_describes_each_argument(owner, name):
    method = getattr(owner, name)
    section = inspect.getdoc(method).partition("Args:")[2].partition("Returns:")[0]
    described = re.findall(r"^    (\w+): \w", section, re.M)
    assert described == [one.name for one in arguments(method)]


def test_a_wrong_call_names_the_public_class():
    with pytest.raises(TypeError, match=r"^Generator\.normal\(\) got an unexpected"):
        kb.Generator(1).normal(mean=1)


@functools.cache
def kernels(T):
    def uniform(rng: kb.Rng, low: T, high: T):
        return rng.uniform(low, high)

    def normal(rng: kb.Rng, loc: T, scale: T):
        return rng.normal(loc, scale)

    def beta(rng: kb.Rng, a: T, b: T):
        return rng.beta(a, b)

    def bernoulli(rng: kb.Rng, p: T):
        return rng.bernoulli(p)

    def poisson(rng: kb.Rng, lam: T):
        return rng.poisson(lam)

    def binomial(rng: kb.Rng, n: int, p: T):
        return rng.binomial(n, p)

    def integers(rng: kb.Rng, low: int, high: int):
        return rng.integers(low, high)

    defined = dict(locals())
    return {name: kb.kernel(f) for name, f in defined.items() if name in DRAWS}


def edges(T):
    """The last parameters that pass, the first that do not, and the complaint."""
    least, most, inf = np.finfo(T).smallest_normal, np.finfo(T).max, T(np.inf)
    zero, one = T(0), T(1)

    def above(x):
        return np.nextafter(T(x), inf)

    return [
        ("normal", (most, one), (inf, one), "`loc` must be finite"),
        ("normal", (-most, one), (-inf, one), "`loc` must be finite"),
        ("normal", (one, -least), (one, -above(least)), "`scale` must be finite and"),
        ("beta", (above(least), one), (least, one), "`a` must be finite and positive"),
        ("bernoulli", (one,), (above(1),), "`p` must be from 0 to 1"),
        ("poisson", (T(2**62),), (above(2**62),), "`lam` must be from 0 to 2"),
        ("binomial", (0, one), (-1, one), "`n` must be zero or more"),
        ("uniform", (one, one), (above(1), one), "`low`.* must not be above `high`"),
        ("uniform", (least, zero), (above(least), zero), "`low`.* must not be above"),
        ("uniform", (zero, most), (-most, most), "`low`.* infinitely far below `high`"),
        ("integers", (4, 5), (5, 5), r"`low` \(5\) must be below `high` \(5\)"),
    ]


@pytest.mark.parametrize(
    ("T", "name", "good", "bad", "complaint"),
    [(T, *edge) for T in (kb.f32, kb.f64) for edge in edges(T)],
)
def test_the_host_and_a_kernel_draw_the_same_line(T, name, good, bad, complaint):
    def in_kernel(*parameters):
        return kernels(T)[name].map(1, *parameters).tolist()

    for draw in getattr(kb.Generator(1), name), in_kernel:
        draw(*good)
        with pytest.raises(ValueError, match=f"{name}: {complaint}"):
            draw(*bad)


@pytest.fixture
def define(tmp_path, monkeypatch):
    """Reads Distributions.td with one more entry."""
    monkeypatch.syspath_prepend(ROOT / "utils")
    from distributions import definitions
    from tablegen import Reader

    tools, headers = subprocess.check_output(
        ["llvm-config-22", "--bindir", "--includedir"], text=True
    ).split()
    following = len({draw.distribution for draw in DRAWS.values()})

    def define(fields, samples="FloatSamples", number=following):
        (tmp_path / "More.td").write_text(f"""
            include "kybos/Dialect/Distributions.td"
            def Small : Domain<"[0, 1e9)", "below 10^9 and not negative">;
            def NewOp : Kybos_Distribution<"made_up", {number}, {samples}, FromWord> {{
              let draws = "something";
              let formula = "`v`";
              {fields}
            }}""")
        reader = Reader(f"{tools}/llvm-tblgen", headers)
        return definitions.read(reader.dump(tmp_path / "More.td"))

    return define


def parameters(*declared):
    listed = ", ".join(f"DrawParameter<{one}>" for one in declared)
    return f"let parameters = [{listed}];"


def test_a_new_entry_gives_methods_rules_and_text(define):
    from distributions import cpp, manual, methods

    names = ["ngood", "nbad", "nsample"]
    entries = define(
        parameters(*(f'"{name}", Small, "a count", type = "i64"' for name in names))
        + 'let rules = [NotAbove<["nsample"], ["ngood", "nbad"]>];',
        "CountSamples",
    )
    module = {}
    exec(methods.classes(entries) + methods.front_end_table(entries), module)
    assert spelled(module["Generator"].made_up) == f"ngood, nbad, nsample, {OPTIONS}"
    assert spelled(module["Rng"].made_up) == "ngood, nbad, nsample, size=None"
    assert module["DRAWS"]["made_up"].parameters[2] == ("nsample", None, ("i64",))
    assert "{positions<2>, positions<0, 1>, false, false}" in cpp.runtime_table(entries)
    assert "{sampleMadeUp, Family::Word32," in cpp.sampler_table(entries)
    rule = "`nsample` must not be above `ngood` + `nbad`."
    assert rule in module["Rng"].made_up.__doc__
    assert rule in manual.methods_table(entries)


A, B = '"a", Finite, "a number"', '"b", Finite, "a number"'
N = '"n", ZeroOrMore, "a count", type = "i64"'


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        (parameters(f'{A}, "1.0"', B), "defaults must come last"),
        (parameters('"a", Positive, "a number", "0.0"'), "outside its domain"),
        (parameters('"size", Finite, "a number"'), "`size` is taken"),
        (parameters(f'{A}, type = "i32"'), "must be i64 or f64"),
        (parameters(A) + "let hasStandardForm = true;", "need defaults"),
        (parameters(A) + 'let rules = [Below<["a"], ["b"]>];', "must name param"),
        (parameters(A, N) + 'let rules = [Below<["a"], ["n"]>];', "one type"),
        (parameters(N) + 'let rules = [Below<["n"], ["n", "n"]>];', "within i64"),
    ],
)
def test_an_entry_that_makes_no_sense_is_refused(define, fields, complaint):
    with pytest.raises(ValueError, match=f"^made_up: .*{complaint}"):
        define(fields)


def test_a_number_is_not_used_twice(define):
    with pytest.raises(ValueError, match="none used twice"):
        define("", number=3)

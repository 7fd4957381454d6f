"""An annotation means what it meant at the `def`, however Python treats it."""

import sys
import textwrap

import numpy as np
import pytest

import kybos as kb
from language.oracle import run

POSTPONE = "from __future__ import annotations\n"
needs_aliases = pytest.mark.skipif(
    sys.version_info < (3, 12), reason="the `type` statement needs Python 3.12"
)


@pytest.fixture(params=["", POSTPONE], ids=["plain", "postponed"])
def module(request, load, tmp_path):
    """From Python 3.14 on, plain annotations are lazy."""

    def module(text):
        path = tmp_path / "annotated.py"
        imports = "import types, typing, numpy as np, kybos as kb\n"
        path.write_text(request.param + imports + textwrap.dedent(text))
        return load(path=path)

    return module


def types_of(kernels, *arguments):
    return [str(run(kernel, 1, *arguments).dtype) for kernel in kernels]


DEFINITIONS = {
    "parameter": "@kb.kernel\ndef k(x: real): return x / 3",
    "quoted": "@kb.kernel\ndef k(x: 'real'): return x / 3",
    "attribute": "it.real = real\n@kb.kernel\ndef k(x: it.real): return x / 3",
    "result": "@kb.kernel\ndef k(x: int) -> real: return x",
    "variable": "@kb.kernel\ndef k(x: int):\n y: real = x\n return y",
    "called later": "def k(x: real): return x / 3\nk = kb.kernel(k)",
}


@pytest.mark.parametrize("scope", ["module", "function"])
@pytest.mark.parametrize("place", DEFINITIONS)
def test_a_loop_over_dtypes_defines_a_kernel_for_each(module, place, scope):
    body = textwrap.indent(f"{DEFINITIONS[place]}\nkernels.append(k)", "  ")
    text = f"for real in (kb.f32, kb.f64):\n{body}\n"
    if scope == "function":
        text = f"def make():\n{textwrap.indent(text, '  ')}make()\n"
    user = module(f"kernels, it = [], types.SimpleNamespace()\n{text}")
    assert types_of(user.kernels, 1) == ["float32", "float64"]


def test_a_helpers_annotations_are_read_at_its_def(module):
    user = module("""
        real = kb.f32
        @kb.func
        def f(a: kb.Array[real], x: real) -> tuple[int, "real"]:
            return 1, 2
        real = kb.f64
        @kb.kernel
        def k(a: kb.Array[kb.f32]):
            return f(a, a[0])[1]
    """)
    assert types_of([user.k], np.ones(1, np.float32)) == ["float32"]


def test_the_variables_of_every_enclosing_function_are_seen(module):
    user = module("""
        real = kb.f64
        def outer(settings):
            real = kb.f32
            def inner():
                @kb.kernel
                def k(x: real):
                    y: settings.real = 1
                    return x + y
                return k
            return inner()
    """)
    assert types_of([user.outer(user.types.SimpleNamespace(real=kb.f32))], 1) == [
        "float32"
    ]


def test_a_global_does_not_stand_in_for_a_variable_that_is_gone(load):
    user = load("""
        real = kb.f64
        def make(real):
            def k(x: "real"):
                return x
            return k
    """)
    with pytest.raises(kb.CompileError, match="`real` had no value when"):
        run(kb.kernel(user.make(kb.f32)), 1, 1)


LATER = """
for real in (kb.f32, kb.f64):
    @kb.kernel
    def k(x: real) -> {0}tuple[real, Later]{0}:
        return x, 1
    kernels.append(k)
Later = kb.i8
"""


@pytest.mark.parametrize(
    "quote",
    [
        "'",
        pytest.param(
            "",
            marks=pytest.mark.skipif(
                sys.version_info < (3, 14), reason="lazy annotations need Python 3.14"
            ),
        ),
    ],
)
def test_an_annotation_may_name_what_is_defined_later(module, quote):
    user = module("kernels = []" + LATER.format(quote))

    def results():
        return [[x.dtype for x in run(kernel, 1, 1)] for kernel in user.kernels]

    assert results() == [[kb.f32, kb.i8], [kb.f64, kb.i8]]
    user.Later = kb.u8
    assert results() == [[kb.f32, kb.u8], [kb.f64, kb.u8]]


@pytest.mark.parametrize("annotation", ["REAL", "'REAL'", "it.real", "np.dtype(REAL)"])
def test_a_variables_annotation_is_read_again_at_a_launch(module, annotation):
    user = module(f"""
        REAL, it = kb.f32, types.SimpleNamespace(real=kb.f32)
        @kb.kernel
        def k():
            x: {annotation} = 0.1
            pair: tuple[{annotation}, int] = 0.1, 1
            return kb.f64(x), kb.f64(pair[0])
    """)
    for real in (kb.f32, kb.f64):
        user.REAL = user.it.real = real
        assert np.ravel(run(user.k, 1)).tolist() == [float(real(0.1))] * 2


def test_a_variables_annotation_follows_the_enclosing_function():
    real = kb.f32

    @kb.kernel
    def k():
        x: real = 0.1
        return x + real(0)

    assert types_of([k]) == ["float32"]
    real = kb.f64
    assert types_of([k]) == ["float64"]


def test_a_variables_annotation_sees_the_functions_own_names(module):
    user = module("""
        real = kb.f64
        @kb.func
        def tenth(real):
            x: real = 0.1
            return x
        @kb.kernel
        def k(a: kb.Array[kb.f32]):
            x: a.dtype = 0.1
            return x + tenth(kb.f32)
    """)
    assert types_of([user.k], np.ones(1, np.float32)) == ["float32"]


@needs_aliases
@pytest.mark.parametrize(
    "body",
    [
        "return x",
        "return a[0]",
        "return through(1)",
        "return pair()[0]",
        "return generic()[1]",
        "y: Real = 1; return y",
        "y: tuple[Same, int] = 1, 1; return y[0]",
        "return Real(1)",
        "return kb.local(1, Real)[0]",
        "return x * (rng.normal(dtype=Wide) * kb.f64(0) == 0)",
    ],
)
def test_an_alias_stands_for_its_value(module, body):
    user = module(f"""
        type Real = kb.f32
        type Same = Real
        type Wide = kb.f64
        type Row = kb.Array[Same]
        type Pair = tuple[Real, int]
        type Both[T] = tuple[T, T]
        @kb.func
        def through(x: Same): return x
        @kb.func
        def pair() -> Pair: return 1, 1
        @kb.func
        def generic() -> Both[Real]: return 1, 1
        @kb.kernel
        def k(rng: kb.Rng, x: Real, a: Row):
            {body}
    """)
    assert types_of([user.k], 1, np.ones(1, np.float32)) == ["float32"]


@needs_aliases
def test_an_alias_in_a_loop_is_read_at_the_def(module):
    user = module("""
        type Tree = tuple[Tree, ...] | int
        @kb.func
        def same(x: Tree): return x
        kernels = []
        for real in (kb.f32, kb.f64):
            type Real = real
            @kb.kernel
            def k(x: int) -> Real:
                return same(x)
            kernels.append(k)
    """)
    assert types_of(user.kernels, 1) == ["float32", "float64"]


@needs_aliases
def test_an_alias_reaches_a_rank(run_python):
    program = """
from __future__ import annotations
import kybos as kb
type Real = kb.f32
type Whole = kb.i8

def work(rank):
    @kb.kernel
    def k(x: Real):
        return x, kb.local(1, Whole)[0]
    return [str(result.dtype) for result in k.map(1, 1)]

if __name__ == "__main__":
    print(*kb.spawn(work, nprocs=1)[0])
"""
    assert run_python(program).stdout.split() == ["float32", "int8"]


def test_a_class_lends_its_names_to_the_signature_but_not_to_the_body(module):
    user = module("""
        real, SCALE = kb.f64, 2
        class Model:
            real, SCALE = kb.f32, 3
            @kb.kernel
            def k(x: real, by: int = SCALE):
                y: real = 0.1
                return x, y, by, SCALE
    """)
    results = run(user.Model.k, 1, 1)
    assert [x.dtype for x in results[:2]] == [kb.f32, kb.f64]
    assert [x.item() for x in results[2:]] == [3, 2]


def test_a_private_name_belongs_to_its_class(module):
    user = module("""
        __rate, _Model__rate = 1, 2
        class Model:
            __real, __step = kb.f32, 10
            @kb.func
            def __twice(__x):
                return 2 * __x
            @kb.kernel
            def k(__start: __real):
                __total = __start + __rate
                return Model.__twice(__total + Model.__step)
    """)
    result = run(user.Model.k, 1, 100)
    assert (result.dtype, result.item()) == (kb.f32, 224)

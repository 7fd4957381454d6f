"""Kernels are found wherever, and however, they are written."""

import linecache
import sys

import numpy as np
import pytest

import kybos as kb
from language.oracle import run


def test_a_kernel_in_a_notebook_cell(monkeypatch):
    """IPython compiles a cell under a made-up name, whose text only linecache has."""
    names = {"kb": kb, "__name__": "__main__"}

    def run_cell(name, text):
        entry = (len(text), None, text.splitlines(keepends=True), name)
        monkeypatch.setitem(linecache.cache, name, entry)
        exec(compile(text, name, "exec"), names)

    run_cell("<ipython-input-1-5f2a>", "@kb.func\ndef f(x):\n    return x + 1\n")
    run_cell("/ipykernel_7/42.py", "@kb.kernel\ndef k(i: kb.Index):\n    return f(i)")
    assert run(names["k"], 2).tolist() == [1, 2]
    run_cell("<ipython-input-3-77c0>", "@kb.func\ndef f(x):\n    return x + 5\n")
    assert run(names["k"], 2).tolist() == [5, 6]


def test_postponed_annotations(load, tmp_path):
    path = tmp_path / "postponed.py"
    path.write_text("""from __future__ import annotations
import kybos as kb

def make(real):
    @kb.func
    def halve(x: real) -> "real":
        return x / 2

    @kb.kernel
    def k(i: kb.Index, a: kb.Array[real]) -> tuple[real, int]:
        tenth: real = 0.1
        return halve(a[i]) + tenth, i

    return k
""")
    for real in (kb.f32, kb.f64):
        result, _ = run(load(path=path).make(real), 1, np.ones(1, real))
        assert (result.dtype, result[0]) == (real, real(0.5) + real(0.1))


def test_a_kernel_without_source_gives_a_remedy():
    names = {"kb": kb}
    exec("def k(i: kb.Index): return i", names)
    with pytest.raises(kb.CompileError, match="in a .py file or a notebook cell"):
        run(kb.kernel(names["k"]), 1)


def test_lambdas_on_one_line_are_told_apart():
    functions = [lambda x: x + 1, lambda x: x * 3, (lambda: lambda x: x - 1)()]
    x = np.array([2])
    assert [np.asarray(kb.vectorize(f)(x)).item() for f in functions] == [3, 6, 1]


TEXT = """# \f
import kybos as kb
if True:
\t@kb.kernel
\tdef größe(i: kb.Index, 値: kb.Array[int]):
\t\t'''Ein Text
am linken Rand.'''
\t\tσ = 2
\t\treturn σ * 値[i]
\t@kb.kernel
\tdef falsch():
\t\tσ = 1;\t値 = 2; return nirgends
"""


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("#", "# coding: gb18030").encode("gb18030"),
    ],
    ids=["plain", "bom-and-crlf", "declared-encoding"],
)
def test_encodings_tabs_and_names(load, tmp_path, content):
    path = tmp_path / "my földer" / "a kernel.py"
    path.parent.mkdir()
    path.write_bytes(content)
    user = load(path=path)
    assert run(user.größe, 2, 値=np.array([3, 4])).tolist() == [6, 8]
    with pytest.raises(IndexError, match="földer/a kernel.py:9:14: .* `値`"):
        run(user.größe, 3, np.array([3, 4]))
    with pytest.raises(kb.CompileError) as caught:
        run(user.falsch, 1)
    first, *shown = str(caught.value).split("\n")
    assert first.startswith(f"{path}:12:24: ")
    assert shown == ["    σ = 1;\t値 = 2; return nirgends", f"{' ' * 10}\t{' ' * 15}^"]


HOSTILE = 'a") } {} // \\22 \\ \n %0 @x #y'


def test_no_text_breaks_out_of_its_string(load, tmp_path):
    user = load(
        f"""
        TABLES = {{{HOSTILE!r}: np.array([5, 6])}}
        @kb.kernel
        def k(i: kb.Index):
            assert i != 1, {HOSTILE!r}
            return TABLES[{HOSTILE!r}][i]
        """,
        path=tmp_path / 'b") \\22 {}.py',
    )
    assert run(user.k, 1).tolist() == [5]
    with pytest.raises(AssertionError) as caught:
        run(user.k, 2)
    assert f"{user.__file__}:5:5: assertion failed: {HOSTILE}" in str(caught.value)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse the name")
def test_a_path_that_is_not_utf8(load, tmp_path):
    user = load("@kb.kernel\ndef k(): return 1", path=tmp_path / "\udcff.py")
    assert run(user.k, 1).item() == 1


@pytest.mark.parametrize("name", ["main", "memset", "table", "_"])
def test_any_name_will_do(load, name):
    user = load(f"""
        class constants:
            table = np.array([7])
        @kb.kernel
        def {name}(item: kb.Index, arg0: int, rng: int):
            return constants.table[item] + arg0 - rng
    """)
    assert run(getattr(user, name), 1, 3, rng=1).tolist() == [9]

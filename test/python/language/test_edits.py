"""What runs is the code and the constants that Python would run."""

import types

import numpy as np
import pytest

import kybos as kb
from language.oracle import assert_same_bits, run


def test_an_edited_constant_is_not_ignored(load):
    user = load("@kb.kernel\ndef k():\n    return VALUE")
    for value in (1, 2, 2.0, 0.0, -0.0, np.float32(0), False):
        user.VALUE = value
        assert_same_bits(run(user.k, 1), np.array([value]))


def test_a_constant_edited_in_place_is_not_ignored():
    settings = types.SimpleNamespace(a=1)
    table, row, rates, enclosed = np.array([2]), ([3],), {"d": 4}, 5

    @kb.func
    def default(x=6):
        return x

    @kb.kernel
    def read(i: kb.Index):
        return settings.a, table[i], row[0][0], rates["d"], enclosed, default()

    def current():
        return np.ravel(run(read, 1)).tolist()

    assert current() == [1, 2, 3, 4, 5, 6]
    settings.a = 0
    assert current() == [0, 2, 3, 4, 5, 6]
    table[0] = 0
    assert current() == [0, 0, 3, 4, 5, 6]
    row[0][0] = 0
    assert current() == [0, 0, 0, 4, 5, 6]
    rates["d"] = 0
    assert current() == [0, 0, 0, 0, 5, 6]
    enclosed = 0
    assert current() == [0, 0, 0, 0, 0, 6]
    default.__defaults__ = (0,)
    assert current() == [0, 0, 0, 0, 0, 0]


def test_a_builtin_that_is_shadowed_later_is_not_ignored(load):
    user = load("@kb.kernel\ndef k():\n    return abs(-3)")
    assert run(user.k, 1).item() == 3
    user.abs = kb.func(lambda x: 2 * x)
    assert run(user.k, 1).item() == -6


LIBRARY = """
import kybos as kb
SCALE = {}
@kb.func
def helper(x):
    return x {} SCALE
"""
PROGRAM = """
import importlib, pathlib, kybos as kb, library

@kb.kernel
def k(i: kb.Index):
    return library.helper(i)

print(k.sum(range(7, 8)))
"""


def test_an_edited_helper_is_not_ignored_by_another_process(tmp_path, run_python):
    for scale, operator, expected in [(2, "*", 14), (3, "*", 21), (3, "+", 10)]:
        (tmp_path / "library.py").write_text(LIBRARY.format(scale, operator))
        assert int(run_python(PROGRAM).stdout) == expected


def test_an_edited_helper_counts_once_it_is_reloaded(tmp_path, run_python):
    (tmp_path / "library.py").write_text(LIBRARY.format(2, "*"))
    edit = f"""
pathlib.Path("library.py").write_text({LIBRARY.format(2, "-")!r})
print(kb.kernel(lambda: library.helper(7)).sum(1))
importlib.reload(library)
print(k.sum(range(7, 8)))
"""
    assert run_python(PROGRAM + edit).stdout.split() == ["14", "14", "5"]


def test_swapped_code_is_not_ignored(load):
    """This is how IPython's autoreload updates a function."""
    user = load("@kb.func\ndef f(): return 1\n@kb.kernel\ndef k(): return f()")
    assert run(user.k, 1).item() == 1
    user.f.__code__ = load("def f(): return 2").f.__code__
    assert run(user.k, 1).item() == 2


@pytest.mark.parametrize("edited", ["return 2 + i", "return 1 - i", "return ("])
def test_a_file_edited_before_decoration_is_not_compiled(load, tmp_path, edited):
    user = load("def k(i: kb.Index):\n    return 1 + i")
    path = tmp_path / "user0.py"
    path.write_text(path.read_text().replace("return 1 + i", edited))
    with pytest.raises(kb.CompileError, match="reload the module"):
        run(kb.kernel(user.k), 1)

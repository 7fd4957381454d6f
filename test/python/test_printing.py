"""A kernel prints what CPython would, in the order of the items."""

import math
import runpy
from typing import NamedTuple

import numpy as np
import pytest

import kybos as kb
import test_tallies

device = test_tallies.device


@kb.kernel
def count_down(i: kb.Index, failing: int):
    for j in range(3 - i % 4):
        print(f"item {i} step {j}")
    assert i != failing


def lines_of(items):
    return [f"item {i} step {j}" for i in items for j in range(3 - i % 4)]


def test_items_print_in_order_up_to_a_limit(device, capsys):
    count_down.launch(range(5, 3000), -1, device=device)
    assert capsys.readouterr().out.splitlines() == lines_of(range(5, 3000))
    count_down.launch(300000, -1, device=device)
    *shown, note = capsys.readouterr().out.splitlines()
    assert shown == lines_of(range(7000))[:10000]
    assert "prints more, from item 6665 on" in note


def test_what_came_before_a_failure_is_printed(device, capsys):
    with pytest.raises(AssertionError, match="item 1001"):
        count_down.launch(5000, 1001, device=device)
    assert capsys.readouterr().out.splitlines() == lines_of(range(1002))


FLOAT_FORMATS = """12 .3 .0 #.0 # .17 f .0f #.0f 9.2F e .0e #.0e +.10E g .0g .12G #g .1%
    ,.2f _ 015,.3f 014,e <9.1f ^+12.3g *=12.1f é>8.2e z.1f z.0e 010 0<9.2f"""
INTEGER_FORMATS = "d 6 +d 06 <6 ^7d , 09,d 08_d x #x #X #012_b o #o .2f e % x=+8"


@pytest.fixture
def check_formats(tmp_path, capsys):
    def check(dtype, formats, values):
        formats = ["", " ", *formats.split()]
        fields = "|".join(f"{{a[i]:{specification}}}" for specification in formats)
        source = tmp_path / f"show_{dtype}.py"
        source.write_text(
            f"def show(i: kb.Index, a: kb.Array[kb.{dtype}]):\n    print(f'{fields}')\n"
        )
        show = kb.kernel(runpy.run_path(str(source), {"kb": kb})["show"])
        show.launch(len(values), np.array(values, getattr(kb, dtype)))
        shown = [line.split("|") for line in capsys.readouterr().out.splitlines()]
        assert shown == [[format(x, each) for each in formats] for x in values]

    return check


def test_numbers_are_formatted_as_python_does(check_formats):
    rng = np.random.default_rng(1)
    floats = [0.0, -0.0, 1.0, 0.5, 2.5, -0.04, 100.0, 999.9999, 1e-4, 1e-5, 1e15, 1e16]
    floats += [5e-324, 1.7e308, math.inf, -math.inf, math.nan, 1234567.0]
    floats += (rng.normal(size=60) * 10.0 ** rng.integers(-8, 20, 60)).tolist()
    check_formats("f64", FLOAT_FORMATS, floats)
    check_formats("i64", INTEGER_FORMATS, [0, 7, -7, 1234, -(2**63), 2**63 - 1])
    check_formats("u64", "x ,", [0, 2**64 - 1])


def test_print_takes_what_it_does_in_python(capsys):
    class Pair(NamedTuple):
        first: kb.i8
        second: bool

    @kb.kernel
    def show(i: kb.Index, x: kb.f32):
        row = np.zeros(2)
        row[1] = i
        print("{é}", x, -1, None, (i, "s"), (x,), sep="|", end=" ")
        print(Pair(kb.i8(-3), i > 0), row, f"{x=} {2.5:.0e} {'a':>2}")
        print()
        return i

    assert show.sum(range(4, 5), 0.1) == 4
    assert capsys.readouterr().out == (
        "{é}|0.1|-1|None|(4, 's')|(0.1,) "
        "Pair(first=-3, second=True) [0.0, 4.0] x=0.1 2e+00  a\n\n"
    )


def test_a_failure_shows_floats(device):
    @kb.kernel
    def check(i: kb.Index, x: kb.f32, y: kb.f64, n: kb.u64):
        assert i == 0, f"x is {x} and y is {y:.3e}"
        if n > 0:
            raise ValueError(f"{{n}} is {n:#x}, {x > 0}")

    with pytest.raises(
        AssertionError, match=r"x is -0\.1 and y is 1\.235e\+04, in item 1"
    ):
        check.launch(9, -0.1, 12345.6, 0, device=device).wait()
    with pytest.raises(
        ValueError, match=r"\{n\} is 0xffffffffffffffff, True, in item 0"
    ):
        check.launch(9, 1.0, 0.0, 2**64 - 1, device=device).wait()


def test_what_cannot_be_shown_is_refused():
    def wrong_type(x: kb.f32):
        print(f"{x:d}")

    def too_wide(x: kb.f32):
        print(f"{x:5000}")

    def whole_array(a: kb.Array[kb.f32]):
        print(a)

    def stream(rng: kb.Rng):
        print(rng)

    def three(x: kb.f32):
        assert x > 0, f"{x} {x + 1} {x + 2}"

    for function, message in [
        (wrong_type, "the format 'd' does not suit"),
        (too_wide, "above 1000"),
        (whole_array, "loop over `a`"),
        (stream, "cannot show a kb.Rng"),
        (three, "up to 2 numbers"),
    ]:
        with pytest.raises(kb.CompileError, match=rf"test_printing.py:\d+.*{message}"):
            kb.kernel(function).ir()

"""Random programs that rename, replace and change arrays, against NumPy.

Each must either be refused for an alias that a copy would break, or agree.
"""

import random

import pytest

import kybos as kb
from language.oracle import agrees_with_numpy

NAMES = "abc"
HELPERS = """
@kb.func
def either(flag, x, y):
    if flag:
        return x
    return y + 1
@kb.func
def bumped(x, y):
    x[0] += y[1]
    return y
"""
SEPARATE = [
    "{x} = {y} + {n}",
    "{x} = {y} * 2 - {z}",
    "{x} = {y}.copy()",
    "{x}, {y} = {y}, {x}",
    "{x}[{n} % 3] += {n}",
    "{x} += {y}",
    "{x}[1:] = {y}[:-1]",
    "total = total * 3 + {x}[{n} % 3]",
]
ALIASING = [
    *SEPARATE,
    "{x} = {y}",
    "{x} = {y}[::-1]",
    "{x} = m[(i + {n}) % 2]",
    "{x} = {y} if {test} else {z} + 1",
    "{x} = either({test}, {y}, {z})",
    "{x} = bumped({y}, {z})",
]


def statements(choices, forms, depth, in_loop):
    for _ in range(choices.randint(1, 3)):
        x, y, z = choices.sample(NAMES, 3)
        n, kind = choices.randint(1, 5), choices.random()
        test = f"(i + total + {n}) % {choices.randint(2, 3)} == 0"
        if depth and kind < 0.4:
            is_loop = kind < 0.2
            yield f"for _ in range((i + {n}) % 4):" if is_loop else f"if {test}:"
            for line in statements(choices, forms, depth - 1, in_loop or is_loop):
                yield f"    {line}"
        elif in_loop and kind > 0.85:
            yield f"if {test}: {choices.choice(['break', 'continue'])}"
        else:
            yield choices.choice(forms).format(x=x, y=y, z=z, n=n, test=test)


def program(seed, forms=ALIASING):
    choices = random.Random(seed)
    lines = [
        "a, b, c = np.arange(3), np.arange(3) * i, np.full(3, 5)",
        "m, total = np.arange(6).reshape(2, 3) + i, np.int64(0)",
        *(line for _ in range(3) for line in statements(choices, forms, 2, False)),
        f"return total, {choices.choice([*NAMES, 'm', 'a, b'])}",
    ]
    return HELPERS + "def k(i: kb.Index):\n" + "".join(f"    {x}\n" for x in lines)


def count_agreements(load, seeds):
    count = 0
    for seed in seeds:
        try:
            agrees_with_numpy(load(program(seed)).k, 12)
            count += 1
        except kb.CompileError as error:
            assert "holds a copy" in str(error), program(seed)
        except AssertionError as error:
            raise AssertionError(program(seed)) from error
    return count


def test_a_copy_at_a_join_is_never_seen(load):
    assert count_agreements(load, range(16)) >= 4


def test_arrays_that_each_have_one_name_are_never_refused(load):
    for seed in range(8):
        agrees_with_numpy(load(program(seed, SEPARATE)).k, 12)


@pytest.mark.full
def test_many_more_programs(load):
    assert count_agreements(load, range(16, 316)) >= 100

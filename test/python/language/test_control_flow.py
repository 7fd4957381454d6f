import numpy as np
import pytest

import kybos as kb
from language.oracle import agrees_with_python, run


def branches(i: kb.Index):
    if i % 15 == 0:
        kind = 3
    elif i % 5 == 0:
        kind = 2
    elif not i % 3:
        kind = 1
    else:
        kind = 0
    return kind, 10 if 20 < i <= 30 != 2 * i - 14 else -i


def collatz(i: kb.Index):
    n, steps = i + 1, 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def jumps_in_nested_loops(i: kb.Index):
    total = 0
    for a in range(i % 9):
        if a == 2:
            continue
        for b in range(a, 0, -1):
            if a * b + i == 37:
                return -total
            if b == i % 4:
                break
            total += b
        if total > 30:
            break
        total += 1
    return total


def name_set_before_the_only_break(i: kb.Index):
    n = i
    while True:
        n += 7
        square = n * n
        if square % 5 == 1:
            break
    return square


def name_set_where_the_other_branch_returns(i: kb.Index):
    if i % 2:
        x = i * 3
    else:
        return -1
    return x


def loop_variable(i: kb.Index):
    j = k = -1
    turns = 0
    stop = i % 6
    for j in range(stop):
        stop += 1
        j += 10
        turns += 1
    for k in range(10):
        if k * k > i:
            break
    return j, k, turns


def operands_of_and_and_or(i: kb.Index):
    return i % 3 and i, i % 4 or -i, i % 2 and i % 3 and 7 or 9


def guarded_division(i: kb.Index):
    d = i - 5
    return d != 0 and 100 // d > 10, 0 < d < 100 // d, 100 % d if d else 0


def tuples(i: kb.Index):
    pair = (0, 1)
    for _ in range(i % 20):
        pair = pair[1], pair[0] + pair[1]
    (a, b), c = pair, len(pair)
    a, b = b, a
    return a, b, c, pair[-1], (a, b, 5)[i % 5 - 2], (2.5, 3, -1)[i % 3]


def type_changes_between_jumps(i: kb.Index):
    x = i
    for j in range(4):
        if j == i % 5:
            break
        x = x / 4
        if j == i % 3:
            continue
        x = int(x * 8)
    return x


@pytest.mark.parametrize(
    "function",
    [
        branches,
        collatz,
        jumps_in_nested_loops,
        name_set_before_the_only_break,
        name_set_where_the_other_branch_returns,
        loop_variable,
        operands_of_and_and_or,
        guarded_division,
        tuples,
        type_changes_between_jumps,
    ],
)
def test_a_kernel_does_what_python_does(function):
    agrees_with_python(function, 131)


def test_ranges_are_pythons_even_at_the_ends_of_i64():
    @kb.kernel
    def walk(i: kb.Index, bounds: kb.Array[int, 2]):
        count = first = last = 0
        for j in range(bounds[i, 0], bounds[i, 1], bounds[i, 2]):
            if count == 0:
                first = j
            count, last = count + 1, j
        return count, first, last

    low, high = -(2**63), 2**63 - 1
    cases = [(a, b, c) for a in (-7, 0, 6) for b in (-8, 0, 6) for c in (-3, -1, 1, 4)]
    cases += [(low, high, high), (high, low, low), (high - 3, high, 2), (0, low, low)]
    expected = [(len(r), r[0], r[-1]) if (r := range(*c)) else (0,) * 3 for c in cases]
    actual = np.transpose(run(walk, len(cases), np.array(cases)))
    assert list(map(tuple, actual.tolist())) == expected
    with pytest.raises(ValueError, match="step of a `range` cannot be 0"):
        run(walk, 1, np.array([[0, 5, 0]]))


def test_an_assertion_names_the_lowest_failing_item():
    @kb.kernel
    def picky(i: kb.Index, limit: int):
        assert i < limit, f"{{item}} {i} is not below {limit}"
        assert i != 9, "not {nine}"
        assert i != 7 or limit < 1000
        return i

    assert run(picky, 5, 5).tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(AssertionError, match="{item} 5 is not below 5, in item 5"):
        run(picky, 100, 5)
    with pytest.raises(AssertionError, match="not {nine}, in item 9"):
        run(picky, 100, 50)
    with pytest.raises(AssertionError, match="assertion failed, in item 7"):
        run(picky, 100, 1000)


def test_assert_false_ends_a_path():
    @kb.kernel
    def root(i: kb.Index):
        for j in range(5):
            if j * j == i:
                return j
        assert False, "no root"  # noqa: B011

    assert run(root, range(9, 10)).tolist() == [3]
    with pytest.raises(AssertionError, match="no root, in item 2"):
        run(root, 9)


def test_a_kernel_without_a_result_returns_early():
    @kb.kernel
    def odd_squares(i: kb.Index, out: kb.Array[int]):
        if i % 2 == 0:
            return
        out[i] = i * i

    out = np.full(6, -1)
    odd_squares.launch(6, out)
    assert out.tolist() == [-1, 1, -1, 9, -1, 25]


def test_a_plain_loop_is_an_scf_for_and_a_break_adds_no_guard():
    @kb.kernel(default_float=kb.f32)
    def loops(rng: kb.Rng, n: int):
        x = 0.0
        for _ in range(n):
            x += rng.normal()
        while True:
            x += rng.normal()
            if x > 1:
                break
            x *= rng.random()
        return x

    text = loops.ir("mlir")
    assert [text.count(op) for op in ("scf.for", "scf.while", "scf.if")] == [1, 1, 0]

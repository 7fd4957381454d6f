"""Small arrays and views, against NumPy running the same function."""

import math

import numpy as np
import pytest

import kybos as kb
from kybos._frontend import translate_kernel
from language.oracle import agrees_with_numpy, run

VECTOR = np.array([0.5, -1.25, 3.0, 2.0, -0.75])
MATRIX = np.arange(20.0).reshape(4, 5) / 4 - 2
TABLE = np.array([3, 0, 2])
ROWS = ((2.0, VECTOR), (0.5, MATRIX[1]))
Vector, Matrix = kb.Array[float], kb.Array[float, 2]


def creation(i: kb.Index):
    zeros, ones = np.zeros(3), np.ones((2, 2), kb.i32)
    zeros[i % 3] = 1.5
    return (
        zeros,
        ones.ravel(),
        np.full(20, i),
        np.full_like(ones, 7)[0],
        np.zeros_like(zeros) + np.ones_like(zeros),
        np.array([i, 2.5, -1]),
        np.array([[i, 1], [2, 3]], dtype=kb.f32).T[0],
        np.array([zeros, 2 * zeros])[1],
        np.arange(2, 11, 3) * i,
        np.arange(0.1, 1.0, 0.3),
        np.eye(3)[i % 3],
        (zeros * 3).astype(kb.i8),
        np.array((1.0, 2.0) * 10),
    )


def arithmetic(i: kb.Index):
    a = np.array([1.0, 4.0, 9.0]) * i
    column = np.arange(2)[:, None]
    grid = (a + column) / 3 - TABLE
    mask = (a > 5) & ~(a == 9)
    whole, rest = divmod(TABLE + i, 2)
    return (
        grid.ravel(),
        mask,
        -a + 2**TABLE,
        np.sqrt(a) + abs(a - 5),
        np.minimum(a, (3, 4, 5)),
        whole - rest,
        kb.f32(a),
    )


def views(i: kb.Index):
    m = np.arange(24).reshape(4, 6).copy()
    row, corner = m[i % 4], m[1:, ::-2]
    row[0] = -1
    corner[0][1] += 100
    m[:, 2] = m[:, 3]
    m[..., -1] *= 2
    first, second = m.T[1][:2]
    total = 0
    for line in m[::2]:
        total = total * 3 + sum(line)
    return m.flatten(), corner[2], first - second, total, m.reshape(3, -1)[2], max(row)


def slices_with_bounds_from_the_item(i: kb.Index):
    a, n = np.arange(7) + 1, i - 9
    out = np.zeros(7, int)
    out[: len(a[n:])] = a[n:] * a[n:]
    digits = 0
    for part in (1, -1, 2, -3):
        for x in a[n : 4 - i % 7 : part]:
            digits = (digits * 7 + x) % 1000003
    return out, digits, sum(a[:n]), sum(a[i : i + 2] * 2), len(a[n::-1])


def overlapping_assignment(i: kb.Index):
    a, b, m = np.arange(6) + i, np.arange(20) * i, np.arange(9).reshape(3, 3).copy()
    a[1:] = a[:-1]
    b += b[::-1]
    m -= m[0]
    m[0], m[1] = m[1], m[0]
    a *= a
    return a, b, m.ravel()


@kb.func
def shift_into(target, source):
    target[:] = source
    target += 1


def aliases(i: kb.Index):
    a = np.zeros(4)
    b, c = a, a.copy()
    b += i
    a = a + 1
    b[0] = 9
    d = np.arange(4.0)
    shift_into(d[1:], d[:-1])
    c.fill(2)
    return a, b, c, d


def rebinding_in_loops_and_branches(i: kb.Index):
    position, direction = np.zeros(3, int), np.array([1.0, 0.5, -2.0])
    previous = position
    for step in range(i):
        previous = position
        position = position + step * direction
        if step % 3 == 1:
            direction = -direction
            continue
        if position[0] > 8:
            position = position / 2
            break
    chosen = position if i % 2 else direction
    return position * 1.0, previous * 1.0, chosen


def swapping_buffers(i: kb.Index):
    old, new = np.arange(20.0), np.zeros(20)
    for _ in range(i):
        new[1:-1] = (old[2:] + old[:-2] * 3) / 4
        old, new = new, old
    return old, new


@kb.func
def reflected(v, n):
    if v[0] < 0:
        return v
    return v - 2 * n


@kb.func
def tail(v, n):
    return v[n:], np.zeros(2, v.dtype)


def helpers_return_arrays(i: kb.Index):
    v = np.array([i - 2.0, 1.0])
    for _ in range(3):
        v = reflected(v * 1.5, np.ones(2))
    rest, room = tail(v, i % 2)
    rest[0] = 7
    room[i % 2] += 0.5
    return v, room


def choosing_rows(i: kb.Index):
    m = np.arange(12).reshape(4, 3) % 5
    best = m[0]
    for j in range(i % 5):
        if m[j, 1] > best[1]:
            best = m[j]
    row = m[i % 4] if i % 2 else m[(i + 1) % 4]
    return best + row


def index_arrays_and_masks(i: kb.Index):
    a, m = np.arange(5.0) * i, np.arange(12).reshape(3, 4).copy()
    picked = a[TABLE]
    a[np.array([0, 0, 4])] += 1
    a[a > 6] = -1
    m[m % 5 == i] *= 10
    return picked, a, m[:, TABLE].ravel(), m[[0, 2], [1, i % 4]], sum(a[a > 0])


def masks_round_a_loop(i: kb.Index):
    alive, bits = np.arange(3) > i % 3, np.arange(3) * i
    for _ in range(i):
        alive, bits = ~alive, ~bits
    return sum(TABLE[alive]) * np.int64(1), bits


def computed_sizes(i: kb.Index):
    used = TABLE[: 1 + i % 3]
    gaps = np.ones(len(used) - 1)
    return sum(gaps) * 1.0, np.ones(1 << len(TABLE)), np.ones(min(len(TABLE), 2))


def captured_arrays_in_a_tuple(i: kb.Index):
    total = np.zeros(5)
    for weight, row in ROWS:
        total += i * weight * row
    return total, ROWS[i % 2][1]


def lists(i: kb.Index):
    counts, weights = [0] * 4, [0.5, 1.5]
    counts[i % 4] += 2
    same, other = counts, counts[:]
    same[0] = 5
    grid = [[0] * 3 for _ in range(2)]
    grid[i % 2][1] = i
    squares = [x * x + i for x in weights]
    return (
        np.array(counts),
        np.array(other),
        np.array(grid).ravel(),
        np.array(squares),
        np.array(list(range(2, 7, 2))),
        5 in counts,
        i in (1, 3),
        (i, 1) == (2, 1),
    )


def short_loops_with_jumps(i: kb.Index):
    a, total = np.array([3, 1, 4, 1]), 0
    for j in range(4):
        if a[j] == i:
            break
        if j == 1:
            continue
        scratch = np.zeros(2)
        scratch[j % 2] += a[j]
        total += scratch[0]
        if total > i + 5:
            return -total, any(a == i)
    return total * 1.0, all(a > i)


@pytest.mark.parametrize(
    "function",
    [
        creation,
        arithmetic,
        views,
        slices_with_bounds_from_the_item,
        overlapping_assignment,
        aliases,
        rebinding_in_loops_and_branches,
        swapping_buffers,
        helpers_return_arrays,
        choosing_rows,
        index_arrays_and_masks,
        masks_round_a_loop,
        computed_sizes,
        captured_arrays_in_a_tuple,
        lists,
        short_loops_with_jumps,
    ],
)
def test_a_kernel_does_what_numpy_does(function):
    agrees_with_numpy(function, 19)


def test_views_of_arguments_need_no_specialising():
    def k(i: kb.Index, m: Matrix, x: Vector, out: Matrix):
        row = out[i]
        row[:] = m[-1 - i]
        for _ in range(2):
            row += x
        out[i][0] += sum(m[i, 1:-1])
        out[i, ::2] *= m[i][1]

    actual, expected = np.zeros((4, 5)), np.zeros((4, 5))
    kernel = kb.kernel(k)
    kernel.launch(4, MATRIX, VECTOR, actual)
    for i in range(4):
        k(i, MATRIX, VECTOR, expected)
    np.testing.assert_array_equal(actual, expected)
    assert "alloca" not in kernel.ir()


def test_an_item_updates_its_own_slice():
    @kb.kernel
    def k(i: kb.Index, out: Vector):
        out[2 * i : 2 * i + 2] += i

    out = VECTOR.copy()
    k.launch(4, out)
    np.testing.assert_array_equal(out, VECTOR + [0, 0, 1, 1, 2])


def test_the_length_of_a_slice_of_a_slice_is_a_size():
    def k(i: kb.Index):
        size = len(np.zeros(6)[:i][i % 2 :])
        if i == 3:
            return -1.0
        return sum(np.ones(size))

    agrees_with_numpy(k, 8)


def test_draws_fill_a_comprehension_in_order():
    def together(rng: kb.Rng):
        return np.array([math.exp(rng.random()) for _ in range(20)]), rng.bits()

    def in_turn(rng: kb.Rng):
        out = kb.local(20, kb.f32)
        for j in range(20):
            out[j] = math.exp(rng.random())
        return out, rng.bits()

    actual, expected = (
        run(kb.kernel(k), 5, generator=kb.Generator(1)) for k in (together, in_turn)
    )
    for pair in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(*pair, strict=True)


def test_a_kernel_is_specialised_only_for_the_extents_that_it_needs():
    @kb.func
    def padded(x):
        n = len(x)
        out = np.zeros(n + 2)
        out[1:-1] = x
        return out

    def k(i: kb.Index, x: Vector, m: Matrix):
        return padded(x[1:] * m[i, 0]), m[i] / 2

    for size in (5, 2, 1):
        agrees_with_numpy(k, 3, VECTOR[:size], MATRIX)
    extents = translate_kernel(k, shapes={"x": (5,), "m": (4, 5)}).extents
    assert extents == {("x", 0): 5, ("m", 1): 5}


def test_a_result_may_have_several_axes_or_be_a_view():
    def k(i: kb.Index, m: Matrix):
        grid = m * i
        return grid, grid.T[::2], m[i], np.ones((2, 1, 3), bool)

    agrees_with_numpy(k, 4, MATRIX)


def test_an_extent_of_one_is_broadcast_as_the_kernel_runs():
    def k(i: kb.Index, x: Vector):
        out = np.ones(3)
        out *= x[: 1 + 2 * (i % 2)]
        return out

    agrees_with_numpy(k, 2, VECTOR)


def test_small_arrays_end_in_registers():
    def walk(i: kb.Index):
        position, direction = np.zeros(3), np.array([1.0, 0.5, i])
        while position[0] < i:
            direction = reflected(direction, position)
            position = position + sum(direction * direction) * abs(direction)
        return position[2]

    assert "alloca" in kb.kernel(walk).ir()
    assert "alloca" not in kb.kernel(walk).ir("portable")

"""Host programs of upstream's ops give NumPy's bits, or those of exact arithmetic."""

import itertools
import math
import os
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import kybos as kb

ROOT = Path(__file__).parents[2]


def element(array):
    return f"{array.dtype.kind}{8 * array.itemsize}"


def type_of(array, kind="tensor"):
    return f"{kind}<{''.join(f'{n}x' for n in array.shape)}{element(array)}>"


def constant(name, array):
    digits = array.tobytes().hex()
    return f'%{name} = arith.constant dense<"0x{digits}"> : {type_of(array)}\n'


def show(name, like):
    buffer = type_of(like, "memref")
    return f"""
      %{name}_ = bufferization.to_buffer %{name} : {type_of(like)} to {buffer}
      kybos.print "{{:x}}" (%{name}_ : {buffer})
    """


def parse(line, like):
    words = line.translate(str.maketrans("[],", "   ")).split()
    bits = np.array([int(word, 16) for word in words], f"u{like.itemsize}")
    return bits.view(like.dtype).reshape(like.shape)


@pytest.fixture(params=["native", "vulkan", "opencl"])
def run(request, tmp_path):
    """Runs the body of a @main, and gives the arrays that it shows."""
    required = os.environ.get("KYBOS_TEST_BACKENDS", "")
    if not kb.devices(request.param) and request.param not in required:
        pytest.skip(f"no {request.param} device")

    def run_main(body, *likes):
        path = tmp_path / "main.mlir"
        path.write_text(f"func.func @main() {{\n{body}\nreturn\n}}")
        command = [ROOT / "build/bin/kybos", "run", path, "--device", request.param]
        lines = subprocess.check_output(command, text=True).splitlines()
        return [parse(*pair) for pair in zip(lines, likes, strict=True)]

    return run_main


def assert_same_bits(actual, expected):
    if expected.dtype.kind == "f":
        actual, expected = (
            np.where(np.isnan(x), np.nan, x).view(f"u{x.itemsize}")
            for x in (actual, expected)
        )
    np.testing.assert_array_equal(actual, expected)


def normals(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def convolve(image, filters, out, strides, dilations, order):
    """On NHWC images and FHWC filters, with the terms' loops in that order."""
    out = out.copy()
    extents = dict(zip("hwc", filters.shape[1:], strict=True))
    for indices in itertools.product(*(range(extents[axis]) for axis in order)):
        h, w, c = (indices[order.index(axis)] for axis in "hwc")
        window = image[
            :, h * dilations[0] :: strides[0], w * dilations[1] :: strides[1]
        ]
        out += window[:, : out.shape[1], : out.shape[2], c, None] * filters[:, h, w, c]
    return out


@pytest.mark.parametrize("precision", ["exact", "fast"])
@pytest.mark.parametrize("form", ["", "_nhwc_hwcf", "_nhwc_fhwc", "_nchw_fchw"])
def test_convolution(run, form, precision):
    steps, n, c, f = (((2, 3), (3, 2)), 2, 3, 4) if form else (((1, 1),) * 2, 1, 1, 1)
    arrays = normals(n, 12, 16, c), normals(f, 2, 3, c), normals(n, 5, 4, f)
    expected = convolve(*arrays, *steps, "chw" if "nchw" in form else "hwc")

    def arrange(array, axes, names):
        return np.einsum(f"{axes}->{names or 'hw'}", array)

    _, images, filters = form.split("_") if form else ("", "", "")
    axes = [("nhwc", images), ("fhwc", filters), ("nhwc", images)]
    x, w, y = (arrange(a, *pair) for a, pair in zip(arrays, axes, strict=True))
    attributes = [f'kybos.precision = "{precision}"'] + [
        f"{name} = dense<{list(step)}> : vector<2xi64>"
        for name, step in zip(("strides", "dilations"), steps, strict=True)
        if form
    ]
    body = f"""{constant("x", x)}{constant("w", w)}{constant("y", y)}
      %z = linalg.conv_2d{form} {{{", ".join(attributes)}}}
          ins(%x, %w : {type_of(x)}, {type_of(w)}) outs(%y : {type_of(y)})
          -> {type_of(y)}
    """
    [actual] = run(body + show("z", y), y)
    expected = arrange(expected, "nhwc", images)
    if precision == "exact":
        assert_same_bits(actual, expected)
    else:
        np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_linalg_reduces_in_the_order_of_its_loops(run):
    x, start = normals(170, 3, 200), normals(3)
    body = f"""{constant("x", x)}{constant("start", start)}
      %sums = linalg.reduce {{ arith.addf }} ins(%x : {type_of(x)})
          outs(%start : {type_of(start)}) dimensions = [0, 2]
    """
    terms = np.hstack([start[:, None], x.transpose(1, 0, 2).reshape(3, -1)])
    [sums] = run(body + show("sums", start), start)
    assert_same_bits(sums, np.cumsum(terms, axis=1)[:, -1])


@pytest.mark.parametrize("rows", [128, 401])
def test_a_parallel_loop_reduces_in_runs(run, rows):
    x, start = normals(rows, 128), np.array(0.375, np.float32)
    body = f"""{constant("x", x)}
      %c0 = index.constant 0
      %c1 = index.constant 1
      %m = index.constant {rows}
      %n = index.constant 128
      %start = arith.constant {start} : f32
      %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1)
          init (%start) -> f32 {{
        %term = tensor.extract %x[%i, %j] : {type_of(x)}
        scf.reduce(%term : f32) {{
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          scf.reduce.return %c : f32
        }}
      }}
      kybos.print "{{:x}}" (%sum : f32)
    """
    length = math.ceil(x.size / 16384)
    runs = np.split(x.ravel(), range(length, x.size, length))
    expected = np.cumsum([start, *(np.cumsum(terms)[-1] for terms in runs)])[-1]
    assert_same_bits(*run(body, start), expected)


def test_the_manual_s_program(tmp_path):
    page = (ROOT / "docs/mlir.md").read_text()
    program, output = re.search(r"```mlir\n(.*?)```.*?`(.*?)`", page, re.S).groups()
    (tmp_path / "main.mlir").write_text(program)
    command = [ROOT / "build/bin/kybos", "run", tmp_path / "main.mlir"]
    assert subprocess.check_output(command, text=True).strip() == output


def apply(run, op, *operands, like=None):
    names = [f"x{i}" for i in range(len(operands))]
    types = dict.fromkeys(map(type_of, operands))
    body = "".join(map(constant, names, operands))
    body += f"%y = math.{op} %{', %'.join(names)} : {', '.join(types)}\n"
    if op == "isnormal":
        body += f"%z = arith.extui %y : tensor<{like.size}xi1> to {type_of(like)}"
        return run(body + show("z", like), like)[0]
    return run(body + show("y", operands[0]), operands[0])[0]


def exact_fma(a, b, c):
    dtype, info = type(a), np.finfo(a)
    if not (np.isfinite(a) and np.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not np.isfinite(c):
        return c
    total = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    # The denominator is a power of two.
    exponent = total.numerator.bit_length() - total.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    rounded = round(abs(total) / unit) * unit
    magnitude = math.inf if rounded >= 2**info.maxexp else float(rounded)
    return dtype(-magnitude if total < 0 else magnitude)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fma_rounds_once(run, dtype):
    info, rng = np.finfo(dtype), np.random.default_rng(1)
    edges = [0, info.smallest_subnormal, info.tiny, info.eps / 2, 1, 1 + info.eps]
    edges = np.array([*edges, 1.5, info.max, np.inf, np.nan], dtype)
    edges = np.array(list(itertools.product([*edges, *-edges], repeat=3))).T
    any_bits = np.frombuffer(rng.bytes(9000 * edges.itemsize), dtype).reshape(3, -1)
    with np.errstate(all="ignore"):
        # Products that nearly cancel, and others that have a tie or a far addend.
        a, b = rng.standard_normal((2, 3000)).astype(dtype)
        scale = np.exp2(rng.integers(-130, 130, 3000)).astype(dtype)
        small = np.sqrt(info.tiny)
        odd = (rng.integers(0, 2**info.nmant, 3000) * 2 + 1).astype(dtype)
        near = [
            [a, b, -a * b],
            [a, b, scale * b],
            [a * small, b * small, a * info.tiny],
        ]
        operands = np.hstack([edges, any_bits, *near, [odd, a * 0 + 3, scale * a]])
        expected = np.array(list(map(exact_fma, *operands)), dtype)
    assert_same_bits(apply(run, "fma", *operands), expected)


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64])
def test_integer_functions(run, dtype):
    width = np.iinfo(dtype).bits

    def wrap(numbers):
        return np.array([n % 2**width for n in numbers], f"u{width // 8}").view(dtype)

    numbers = [0, *(m << n for m in (1, -1, 45) for n in range(width))]
    digits = [f"{n % 2**width:0{width}b}" for n in numbers]
    for op, count in {
        "ctpop": lambda text: text.count("1"),
        "ctlz": lambda text: width - len(text.lstrip("0")),
        "cttz": lambda text: width - len(text.rstrip("0")),
    }.items():
        assert_same_bits(apply(run, op, wrap(numbers)), wrap(map(count, digits)))

    pairs = itertools.product(range(-3, 4), [-128, -3, -2, 0, 1, 2, 5, 127])
    pairs = [(x, n) for x, n in pairs if x != 0 or n >= 0]
    powers = apply(run, "ipowi", *map(wrap, zip(*pairs, strict=True)))
    assert_same_bits(powers, wrap(int(Fraction(x) ** n) for x, n in pairs))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_functions(run, dtype):
    x = np.abs(normals(100)).astype(dtype)
    assert_same_bits(apply(run, "rsqrt", x), 1 / np.sqrt(x))
    fifth = x * np.square(np.square(x))
    exponents = np.resize(np.array([5, -5, 0], np.int32), 100)
    expected = np.select([exponents > 0, exponents < 0], [fifth, 1 / fifth], 1)
    assert_same_bits(apply(run, "fpowi", x, exponents), expected)

    info = np.finfo(dtype)
    x = np.array([0, info.tiny / 2, info.tiny, -1, -info.max, np.inf, np.nan], dtype)
    expected = np.array([0, 0, 1, 1, 1, 0, 0], np.int32)
    assert_same_bits(apply(run, "isnormal", x, like=expected), expected)

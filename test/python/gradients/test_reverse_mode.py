"""Reverse mode against closed forms, NumPy and forward mode."""

import math
import pathlib
import runpy

import numpy as np
import pytest

import kybos as kb

Vector = kb.Array[kb.f64]
GENERATORS = {
    "philox": lambda: kb.Generator(5),
    "sfc64": lambda: kb.Generator(5, engine="sfc64"),
    "sobol": lambda: kb.Sobol(5),
}


def gradient(sample, name, **options):
    return np.asarray(sample.grad(name, **options)[name].value)


@kb.kernel
def turns(i: kb.Index, angles: Vector, steps: int):
    """Rotations neither lose nor gain, so the first step counts as the last does."""
    x, y = 1.0, 0.0
    for step in range(steps + i):
        angle = angles[step % len(angles)]
        c, s = math.cos(angle), math.sin(angle)
        x, y = c * x - s * y, s * x + c * y
    return y


def turns_gradient(angles, lengths):
    counts = [np.bincount(np.arange(n) % len(angles), minlength=3) for n in lengths]
    return np.mean([count * math.cos(count @ angles) for count in counts], axis=0)


ANGLES = np.array([0.3, -0.11, 0.07])


def test_every_length_near_the_ends_of_the_first_segments():
    lengths = range(1500)
    sample = turns.sample(len(lengths), ANGLES, 0)
    expected = turns_gradient(ANGLES, lengths)
    assert gradient(sample, "angles") == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("steps", [0, 1, 20_000, 1_000_000])
def test_a_loop_of_any_length_needs_no_bound(steps):
    expected = turns_gradient(ANGLES, [steps])
    found = gradient(turns.sample(1, ANGLES, steps), "angles")
    assert found == pytest.approx(expected, rel=1e-8)


@kb.kernel(default_float=kb.f64)
def walk(rng: kb.Rng, scales: Vector, steps: int):
    """Draws from each family, and leaves their blocks half used."""
    total = 0.0
    for step in range(steps):
        noise = rng.normal() + kb.f64(rng.normal(dtype=kb.f32))
        if rng.bernoulli(0.3):
            noise += rng.random() + kb.f64(rng.random(dtype=kb.f32)) + rng.gamma(2.0)
        total += scales[step % len(scales)] * noise
    return total


@pytest.mark.parametrize("generator", GENERATORS.values(), ids=GENERATORS)
def test_a_replay_draws_the_same_numbers(generator):
    def sample(scales):
        return walk.sample(16, scales, 30_000, generator=generator())

    # The result is linear, so a derivative is the result at a unit vector.
    expected = [sample(unit).mean().value for unit in np.eye(3)]
    assert gradient(sample(np.ones(3)), "scales") == pytest.approx(expected, rel=1e-11)


@kb.kernel
def heat(conductivities: Vector, steps: int):
    u = np.zeros(12)
    u[5] = 1.0
    for _ in range(steps):
        flow = np.zeros(11)
        for j in range(11):
            flow[j] = conductivities[j] * (u[j + 1] - u[j])
        for j in range(11):
            u[j] += flow[j]
            u[j + 1] -= flow[j]
    return u


def heat_jacobian(conductivities, steps):
    """By complex steps, which are exact to rounding."""
    k = conductivities + 1e-30j * np.eye(11)
    u = np.zeros((11, 12), complex)
    u[:, 5] = 1
    for _ in range(steps):
        u += np.diff(k * np.diff(u), prepend=0, append=0)
    return u.imag.T * 1e30


CONDUCTIVITIES = np.linspace(0.001, 0.003, 11)


@pytest.mark.parametrize("steps", [3, 2000])
def test_nested_loops_over_local_arrays_with_a_row_of_results(steps):
    found = gradient(heat.sample(2, CONDUCTIVITIES, steps), "conductivities")
    expected = heat_jacobian(CONDUCTIVITIES, steps)
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-12)


def test_an_array_that_changes_after_a_loop_is_put_back_for_a_replay():
    @kb.kernel
    def kernel(x: Vector, steps: int):
        weights, total = np.zeros(20), 0.0
        for j in range(20):
            weights[j] = j
        for step in range(steps):
            total += weights[step % 20] * x[step % 2] ** 2
        for j in range(20):
            weights[j] = 1.0
        return total + weights[steps % 20]

    found = gradient(kernel.sample(1, np.array([1.0, 2.0]), 10_000), "x")
    assert found.tolist() == [500 * 90 * 2, 500 * 100 * 4]


@kb.kernel(default_float=kb.f64)
def stopped(rng: kb.Rng, rates: Vector, chance: float):
    """It has each way to leave a loop, and items differ widely in length."""
    total = 0.0
    while True:
        for k in range(len(rates)):
            if rng.random() < 0.3:
                continue
            total += rng.exponential(rates[k])
            if rng.bernoulli(chance):
                return total
            if rng.random() < 0.1:
                break
        total = math.sqrt(1.0 + total * total)


def test_both_modes_agree_on_uneven_items_and_scores():
    sample = stopped.sample(
        3000, np.array([0.5, 1.0, 2.0]), 0.01, generator=kb.Generator(1)
    )
    forward = sample.grad("rates", "chance", mode="forward")
    reverse = sample.grad("rates", "chance", mode="reverse")
    for name in "rates", "chance":
        assert reverse[name].value == pytest.approx(forward[name].value, rel=1e-11)
    assert reverse["chance"].stderr == pytest.approx(forward["chance"].stderr)


@pytest.mark.parametrize(
    ("kernel", "name", "arguments"),
    [
        (turns, "angles", (ANGLES, 700)),
        pytest.param(
            heat, "conductivities", (CONDUCTIVITIES, 30), marks=pytest.mark.full
        ),
    ],
    ids=["turns", "heat"],
)
def test_another_device_gives_the_same_bits(other_device, kernel, name, arguments):
    def on(device):
        return gradient(kernel.sample(5, *arguments, device=device), name).tolist()

    assert on(other_device) == on("native")


def test_a_side_that_is_not_taken_leaks_no_nan():
    @kb.kernel
    def kernel(i: kb.Index, x: Vector):
        chosen = np.where(kb.stop_gradient(x[i]) > 0, math.log(x[i]), 0.0)
        return chosen + math.sqrt(max(x[i], 0.0) * x[3])

    found = gradient(kernel.sample(3, np.array([-1.0, 0.0, 4.0, 1.0])), "x")
    assert 3 * found == pytest.approx([0, 0, 0.25 + 0.25, 1])


@pytest.mark.parametrize("precision", ["exact", "fast"])
def test_a_level_result_times_an_infinite_slope_is_nan_and_not_zero(precision):
    """The derivative of the square's mean is `steps`, but each term is 0 times inf."""

    @kb.kernel(default_float=kb.f64, precision=precision)
    def kernel(rng: kb.Rng, variances: Vector, steps: int):
        x = np.zeros(2)
        for _ in range(steps):
            for j in range(2):
                x[j] -= math.sqrt(variances[j]) * rng.normal()
        return x[steps % 2] ** 2

    sample = kernel.sample(4, np.zeros(2), 1000)
    assert np.array_equal(gradient(sample, "variances"), [math.nan, 0], equal_nan=True)


def test_an_outcome_that_is_certain_has_no_derivative_even_if_it_is_zero():
    @kb.kernel
    def kernel(rng: kb.Rng, p: Vector):
        return rng.bernoulli(p[0] * p[1]) + 0 * p[2]

    found = gradient(kernel.sample(8, np.array([0.0, 1.0, 1.0])), "p")
    assert np.array_equal(found, [math.nan, 0, 0], equal_nan=True)


def test_one_result_that_is_infinite_leaves_the_others_alone():
    @kb.kernel
    def kernel(x: Vector):
        return math.sqrt(x[0]), 3 * x[0]

    steep, plain = kernel.sample(1, np.zeros(1)).grad("x")["x"]
    assert (steep.value[0], plain.value[0]) == (math.inf, 3)


def test_each_result_keeps_its_outlying_derivatives():
    @kb.kernel
    def kernel(i: kb.Index, x: Vector):
        rare = 2.0**100 * x[1] if i == 5 else 0.0
        return x[0] + rare, x[0] + 3 * rare

    first, second = kernel.sample(64, np.ones(2)).grad("x")["x"]
    assert first.value.tolist() == [1, 2.0**94]
    assert second.value.tolist() == [1, 3 * 2.0**94]


def test_an_element_that_is_never_read_need_not_exist():
    @kb.kernel
    def kernel(x: Vector):
        return x[7] if len(x) > 7 else 2 * x[-1]

    assert gradient(kernel.sample(1, np.ones(2)), "x").tolist() == [0, 2]


def test_a_failure_names_its_line_and_item():
    @kb.kernel
    def kernel(i: kb.Index, x: Vector):
        return x[i] ** 2

    with pytest.raises(IndexError, match=r"(?s)test_reverse_mode.py.*index 2 .*`x`"):
        kernel.sample(5, np.ones(2)).grad("x")


def smoother(size):
    @kb.kernel
    def kernel(x: Vector, steps: int):
        u = np.ones(size)
        for step in range(steps):
            u[step % size] *= x[0]
        return u[0]

    return kernel


def test_large_local_arrays_run_on_a_cpu_and_are_refused_elsewhere(other_device):
    arguments = 1, np.array([2.0]), 1500
    assert gradient(smoother(500).sample(*arguments), "x").tolist() == [3 * 2**2]
    with pytest.raises(kb.CompileError, match="run the kernel on the CPU"):
        smoother(500).sample(*arguments, device=other_device).grad("x")


def test_checkpoints_that_no_device_holds_are_refused():
    with pytest.raises(kb.CompileError, match="reverse mode needs .* forward mode"):
        smoother(20_000).sample(1, np.ones(1), 5).grad("x")


@pytest.mark.full
def test_a_surface_has_the_gradient_that_jax_gives_on_the_same_draws(need):
    jax = need("jax")
    steps, knots = 600, np.linspace(-1, 1, 20)
    surface = np.random.default_rng(0).uniform(0.1, 0.3, (6, len(knots)))

    @kb.kernel(default_float=kb.f64)
    def normals(rng: kb.Rng):
        return rng.normal(size=steps) / math.sqrt(steps)

    @kb.kernel(default_float=kb.f64)
    def call(rng: kb.Rng, surface: kb.Array[float, 2]):
        x = 0.0
        for step in range(steps):
            vol = np.interp(x, knots, surface[step // 100])
            x += vol * (rng.normal() / math.sqrt(steps) - 0.5 * vol / steps)
        return max(math.exp(x) - 1, 0.0)

    def advance(x, given):
        vol = jax.numpy.interp(x, knots, given[0])
        return x + vol * (given[1] - 0.5 * vol / steps), None

    def price(surface):
        shocks = np.asarray(normals.map(64, generator=kb.Generator(1))).T
        x, _ = jax.lax.scan(advance, np.zeros(64), (surface.repeat(100, 0), shocks))
        return jax.numpy.maximum(jax.numpy.exp(x) - 1, 0).mean()

    with jax.enable_x64():
        expected = np.asarray(jax.grad(price)(surface))
    found = gradient(call.sample(64, surface, generator=kb.Generator(1)), "surface")
    assert found == pytest.approx(expected, rel=1e-10, abs=1e-15)


EXAMPLE = pathlib.Path(__file__).parents[3] / "examples/local_volatility.py"


def test_the_example_recovers_the_surface(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLE))["main"](2**11)
    assert (tmp_path / "local_volatility.png").exists()


@pytest.mark.full
def test_the_example_notices_a_wrong_gradient(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / EXAMPLE.name
    path.write_text(EXAMPLE.read_text().replace("held = 2 *", "held = -2 *"))
    with pytest.raises(SystemExit, match="wrong"):
        runpy.run_path(str(path))["main"](2**11)


@pytest.mark.full
def test_the_example_passes_at_its_own_size(run_python):
    assert "100 volatilities" in run_python(EXAMPLE.read_text()).stdout

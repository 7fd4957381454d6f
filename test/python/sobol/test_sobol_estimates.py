"""Means over Sobol points converge faster, and their errors are honest."""

import math
import warnings
from functools import reduce

import numpy as np
import pytest
import scipy.stats

import kybos as kb

# B. Keister, "Multidimensional Quadrature Algorithms" (1996), in 9 dimensions.
KEISTER = -71.63323428


@kb.kernel(default_float=kb.f64)
def keister(rng: kb.Rng):
    square = 0.0
    for _ in range(9):
        square += rng.normal() ** 2
    return math.pi**4.5 * math.cos(math.sqrt(square / 2))


@kb.kernel(default_float=kb.f64)
def smooth(rng: kb.Rng):
    return math.exp(rng.random())


@kb.kernel
def in_circle(rng: kb.Rng):
    return rng.random() ** 2 + rng.random() ** 2 < 1


@kb.kernel
def single_uniform(rng: kb.Rng):
    return rng.random() ** 2


@pytest.mark.parametrize(
    ("kernel", "answer", "count"),
    [
        (keister, KEISTER, 2**12),
        (smooth, math.e - 1, 2**12),
        (in_circle, math.pi / 4, 2**13),
        (single_uniform, 1 / 3, 2**19),
    ],
    ids=["keister", "smooth", "in_circle", "single_uniform"],
)
def test_the_interval_covers_the_answer_as_often_as_it_says(kernel, answer, count):
    means = (kernel.mean(count, generator=kb.Sobol(seed)) for seed in range(200))
    covered = sum(
        low <= answer <= high for low, high in (x.interval(0.95) for x in means)
    )
    assert 180 <= covered <= 198


def test_the_error_comes_from_the_replicates_and_not_from_the_items():
    values = np.asarray(keister.map(2**14, generator=kb.Sobol(1, replicates=8)))
    mean = keister.mean(2**14, generator=kb.Sobol(1, replicates=8))
    of_replicates = values.reshape(-1, 8).mean(axis=0)
    assert mean.value == math.fsum(values) / 2**14
    assert mean.stderr == pytest.approx(scipy.stats.sem(of_replicates), rel=1e-9)
    assert mean.stderr < scipy.stats.sem(values) / 3
    assert mean.interval(0.95) == pytest.approx(
        scipy.stats.t.interval(0.95, 7, mean.value, mean.stderr), rel=1e-12
    )


@pytest.mark.parametrize("points", [16, 256])
def test_the_variance_is_that_of_one_random_point_in_each_cell(points):
    """Owen's scrambling gives that in one dimension; a mere shift gives more."""
    mean = smooth.mean(4096 * points, generator=kb.Sobol(2, replicates=4096))
    mean_square_of_slope = (math.e**2 - 1) / 2
    variance = mean_square_of_slope / 12 / points**3
    assert mean.stderr == pytest.approx(math.sqrt(variance / 4096), rel=0.05)


def test_one_replicate_has_no_error_bar():
    mean = smooth.mean(256, generator=kb.Sobol(1, replicates=1))
    assert mean.value == pytest.approx(math.e - 1, abs=1e-3)
    assert math.isnan(mean.stderr)


@pytest.mark.parametrize("replicates", [16, 3])
def test_chunks_merge_exactly(replicates):
    count = replicates * 512
    ends = [0, 1, 37, 1000, count]
    chunks = [
        keister.mean(range(a, b), generator=kb.Sobol(7, replicates=replicates))
        for a, b in zip(ends, ends[1:], strict=False)
    ]
    whole = keister.mean(count, generator=kb.Sobol(7, replicates=replicates))
    merged = reduce(kb.Estimate.merge, reversed(chunks))
    assert (merged, merged.stderr) == (whole, whole.stderr)


def test_other_devices_give_the_same_estimate(other_device):
    there = in_circle.mean(4096, generator=kb.Sobol(7), device=other_device)
    here = in_circle.mean(4096, generator=kb.Sobol(7))
    assert (there, there.stderr) == (here, here.stderr)


def test_ranks_give_the_estimate_of_one_process(run_python):
    run_python("""
        import kybos as kb

        @kb.kernel
        def product(rng: kb.Rng):
            return rng.random() * rng.normal()

        def work(rank):
            return product.mean(4096, generator=kb.Sobol(7), across=kb.world())

        if __name__ == "__main__":
            alone = product.mean(4096, generator=kb.Sobol(7))
            for mean in kb.spawn(work, nprocs=3):
                assert (mean, mean.stderr) == (alone, alone.stderr)
        """)


@pytest.mark.parametrize("method", ["mean", "sum", "map", "sample"])
@pytest.mark.parametrize(
    ("count", "advice"), [(1000, "512 or 1024"), (48, "32 or 64"), (5, "as 16")]
)
def test_an_unbalanced_count_warns(method, count, advice):
    with pytest.warns(UserWarning, match=f"unbalanced.*{advice}$") as caught:
        getattr(smooth, method)(count, generator=kb.Sobol(1))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_warning_that_is_an_error_leaves_the_generator():
    sobol = kb.Sobol(1, replicates=3)
    with warnings.catch_warnings(action="error"):
        with pytest.raises(UserWarning):
            smooth.mean(64, generator=sobol)
        assert sobol.get_state().position == 0
        smooth.mean(96, generator=sobol)
        smooth.mean(range(5, 50), generator=sobol)

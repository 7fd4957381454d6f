"""One call of each method, for what must hold for all of them."""

import pytest

import kybos as kb

CALLS = [
    ("bits", (), kb.u32),
    ("bits", (), kb.u64),
    ("random", (), kb.f32),
    ("uniform", (-2, 3), kb.f64),
    ("normal", (), kb.f32),
    ("normal", (1, 2), kb.f64),
    ("exponential", (3,), kb.f32),
    ("integers", (0, 3 * 2**30), kb.u32),
    ("integers", (-5, 1000), kb.i64),
    ("bernoulli", (0.4,), bool),
    ("gamma", (0.7, 2), kb.f32),
    ("beta", (2, 3), kb.f64),
    ("poisson", (30,), kb.i64),
    ("binomial", (100, 0.3), kb.i64),
]


@pytest.fixture(params=CALLS, ids=lambda call: f"{call[0]}-{call[2].__name__}")
def draw(request):
    name, parameters, dtype = request.param

    def draw(generator, size=None, **options):
        return getattr(generator, name)(*parameters, size=size, dtype=dtype, **options)

    draw.dtype = dtype
    return draw

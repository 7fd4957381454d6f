"""`kybos.torch.op`, and Kybos's arrays in a PyTorch program."""

import importlib
import pickle

import cloudpickle
import numpy as np
import pytest

import kybos as kb


@pytest.fixture
def torch(need):
    return need("torch")


@pytest.fixture
def op(torch):
    return importlib.import_module("kybos.torch").op


@pytest.fixture
def key(torch):
    return torch.tensor([7, 0])


def test_an_old_pytorch_is_refused(torch, op, kernels, monkeypatch):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.7.1+cu126"))
    with pytest.raises(ImportError, match="needs PyTorch 2.8 or later, not 2.7.1"):
        op(kernels.noise)


def leaf(torch, *shape, dtype=None):
    values = torch.linspace(0.1, 2, int(np.prod(shape))).reshape(shape)
    return values.to(dtype).requires_grad_()


def reference(torch, x, y, rate=0.25):
    """Dropout, with the mask that `y` shows."""
    return torch.tanh(x) * (y != 0) / (1 - rate)


def assert_same_gradients(torch, ours, theirs, inputs, **tolerances):
    torch.testing.assert_close(ours, theirs.to(ours.dtype), **tolerances)
    weights = torch.linspace(-1, 2, ours.numel()).reshape(ours.shape).to(ours.dtype)
    found, expected = (
        torch.autograd.grad(y, inputs, weights.to(y.dtype)) for y in (ours, theirs)
    )
    torch.testing.assert_close(found, expected, **tolerances)


@pytest.mark.parametrize("engine", ["philox", "sfc64"])
def test_a_key_is_a_seed_and_a_stream(torch, op, kernels, engine):
    ours = op(kernels.noise, engine=engine)(range(3, 9), key=torch.tensor([-1, 5]))
    generator = kb.Generator(2**64 - 1, stream=5, engine=engine)
    assert np.array_equal(ours, kernels.noise.map(range(3, 9), generator=generator))


def test_without_a_key_pytorchs_seed_decides(torch, op, kernels):
    noise = op(kernels.noise)
    torch.manual_seed(1)
    first, second = noise(5), noise(5)
    torch.manual_seed(1)
    assert torch.equal(noise(5), first) and not torch.equal(first, second)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_the_backward_pass_draws_the_same_mask(torch, op, kernels, dtype):
    x = leaf(torch, 20, 50, dtype=getattr(torch, dtype))
    y = op(kernels.dropout)(x.T, rate=0.25)
    assert y.dtype == x.dtype and 200 < (y == 0).sum() < 300
    assert_same_gradients(torch, y, reference(torch, x.T.float(), y), x)


def test_broadcast_operands_and_several_results(torch, op, kernels):
    inputs = x, scale, shift = leaf(torch, 5, 3), leaf(torch), leaf(torch, 3)
    y, is_positive = op(kernels.affine)(x - 1, scale, shift)
    assert torch.equal(is_positive, x > 1)
    assert_same_gradients(torch, y, (x - 1) * scale + shift, inputs)
    assert op(kernels.affine)(x[:0], 2.0, 1)[0].shape == (0, 3)


def test_shared_parameters_get_the_sum_over_items(torch, op, kernels, key):
    spot, vols = leaf(torch), leaf(torch, 2)
    y = op(kernels.walk)(100, kernels.Market(spot, 4), vols=vols, key=key)
    path = op(kernels.noise)(100, key=key) @ vols.repeat(2)
    assert_same_gradients(
        torch, y, (spot + path) ** 2, (spot, vols), rtol=1e-4, atol=1e-4
    )


@pytest.mark.parametrize("items", [range(6), range(1, 3), range(2, 6)])
def test_items_may_read_only_some_rows(torch, op, kernels, items):
    matrix, x = leaf(torch, 6, 3), leaf(torch, 4)
    expected = matrix * torch.cat([x, torch.ones(2)])[:, None]
    y = op(kernels.rows)(items, matrix, x)
    assert_same_gradients(torch, y, expected[items.start : items.stop], (matrix, x))


def test_items_may_have_large_numbers(torch, op, kernels, key):
    items, spot, vols = range(10**12, 10**12 + 5), leaf(torch), torch.ones(1)
    y = op(kernels.walk)(items, kernels.Market(spot, 1), vols, key=key)
    draws = op(kernels.noise)(items, key=key)[:, 0]
    assert_same_gradients(torch, y, (spot + draws) ** 2, spot)


@pytest.mark.parametrize("reenters", [False, True])
def test_checkpointing_repeats_the_draws(torch, op, kernels, reenters):
    dropout, x = op(kernels.dropout), leaf(torch, 100)
    checkpoint = importlib.import_module("torch.utils.checkpoint").checkpoint
    y = checkpoint(lambda x: dropout(x, 0.25).square(), x, use_reentrant=reenters)
    y.sum().backward()
    (expected,) = torch.autograd.grad(reference(torch, x, y).square().sum(), x)
    torch.testing.assert_close(x.grad, expected)


def test_functional_transforms(torch, op, kernels, key):
    dropout, x = op(kernels.dropout), leaf(torch, 2, 20)

    def total(x):
        return dropout(x, 0.25, key=key).sum()

    (expected,) = torch.autograd.grad(total(x[0]) + total(x[1]), x)
    assert torch.equal(torch.vmap(torch.func.grad(total))(x), expected)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        torch.autograd.grad(total(x), x, create_graph=True)[0].sum().backward()
    with pytest.raises(NotImplementedError, match="no forward mode"):
        torch.func.jvp(total, (x,), (x,))


def test_a_model_can_be_pickled_and_exported(torch, op, kernels, key):
    class Model(torch.nn.Module):
        def forward(self, x, key):
            return self.dropout(x, 0.25, key=key)

    model, x = Model(), leaf(torch, 30)
    model.dropout = op(kernels.dropout, engine="sfc64")
    expected = model(x, key)
    model.dropout = pickle.loads(cloudpickle.dumps(model.dropout))
    exported = torch.export.export(model, (x, key)).module()
    assert_same_gradients(torch, exported(x, key), expected, x)


def test_pytorchs_own_checks_of_an_operator(torch, op, kernels, key):
    inputs = x, scale = leaf(torch, 6, dtype=torch.float64), leaf(torch).double()
    assert torch.autograd.gradcheck(lambda *x: op(kernels.affine)(*x, 1)[0], inputs)

    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
    graph = make_fx(lambda x: op(kernels.dropout)(x, 0.25, key=key))(x).graph
    (node,) = graph.find_nodes(op="call_function", target=torch.ops.kybos.map.default)
    call = *node.args[:3], [x.detach().requires_grad_(), scale.detach()], key
    assert set(torch.library.opcheck(node.target, call).values()) == {"SUCCESS"}


def test_vmap(torch, op, kernels):
    dropout, x = op(kernels.dropout), leaf(torch, 40)
    keys = torch.tensor([[1, 0], [2, 0], [3, 9]])
    y = torch.vmap(lambda key: dropout(x, 0.25, key=key))(keys)
    assert torch.equal(y, torch.stack([dropout(x, 0.25, key=key) for key in keys]))
    assert_same_gradients(torch, y, reference(torch, x, y), x)


@pytest.mark.parametrize(
    "backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.full)]
)
def test_compiles_as_one_graph(torch, op, kernels, key, backend):
    dropout, walk = op(kernels.dropout), op(kernels.walk)

    def model(x, rate, spot):
        paths = walk(len(x), kernels.Market(spot, 3), x[:2], key=key)
        more = walk(range(2, 4), kernels.Market(spot, 3), x[:2], key=key)
        return dropout(2 * x, rate, key=None), paths + more.sum()

    compiled = torch.compile(model, fullgraph=True, backend=backend)
    # The second call makes the size and the rate symbolic.
    for size, rate in ((50, 0.25), (70, 0.5), (90, 0.125)):
        x, spot = leaf(torch, size), leaf(torch)
        y, paths = compiled(x, rate, spot)
        assert 0 < (y == 0).sum() < size
        expected = reference(torch, 2 * x, y, rate) + model(x, rate, spot)[1]
        assert_same_gradients(torch, y + paths, expected, (x, spot))


def test_bad_calls_are_refused(torch, op, kernels, key):
    x, market = torch.ones(3), kernels.Market(1.0, 2)
    for kind, message, call in [
        (TypeError, "not from function", lambda: op(lambda x: x)),
        (ValueError, "engine must be", lambda: op(kernels.noise, engine="sobol")),
        (TypeError, "writes `x`", lambda: op(kernels.fill)(3, x)),
        (TypeError, "is the items", lambda: op(kernels.rows)(x, x)),
        (TypeError, "int64 tensor of two", lambda: op(kernels.noise)(1, key=7)),
        (
            TypeError,
            "`vols`.*got float64",
            lambda: op(kernels.walk)(1, market, x.double()),
        ),
        (TypeError, "no type for", lambda: op(kernels.dropout)(x.cfloat(), 0.5)),
        (IndexError, "in item 1", lambda: op(kernels.rows)(3, x[None], x)),
    ]:
        with pytest.raises(kind, match=message):
            call()


def test_a_jump_is_an_error_of_the_backward_pass(torch, op):
    @kb.vectorize
    def step(x):
        return x if x > 1 else 0

    y = op(step)(leaf(torch, 3))
    with pytest.raises(kb.CompileError, match="return x if x > 1 else 0"):
        y.sum().backward()


def test_a_score_serves_a_mean_and_comes_with_a_warning(torch, op, key):
    @kb.kernel
    def squared_count(rng: kb.Rng, rate: kb.f32):
        return kb.f32(rng.poisson(rate)) ** 2

    rate = torch.tensor(2.0, requires_grad=True)
    y = op(squared_count)(10**5, rate, key=key)
    with pytest.warns(RuntimeWarning, match="`squared_count`.*sums or means"):
        y.mean().backward()
    # The mean is rate + rate**2.
    assert rate.grad == pytest.approx(5, abs=0.3)


WRITES = {
    "a kernel": lambda x, fill: fill.launch(4, x),
    "out=": lambda x, fill: kb.Generator(1).normal(out=x),
    "shuffle": lambda x, fill: kb.Generator(1).shuffle(x),
    "a view of a shared array": lambda x, fill: fill.launch(1, kb.asarray(x)[2:]),
    "an assignment": lambda x, fill: kb.asarray(x.detach()).__setitem__(0, 1),
    "+=": lambda x, fill: kb.asarray(x).__iadd__(1),
}


@pytest.mark.parametrize("way", WRITES)
def test_autograd_notices_a_write(torch, kernels, way):
    saved = torch.arange(4.0)
    loss = (leaf(torch, 4) * saved).sum()
    kernels.affine(saved, 1.0, 0.0)
    loss.backward(retain_graph=True)
    WRITES[way](saved, kernels.fill)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_compiled_function_may_use_arrays(torch):
    def step(x, generator):
        pair = generator.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]])
        draws = generator.normal(size=4)[:2]
        return x + torch.from_dlpack(pair) * len(draws) + float(draws[0])

    compiled = torch.compile(step, backend="eager")
    x = torch.zeros(2)
    assert torch.equal(compiled(x, kb.Generator(1)), step(x, kb.Generator(1)))


@pytest.mark.parametrize(
    "imports", ["kybos, torch", pytest.param("torch, kybos", marks=pytest.mark.full)]
)
def test_default_collate_takes_arrays(torch, run_python, imports):
    run_python(f"""
        import {imports}

        rows = kybos.Generator(1).normal(size=(3, 2))
        batch = torch.utils.data.default_collate([{{"x": row}} for row in rows])
        assert batch["x"].tolist() == rows.tolist()
    """)

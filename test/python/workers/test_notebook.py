"""In a real Jupyter kernel."""

import textwrap

import nbformat
from nbclient import NotebookClient

CELLS = [
    """
    import math, kybos as kb
    print(kb.get_device_count() > 0, len(kb.devices()) > 0)
    """,
    """
    @kb.func
    def grow(x: kb.f32) -> kb.f32:
        return math.exp(0.1 * x)
    """,
    """
    @kb.kernel
    def payoff(rng: kb.Rng, spot: kb.f32) -> kb.f32:
        return max(spot * grow(rng.normal()) - 100.0, 0.0)

    def price(rank=0):
        mean = payoff.mean(10**4, 100.0, generator=kb.Generator(1), across=kb.world())
        print(mean.value.hex())
    """,
    """
    for device in kb.devices():
        with kb.device_context(device):
            price()
    """,
    "kb.spawn(price, nprocs=2);",
    "kb.spawn(lambda rank: price(), nprocs=1);",
    "kb.spawn(price, nprocs=3);",
    "price()",
    """
    try:
        kb.spawn(lambda rank: 1 / (1 - rank), nprocs=2)
    except kb.RankError as error:
        print(error)
    """,
]


def test_compute_and_spawn_in_any_order_with_one_result(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(textwrap.dedent(cell)) for cell in CELLS]
    )
    NotebookClient(notebook, timeout=120, kernel_name="python3").execute()

    counted, _, _, on_each_device, *later, failure = (
        "".join(out.text for out in cell.outputs if out.name == "stdout")
        for cell in notebook.cells
    )
    assert counted == "True True\n"
    (price,) = set(on_each_device.splitlines())
    assert 3 < float.fromhex(price) < 5.5
    assert [text.splitlines() for text in later] == [[price] * n for n in (2, 1, 3, 1)]
    assert "rank 1 raised" in failure and "1 / (1 - rank)" in failure

"""The examples of tallies, banks and samples check themselves, and draw a picture."""

import functools
import pathlib
import runpy

import matplotlib.pyplot as plt
import pytest

import kybos as kb

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"
# Each one's number of items, and an edit that makes its kernel wrong.
CASES = {
    "layered_tissue": (10_000, "rng.random() < reflectance(abs(u.z))", "False"),
    "critical_slab": (1000, "< FISSION + CAPTURE", "< FISSION"),
    "credit_portfolio": (100_000, "loan.loading * market", "0.4 * market"),
    "american_put": (10_000, "price < STRIKE and payoff", "date > 45 and payoff"),
    "greeks": (10_000, "price > STRIKE else", "price > BARRIER else"),
}
each_example = pytest.mark.parametrize("name", CASES)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")


@functools.cache
def main_of(path):
    return runpy.run_path(str(path))["main"]


@pytest.mark.parametrize(
    "name",
    [
        x if x == "critical_slab" else pytest.param(x, marks=pytest.mark.full)
        for x in CASES
    ],
)
def test_it_prints_and_draws_the_same_on_another_device(name, other_device, capsys):
    def run(device):
        with kb.device_context(device):
            main_of(EXAMPLES / f"{name}.py")(CASES[name][0])
        return capsys.readouterr().out, pathlib.Path(f"{name}.png").read_bytes()

    assert run(other_device) == run("native")


@each_example
def test_it_passes_as_a_script(name, run_python):
    source = (EXAMPLES / f"{name}.py").read_text()
    result = run_python(source.replace("sys.argv[1:]", f"['{CASES[name][0]}']"))
    assert "estimate" in result.stdout
    assert plt.imread(f"{name}.png").std() > 0


@each_example
def test_it_notices_a_wrong_answer(name, tmp_path):
    (items, right, wrong), path = CASES[name], tmp_path / f"{name}.py"
    path.write_text((EXAMPLES / path.name).read_text().replace(right, wrong))
    with pytest.raises(SystemExit, match="standard errors"):
        main_of(path)(items)


@each_example
@pytest.mark.full
def test_it_passes_at_its_own_size(name, run_python):
    assert run_python((EXAMPLES / f"{name}.py").read_text()).stdout

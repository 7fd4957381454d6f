"""The examples check themselves. These tests run them, and see that they can fail."""

import functools
import pathlib
import runpy

import pytest

import kybos as kb

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"
SIZES = {
    "asian_option": 20_000,
    "gillespie": 4000,
    "ising": 30,
    "dropout": 20_000,
    "basket_option": 20_000,
    "path_tracer": 2,
    "reaction_network": 2000,
}
# An edit that makes each example's kernel wrong.
FAULTS = {
    "asian_option": ("drift + shock", "0.01 + shock"),
    "basket_option": ("returns[path, stock]", "returns[path, 4]"),
    "gillespie": ("protein += 1", "protein += 2"),
    "ising": ("-2 * beta * field", "-1.9 * beta * field"),
    "path_tracer": ("0.9999 * any", "0.8 * any"),
    "reaction_network": ("count - taken", "count"),
    "dropout": ("generator=state", "generator=generator"),
}


@functools.cache
def main_of(path):
    return runpy.run_path(str(path))["main"]


@pytest.mark.parametrize("name", SIZES)
def test_an_example_prints_the_same_on_another_device(name, other_device, capsys):
    main = main_of(EXAMPLES / f"{name}.py")
    main(SIZES[name])
    on_the_cpu = capsys.readouterr().out
    with kb.device_context(other_device):
        main(SIZES[name])
    assert capsys.readouterr().out == on_the_cpu


@pytest.mark.parametrize("name", SIZES)
def test_an_example_passes_as_a_script(name, run_python):
    source = (EXAMPLES / f"{name}.py").read_text()
    source = source.replace("sys.argv[1:]", f"['{SIZES[name]}']")
    assert len(run_python(source, KYBOS_DEVICE="native:cpu:1").stdout.splitlines()) > 4


@pytest.mark.parametrize("name", SIZES)
def test_an_example_notices_a_wrong_answer(name, tmp_path):
    path = tmp_path / f"{name}.py"
    path.write_text((EXAMPLES / path.name).read_text().replace(*FAULTS[name]))
    with pytest.raises(SystemExit, match="standard errors|wrong"):
        main_of(path)(SIZES[name])


@pytest.mark.full
@pytest.mark.parametrize("name", SIZES)
def test_an_example_passes_at_its_own_size(name, run_python):
    assert run_python((EXAMPLES / f"{name}.py").read_text()).stdout


@pytest.mark.full
def test_the_gallery_has_the_pictures_that_its_script_draws(tmp_path):
    main_of(EXAMPLES.parent / "utils/gallery.py")(tmp_path)
    page = (EXAMPLES.parent / "docs/worked-examples.md").read_text()
    assert [f"pictures/{x.name}" in page for x in tmp_path.iterdir()] == [True] * 6

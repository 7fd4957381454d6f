"""What users stored still opens, and what they wrote still has its names."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kybos as kb
from model import streams as model

ROOT = Path(__file__).parents[2]
STORED = ROOT / "test/compatibility/1"
# Random123's answer for all zeros.
WORDS = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def run(artifact, *words):
    command = [ROOT / "build/bin/kybos", "run", artifact, *words]
    return subprocess.run(command, capture_output=True, text=True)


def check_artifact(device):
    done = run(STORED / "program.kyb", "--device", device)
    assert done.stdout == f"[{', '.join(f'{w:x}' for w in WORDS)}] {sum(WORDS)}\n"
    failed = run(STORED / "program.kyb", "--device", device, "5")
    assert "program.txt:3:11: index 4 is out of range" in failed.stderr


def test_the_artifact_on_the_cpu():
    check_artifact("native")


def test_the_artifact_on_other_devices(other_device):
    check_artifact(other_device.filter_string)


def test_pickled_values():
    values = pickle.loads((STORED / "values.pickle").read_bytes())
    # Generator(5, stream=6), advanced by 8, after two children.
    stream = model.Stream(5, 6)
    restored = kb.Generator()
    restored.set_state(values["state"])
    for generator in (values["generator"], restored):
        assert generator.bits(size=4).tolist() == stream.block(2)
        child = generator.spawn(1)[0]
        assert child.bits(size=4).tolist() == stream.derive(2).child(2).block(0)

    assert values["permutation"][3] == model.permuted(model.Stream(9, 0), 0, 1000, 3)
    # The mean of the items 0, 1 and 2.
    estimate = values["estimate"]
    assert (estimate.value, estimate.count) == (1, 3)
    assert estimate.stderr == pytest.approx(3**-0.5, rel=1e-15)
    np.testing.assert_array_equal(values["array"], np.int32([[1, 2]]), strict=True)
    assert values["device"] == kb.Device("native:cpu:0")


def test_a_pickled_generator_keeps_its_default_float():
    generator = pickle.loads((STORED.parent / "2/generator-f64.pickle").read_bytes())
    expected = np.asarray(kb.Generator(5).random(3, dtype=kb.f64))
    np.testing.assert_array_equal(generator.random(3), expected, strict=True)


def test_the_sampler_state():
    sampler = kb.DistributedSampler(20, 1, 0, seed=7)
    sampler.load_state_dict(json.loads((STORED / "sampler.json").read_text()))
    epoch = model.Stream(7, 0).derive(3).child(4)
    assert list(sampler) == [model.permuted(epoch, 0, 20, i) for i in range(6, 20)]


def with_version(version, stored, magic):
    place = stored.index(magic) + len(magic)
    return stored[:place] + bytes([version]) + stored[place + 1 :]


def test_a_newer_format_is_refused_by_its_version(tmp_path):
    artifact = (STORED / "program.kyb").read_bytes()
    (tmp_path / "new.kyb").write_bytes(with_version(3, artifact, b"KYBOS\r\n"))
    assert "version 3" in run(tmp_path / "new.kyb").stderr

    values = (STORED / "values.pickle").read_bytes()
    with pytest.raises(ValueError, match="version 3"):
        pickle.loads(with_version(3, values, b"KYRNG\r\n"))

    state = json.loads((STORED / "sampler.json").read_text()) | {"version": 2}
    with pytest.raises(ValueError, match="version 2"):
        kb.DistributedSampler(20, 1, 0, seed=7).load_state_dict(state)


def test_the_public_names():
    script = ROOT / "utils/public_names.py"
    current = subprocess.check_output([sys.executable, script], text=True)
    recorded = (STORED.parent / "names.txt").read_text()
    assert set(recorded.splitlines()) - set(current.splitlines()) == set()


@pytest.mark.full
def test_each_header_compiles_alone():
    recorded = (STORED.parent / "names.txt").read_text()
    headers = re.findall(r"^header (.*)", recorded, re.M)
    assert "kybos/Runtime.h" in headers
    command = ["clang++-22", "-std=c++20", "-fsyntax-only", "-I.", "-xc++", *headers]
    subprocess.run(command, cwd=ROOT / "include", check=True)

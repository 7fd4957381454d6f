"""Format 2 keeps tables beside the code. Its stored artifact runs everywhere."""

import struct

import pytest

import test_stored_artifact as stored

ARTIFACT = stored.ROOT / "test/compatibility/2/every-target.kyb"
PRIMES = [2, 3, 5, 7, 11]


@pytest.fixture(autouse=True)
def use_version_2(monkeypatch):
    monkeypatch.setattr(stored, "ARTIFACT", ARTIFACT)


def test_on_the_cpu():
    """It has the source of the version 1 artifact, so it must print the same."""
    stored.check("native")


test_on_other_devices = stored.test_on_other_devices
test_on_the_cuda_double = stored.test_on_the_cuda_double


def test_a_table_is_a_section_of_each_spirv_code():
    data = ARTIFACT.read_bytes()
    assert data[8:12] == struct.pack("<I", 2)
    section = struct.pack("<QQ6sQ5I", 1, 6, b"tables", 5, *PRIMES)
    assert data.count(section) == 2
    assert "".join(f"{prime:08x}" for prime in PRIMES).encode() not in data

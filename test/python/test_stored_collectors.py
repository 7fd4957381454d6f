"""Version 1 of stored tallies and banks opens, and is what the manual describes."""

import hashlib
import math
import os
import pickle
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kybos as kb
from test_tallies import scatter

ROOT = Path(__file__).parents[2]
STORED = ROOT / "test/compatibility/2"


def sealed(magic, body):
    header = struct.pack("<I32sQ", 1, hashlib.sha256(body).digest(), len(body))
    return b"\x89KY" + magic + b"\r\n" + header + body


def test_a_stored_tally_goes_on_exactly():
    """Its four items added 1, 2^-100, -0.75 and infinity to the bins 0, 0, 1 and 1."""
    tally, _ = pickle.loads((STORED / "collectors.pickle").read_bytes())
    assert (tally.shape, tally.batches, tally.count) == ((2,), 2, 4)
    assert tally.total.tolist() == [1, math.inf]

    def cell(number, flags, first, *limbs):
        return struct.pack(
            f"<qBBB{len(limbs)}q", number, flags, first, len(limbs), *limbs
        )

    # Limb k has the unit 2^(64 k - 1116).
    cells = cell(0, 0, 17, 2**28), cell(1, 0, 15, 2**56), cell(2, 0, 17, -3 * 2**26)
    body = struct.pack("<BqIqq", 1, 2, 2, 2, 2) + b"".join(cells) + cell(3, 1, 0)
    assert tally.__getstate__() == sealed(b"TAL", body + struct.pack("<q", 4))

    scatter.launch(1, np.zeros(1, int), np.array([-1.0]), tally)
    assert tally.total[0] == 2.0**-100


def test_a_stored_bank_keeps_its_fields():
    _, bank = pickle.loads((STORED / "collectors.pickle").read_bytes())
    assert bank.dtype == np.dtype([("n", "u1"), ("x", "f4")])
    assert bank.array().tolist() == [(0, 0.5), (1, 1.5)]
    fields = struct.pack("<QQ1sBQ1sB", 2, 1, b"n", 2, 1, b"x", 7)
    entries = struct.pack("<QBfBf", 10, 0, 0.5, 1, 1.5)
    assert bank.__getstate__() == sealed(b"BNK", fields + entries)


@pytest.mark.parametrize("value", [kb.Tally(3), kb.Bank(int)], ids=["tally", "bank"])
def test_damaged_and_newer_bytes_are_refused(value):
    stored = value.__getstate__()
    for changed, message in [
        (stored[:-1], "cut short"),
        (stored[:-1] + b"\x01", "checksum"),
        (stored[:8] + b"\x02" + stored[9:], "newer"),
    ]:
        with pytest.raises(ValueError, match=message):
            type(value).__new__(type(value)).__setstate__(changed)


def check_stored_code(device, **environment):
    """Items 0 to 3 add their squares by parity, and the odd ones append and print."""
    printed = subprocess.check_output(
        [
            ROOT / "build/bin/kybos",
            "run",
            STORED / "collectors.kyb",
            "--device",
            device,
        ],
        env=os.environ | environment,
        text=True,
    )
    assert printed.splitlines() == [
        "01 gives 1.0",
        "03 gives 9.0",
        "[4, 10] [1, 2.5] [1, 2.5]",
        "[1, 3] [1, 9]",
    ]


def test_stored_code_writes_its_journals_on_the_cpu_and_the_cuda_double():
    check_stored_code("native")
    double = ROOT / "build/test/cuda/libcuda-double.so"
    check_stored_code("cuda", KYBOS_CUDA_LIBRARY=str(double))


def test_stored_code_writes_its_journals_on_other_devices(other_device):
    check_stored_code(other_device.filter_string)

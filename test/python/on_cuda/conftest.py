"""These tests need a CUDA device. `KYBOS_TEST_CUDA=real` runs them on a card."""

import os

import pytest


def pytest_runtest_setup():
    if "KYBOS_TEST_CUDA" not in os.environ:
        pytest.skip(
            "set KYBOS_TEST_CUDA=real; test_cuda.py runs those that need no card"
        )

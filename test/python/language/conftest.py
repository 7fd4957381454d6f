"""Kernels that are written while a test runs."""

import importlib.util
import itertools
import textwrap

import pytest


@pytest.fixture
def load(tmp_path):
    """Imports text as a file whose first line imports math, NumPy and Kybos."""
    numbers = itertools.count()

    def load(text=None, *, path=None):
        path = path or tmp_path / f"user{next(numbers)}.py"
        if text is not None:
            imports = "import math, numpy as np, kybos as kb\n"
            path.write_text(imports + textwrap.dedent(text).lstrip("\n"), "utf-8")
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
        return module

    return load

"""The Asian option on MKL's generators and vector exp, blocked by hand.

Numba compiles the loops between the calls, so no time goes to Python.
"""

import ctypes
import functools
import importlib.metadata
from ctypes import c_char_p, c_float, c_int, c_int64, c_void_p
from typing import Any

import numba
import numpy as np
from option import DRIFT, SHOCK, SPOT, STEPS, STRIKE
from timing import Calls

# From mkl_vsl_defines.h and mkl_vml_defines.h.
GENERATORS = {"MCG31": 1, "MT2203": 9, "SFMT19937": 13, "ARS5": 15, "Philox": 16}
METHODS = {"Box-Muller": 1, "inverse CDF": 2}
LOW_ACCURACY = 1
# A block's three arrays stay in the first-level cache.
BLOCK = 2048


class Version(ctypes.Structure):
    _fields_ = [
        *((name, c_int) for name in ("major", "minor", "update", "patch")),
        *((name, c_char_p) for name in ("status", "build", "processor", "platform")),
    ]


@functools.cache
def load() -> Any:
    """None where Intel has no build."""
    try:
        files = importlib.metadata.files("mkl") or []
    except importlib.metadata.PackageNotFoundError:
        return None
    runtime = next(file for file in files if file.name.startswith("libmkl_rt.so"))
    library = ctypes.CDLL(str(runtime.locate()))
    sequential = 1
    library.MKL_Set_Threading_Layer(sequential)
    return library


def describe() -> str:
    if load() is None:
        return "MKL is not installed, so its row is left out."
    version = Version()
    load().MKL_Get_Version(ctypes.byref(version))
    return f"MKL ran its kernels for: {version.processor.decode()}."


def by_mkl(paths: int) -> Calls:
    if load() is None:
        return {}
    gaussian, exp = load().vsRngGaussian, load().vmsExp
    gaussian.argtypes = [c_int, c_void_p, c_int, c_void_p, c_float, c_float]
    exp.argtypes, exp.restype = [c_int, c_void_p, c_void_p, c_int64], None

    def payoffs(stream: int, method: int) -> Any:
        out, growth = np.empty(paths, np.float32), np.empty(BLOCK, np.float32)
        for first in range(0, paths, BLOCK):
            price = np.full(BLOCK, SPOT, np.float32)
            total = np.zeros(BLOCK, np.float32)
            for _ in range(STEPS):
                gaussian(method, stream, BLOCK, growth.ctypes.data, DRIFT, SHOCK)
                exp(BLOCK, growth.ctypes.data, growth.ctypes.data, LOW_ACCURACY)
                for i in range(BLOCK):
                    price[i] *= growth[i]
                    total[i] += price[i]
            average = (total + 0.5 * (SPOT - price)) / STEPS
            out[first : first + BLOCK] = np.maximum(average - STRIKE, 0)
        return out

    compiled = numba.njit(fastmath=True)(payoffs)
    calls = {}
    for generator, number in GENERATORS.items():
        stream = c_void_p()
        if load().vslNewStream(ctypes.byref(stream), number << 20, 1) != 0:
            raise SystemExit(f"MKL cannot make a stream of {generator}")
        for name, method in METHODS.items():
            run = functools.partial(compiled, stream.value, method)
            calls[f"MKL, {generator}, {name}"] = run
    return calls

"""Kernels that draw random numbers, with the same bits on every device."""

import sys
from typing import TYPE_CHECKING

from kybos import _array_methods, _late, _native, _script, _torch_hooks  # noqa: F401
from kybos._enums import Backend, DeviceType
from kybos._errors import (
    CancelledError,
    DeviceError,
    InternalCompilerError,
    NoCodeError,
)
from kybos._generator import Generator, default_rng
from kybos._kernel import Kernel, kernel
from kybos._matmul import matmul
from kybos._native import (
    Device,
    Estimate,
    Event,
    GeneratorState,
    NativeHandles,
    Queue,
    asarray,
    devices,
    empty,
    get_current_queue,
    get_device_count,
    get_num_activated_queues,
    set_global_queue,
    zeros,
)
from kybos._rng import Rng
from kybos._seeding import manual_seed
from kybos._types import (
    CompileError,
    Index,
    PrecisionWarning,
    atomic_add,
    bitcast,
    f16,
    f32,
    f64,
    func,
    i8,
    i16,
    i32,
    i64,
    local,
    u8,
    u16,
    u32,
    u64,
)

if TYPE_CHECKING:
    from ml_dtypes import bfloat16 as bf16

    from kybos import special
    from kybos._bank import Bank
    from kybos._bit_generator import BitGenerator
    from kybos._jumps import smooth_step, stop_gradient
    from kybos._offloaders import Decline, Launch, LaunchRequest, Provider, Rewriter
    from kybos._permutation import Permutation
    from kybos._sample import Histogram, Sample
    from kybos._sampler import DistributedSampler
    from kybos._scopes import (
        Hook,
        device_context,
        get_current_backend,
        get_current_device_type,
        is_in_device_context,
    )
    from kybos._sobol import Sobol
    from kybos._tally import Tally
    from kybos._vectorize import Vectorized, vectorize
    from kybos._workers import CollectiveError, RankError, World, spawn, world

    # mypy reads both branches and keeps the first, while pyright skips the first.
    if False:
        from kybos._editors import ArrayForMypy as Array
    else:
        from kybos._editors import ArrayForPyright as Array
else:
    from kybos._native import Array

    # Only kernels and generators load with the package. The names of every other
    # module are listed here, and above for type checkers.
    __getattr__, __dir__ = _late.load_on_demand(
        globals(),
        {
            "_bank": ["Bank"],
            "_bit_generator": ["BitGenerator"],
            "_jumps": ["smooth_step", "stop_gradient"],
            "_offloaders": [
                "Decline",
                "Launch",
                "LaunchRequest",
                "Provider",
                "Rewriter",
            ],
            "_permutation": ["Permutation"],
            "_sample": ["Histogram", "Sample"],
            "_sampler": ["DistributedSampler"],
            "_scopes": [
                "Hook",
                "device_context",
                "get_current_backend",
                "get_current_device_type",
                "is_in_device_context",
            ],
            "_sobol": ["Sobol"],
            "_tally": ["Tally"],
            "_vectorize": ["Vectorized", "vectorize"],
            "_workers": ["CollectiveError", "RankError", "World", "spawn", "world"],
        },
        others={"bf16": ("ml_dtypes", "bfloat16"), "special": ("kybos.special", None)},
    )


_torch_hooks.install()

__version__: str = _native.version()

nested_context_factories: "list[Hook]" = []
"""The user's hooks. Entering a scope enters each `factory(queue)`, in order."""

__all__ = [
    "Array",
    "Backend",
    "Bank",
    "BitGenerator",
    "CancelledError",
    "CollectiveError",
    "CompileError",
    "Decline",
    "Device",
    "DeviceError",
    "DeviceType",
    "DistributedSampler",
    "Estimate",
    "Event",
    "Generator",
    "GeneratorState",
    "Histogram",
    "Index",
    "InternalCompilerError",
    "Kernel",
    "Launch",
    "LaunchRequest",
    "NativeHandles",
    "NoCodeError",
    "Permutation",
    "PrecisionWarning",
    "Provider",
    "Queue",
    "RankError",
    "Rewriter",
    "Rng",
    "Sample",
    "Sobol",
    "Tally",
    "Vectorized",
    "World",
    "asarray",
    "atomic_add",
    "bf16",
    "bitcast",
    "default_rng",
    "device_context",
    "devices",
    "empty",
    "f16",
    "f32",
    "f64",
    "func",
    "get_current_backend",
    "get_current_device_type",
    "get_current_queue",
    "get_device_count",
    "get_num_activated_queues",
    "i8",
    "i16",
    "i32",
    "i64",
    "is_in_device_context",
    "kernel",
    "local",
    "manual_seed",
    "matmul",
    "nested_context_factories",
    "set_global_queue",
    "smooth_step",
    "spawn",
    "special",
    "stop_gradient",
    "u8",
    "u16",
    "u32",
    "u64",
    "vectorize",
    "world",
    "zeros",
]

_late.adopt(map(globals().get, __all__))
sys.modules[__name__].__class__ = _script.Package

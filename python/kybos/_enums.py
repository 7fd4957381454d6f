"""The words of a selector."""

from __future__ import annotations

import enum

from kybos import _native


class Backend(enum.StrEnum):
    """A way to run kernels. `native` is the CPU, through LLVM.

    `Backend(name)` also gives one that another library has registered.
    """

    native = NATIVE = "native"
    vulkan = VULKAN = "vulkan"
    opencl = OPENCL = "opencl"
    cuda = CUDA = "cuda"

    @classmethod
    def _missing_(cls, value: object) -> Backend | None:
        if not isinstance(value, str) or value not in _native.backend_names():
            return None
        added = str.__new__(cls, value)
        added._name_ = added._value_ = value
        return _added_backends.setdefault(value, added)

    def __reduce_ex__(self, protocol: object) -> tuple[type[Backend], tuple[str]]:
        # Early releases of Python 3.11 look a member up by name, which fails for those.
        return Backend, (self.value,)


_added_backends: dict[str, Backend] = {}


class DeviceType(enum.StrEnum):
    """A kind of device."""

    cpu = CPU = "cpu"
    gpu = GPU = "gpu"
    accelerator = ACCELERATOR = "accelerator"

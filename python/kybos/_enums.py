"""The words of a selector."""

import enum


class Backend(enum.StrEnum):
    """A way to run kernels. `native` is the CPU, through LLVM."""

    native = NATIVE = "native"
    vulkan = VULKAN = "vulkan"
    opencl = OPENCL = "opencl"
    cuda = CUDA = "cuda"


class DeviceType(enum.StrEnum):
    """A kind of device."""

    cpu = CPU = "cpu"
    gpu = GPU = "gpu"
    accelerator = ACCELERATOR = "accelerator"

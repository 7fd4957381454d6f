"""Sets up the rival libraries, before any of them is imported."""

import importlib.metadata
import os

# Dr.Jit and randompack have no such switch, and keep their widest code.
ON_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_CPU_NAME": "x86-64-v3",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


def prepare(*packages: str) -> str:
    """Gives every contender one core and, under KYBOS_SIMD=avx2, one vector unit.
    Prints the versions, and returns the names of the processor and that unit."""
    # Each library sizes its threads by this as it loads.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ |= {"JAX_PLATFORMS": "cpu", "KYBOS_DEVICE": "native"}
    # Dr.Jit may find an older LLVM first, with which it aborts.
    os.environ.setdefault("DRJIT_LIBLLVM_PATH", "libLLVM-22.so")
    if os.environ.get("KYBOS_SIMD") == "avx2":
        os.environ |= ON_AVX2
    if "drjit" in packages:
        import drjit

        drjit.set_thread_count(1)
    if "torch" in packages:
        import torch

        torch.set_num_threads(1)
    if "warp-lang" in packages:
        import warp

        warp.config.log_level = warp.LOG_ERROR
    import kybos as kb

    device = kb.Device("native")
    machine = f"{device.name}, {device.properties['targets'][0]}"
    versions = (f"{name} {importlib.metadata.version(name)}" for name in packages)
    print(f"{machine}; {', '.join(versions)}")
    return machine

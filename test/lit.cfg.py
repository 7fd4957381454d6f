import os
import platform
import shutil

import lit.formats

build = lit_config.params["build"]

config.name = "Kybos"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test", "lit")

config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(build, "bin"),
        os.path.join(lit_config.params["llvm"], "bin"),
        os.environ["PATH"],
    ]
)
config.environment["KYBOS_CACHE_DIR"] = os.path.join(build, "test", "cache")
# These set up the sanitizers, and say where the drivers and their caches are.
for name, value in os.environ.items():
    if name in (
        "HOME",
        "KYBOS_TEST_BACKENDS",
        "KYBOS_LEVEL_ZERO_LIBRARY",
    ) or name.startswith(("ASAN_", "UBSAN_", "OCL_", "POCL_", "VK_", "XDG_", "CUDA_")):
        config.environment[name] = value

config.substitutions += [
    ("%python", lit_config.params["python"]),
    ("%build", build),
    ("%llvm", lit_config.params["llvm"]),
    ("%arch", platform.machine()),
    ("%root", os.path.dirname(config.test_source_root)),
    # `%exits 2 COMMAND` passes only on that very status.
    ("%exits", "sh -c 'want=$0; \"$@\" 2>&1; test $? -eq $want'"),
]

config.available_features.add(platform.machine())
with open("/proc/cpuinfo") as processors:
    if "avx2" in processors.read().split():
        config.available_features.add("avx2")
toolkit = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
installed = os.path.join(build, "test/ptxas/nvidia/cu13/bin")
if ptxas := shutil.which("ptxas", path=f"{os.environ['PATH']}:{toolkit}:{installed}"):
    config.available_features.add("ptxas")
    config.substitutions.append(("%ptxas", ptxas))
# `REQUIRES: vulkan` holds where that backend must have a device.
config.available_features.update(
    filter(None, os.environ.get("KYBOS_TEST_BACKENDS", "").split(","))
)
# An MLIR without libMLIR.so takes no plugins.
if os.path.exists(os.path.join(lit_config.params["llvm"], "lib", "libMLIR.so")):
    config.available_features.add("shared-mlir")
if cross_builds := os.environ.get("KYBOS_TEST_AARCH64"):
    config.available_features.add("cross-aarch64")
    config.substitutions += [
        ("%aarch64", cross_builds),
        ("%qemu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
    ]
if os.environ.get("KYBOS_FULL_TESTS") == "1":
    config.available_features.add("full-tests")

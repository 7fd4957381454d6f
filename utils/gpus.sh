# Sourced by ./dev. What stands in for real GPUs, and what goes to a machine with one.
# shellcheck shell=bash

kit=dist/gpu-kit

# The tests look here for NVIDIA's assembler, where the machine has no CUDA toolkit.
provide_ptxas() {
  local folder=$PWD/build/test/ptxas
  ! PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v ptxas >/dev/null || return 0
  [[ ! -x $folder/nvidia/cu13/bin/ptxas ]] || return 0
  say "installing NVIDIA's ptxas from PyPI into $folder"
  .venv/bin/pip install --quiet --disable-pip-version-check --no-deps \
    --target "$folder" nvidia-cuda-nvcc==13.0.88 >&2
}

# AMD's and Intel's compilers. CudaTests has NVIDIA's.
test_gpu_compilers() {
  local families=(navi21) family
  [[ ${KYBOS_FULL_TESTS:-} != 1 ]] || families+=(polaris10)
  install_packages "${device_packages[@]}" intel-opencl-icd
  build GpuCompilerTests
  build/bin/GpuCompilerTests --gtest_brief=1 --gtest_filter='*.Ocloc'
  for family in "${families[@]}"; do
    RADV_FORCE_FAMILY=$family VK_DRIVER_FILES=/usr/share/vulkan/icd.d/radeon_icd.x86_64.json \
      MESA_SHADER_CACHE_DISABLE=true KYBOS_CACHE_DIR=$PWD/build/test/cache \
      build/bin/GpuCompilerTests --gtest_brief=1 --gtest_filter='*.Radv'
  done
}

# From the stable wheel in dist/. It has the tree's layout, so the tests need no change.
pack_gpu_kit() {
  require_stable_wheel
  provide_conda vulkan-loader libvulkan-loader=1.4
  rm -rf "$kit"
  mkdir -p "$kit"/{lib,wheels}
  git ls-files --cached --others --exclude-standard -- LICENSE pyproject.toml \
    'examples/*.py' benchmarks/{option.py,timing.py,cuda} \
    test/python/{conftest.py,differential,model,on_cuda} | xargs cp --parents -t "$kit"
  mkdir "$kit/gpu_kit"
  cp utils/gpu_kit/*.{py,json} "$kit/gpu_kit"
  cp utils/gpu_kit/run "$kit"
  cp docs/gpu-kit.md "$kit/README.md"
  cp -L "$wheel_tools/vulkan-loader/lib/libvulkan.so.1" "$kit/lib"
  git describe --always --dirty >"$kit/COMMIT"
  .venv/bin/pip download --quiet --disable-pip-version-check --dest "$kit/wheels" \
    --python-version 3.12 --only-binary :all: -c requirements-dev.txt \
    --platform={"$platform",manylinux_2_27_x86_64,manylinux2014_x86_64} \
    dist/kybos-*-abi3-*.whl mpmath pytest >&2
  local mebibytes
  mebibytes=$(du --summarize --apparent-size --block-size=M "$kit" | cut -dM -f1)
  ((mebibytes < 55)) || { say "$kit has $mebibytes MiB, and must stay under 55" && exit 1; }
  say "$kit has $mebibytes MiB"
}

gpu_kit() {
  provide_wheel_tools
  build_stable_wheel
  pack_gpu_kit
}

# The kit's short run on the software devices, by a Python that has no package.
test_gpu_kit() {
  local python=$wheel_tools/bare
  pack_gpu_kit
  build KybosCudaDouble
  provide_devices
  "$wheel_tools/python3.12/bin/python" -m venv --clear --without-pip "$python"
  PYTHON=$python/bin/python KYBOS_CUDA_LIBRARY=$PWD/build/test/cuda/libcuda-double.so \
    "$kit/run" --short --devices vulkan:cpu:0 cuda:0 --report build/gpu-kit-report.md ||
    { cat build/gpu-kit-report.md && exit 1; }
}

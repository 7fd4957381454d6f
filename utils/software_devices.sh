# Sourced by ./dev. Gives a machine without a GPU a Vulkan and an OpenCL device.
# shellcheck shell=bash

# Mesa has lavapipe, a Vulkan device that runs on the CPU.
device_packages=(
  binutils libvulkan1 libze1 mesa-vulkan-drivers ocl-icd-libopencl1
  vulkan-validationlayers
)

# Debian's PoCL takes no SPIR-V, so an OpenCL runtime is installed in here.
# Several checkouts may share the folder.
device_folder=$(realpath -m "${KYBOS_SOFTWARE_DEVICES:-.devices}")

# Each of these prints the path of the library that it has installed.
install_pocl() {
  command -v micromamba >/dev/null || return
  say "installing PoCL from conda-forge into $device_folder"
  micromamba create --quiet --yes --prefix "$device_folder/pocl" \
    --override-channels --channel conda-forge pocl-cpu=7.1 >&2 || return
  cat "$device_folder/pocl/etc/OpenCL/vendors/pocl.icd"
}

install_intel_runtime() {
  [[ $(uname -m) == x86_64 ]] || return
  say "installing Intel's OpenCL CPU runtime from PyPI into $device_folder"
  .venv/bin/pip install --quiet --disable-pip-version-check --ignore-installed \
    --prefix "$device_folder/intel" \
    intel-opencl-rt==2026.2.0 intel-cmplr-lib-rt==2026.2.0 >&2 || return
  echo "$device_folder/intel/lib/libintelocl.so"
}

# Lists the machine's own OpenCL drivers beside the software one.
list_opencl_drivers() {
  local vendors=$1 library driver
  library=$(cat "$vendors/software.icd" 2>/dev/null) || true
  if [[ $library != "$device_folder"/* || ! -f $library ]]; then
    if library=$(install_pocl) || library=$(install_intel_runtime); then
      echo "$library" >"$vendors/software.icd"
    else
      say "no OpenCL CPU runtime could be installed; micromamba would provide one"
    fi
  fi
  find "$vendors" -xtype l -delete
  for driver in /etc/OpenCL/vendors/*.icd; do
    [[ ! -f $driver ]] || ln -sf "$driver" "$vendors/system-${driver##*/}"
  done
}

provide_opencl() {
  local vendors=$device_folder/vendors
  mkdir -p "$vendors"
  { flock 9 && list_opencl_drivers "$vendors"; } 9>"$device_folder/lock"
  export OCL_ICD_VENDORS=$vendors
  export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$device_folder/cache}
}

provide_devices() {
  install_packages "${device_packages[@]}"
  # Whoever sets this has chosen their own drivers.
  [[ -n ${OCL_ICD_VENDORS:-} ]] || provide_opencl
  # Tests fail, and do not skip, where one of these backends has no device.
  export KYBOS_TEST_BACKENDS=${KYBOS_TEST_BACKENDS-vulkan,opencl}
}

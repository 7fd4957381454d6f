# Sourced by ./dev. Cross-builds the runtime for AArch64, for the tests that run
# it under qemu.
# shellcheck shell=bash

aarch64_packages=(g++-aarch64-linux-gnu pkgconf qemu-user)
aarch64_folder=$PWD/build/aarch64

# Unpacks Debian's arm64 build of Arm Compute Library. apt gets a state of its
# own, so that the system gains neither an architecture nor a package.
fetch_compute_library() {
  local root=$aarch64_folder/root state=$aarch64_folder/apt package
  [[ ! -d $root ]] || return 0
  say "unpacking Arm Compute Library into $root"
  rm -rf "$state"
  mkdir -p "$state/lists/partial"
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$state" -o Dir::State::status="$state/status"
    -o Dir::Cache="$state" -o Acquire::Languages=none -o APT::Sandbox::User=root)
  "${apt[@]}" update >&2
  (cd "$state" && "${apt[@]}" download libarm-compute-dev libarm-compute20 >&2)
  for package in "$state"/*.deb; do
    dpkg-deb --extract "$package" "$state/root"
  done
  mv "$state/root" "$root"
  rm -rf "$state"
}

# Takes a name, a target and CMake's arguments. The builds share their objects
# through ccache, and -O1 saves time; g++ 12 then warns wrongly of std::optional.
cross_build() {
  local folder=$aarch64_folder/$1 target=$2
  shift 2
  [[ -f $folder/build.ninja ]] ||
    cmake -G Ninja -B "$folder" --log-level=WARNING \
      --toolchain "$PWD/cmake/aarch64-linux-gnu.cmake" \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
      -DCMAKE_CXX_FLAGS_RELEASE="-O1 -Wno-maybe-uninitialized" \
      -DKYBOS_JOIN_SOURCES=ON -DKYBOS_BUILD_COMPILER=OFF -DKYBOS_WERROR=ON "$@" >&2
  ninja -C "$folder" -j "$(nproc)" "$target" >&2
}

# The tests in test/aarch64 run where KYBOS_TEST_AARCH64 names these builds.
provide_aarch64() {
  if [[ $(uname -m) == aarch64 ]] || ! command -v dpkg-query >/dev/null; then
    say "no cross-build: it is for Debian on another architecture than AArch64"
    return
  fi
  install_packages "${aarch64_packages[@]}"
  fetch_compute_library
  cross_build plain kybos-conformance -S .
  PKG_CONFIG_SYSROOT_DIR=$aarch64_folder/root \
    cross_build acl all -S test/aarch64
  export KYBOS_TEST_AARCH64=$aarch64_folder
}

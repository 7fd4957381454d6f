# Sourced by ./dev. Builds what is released, and checks it as a user would install it.
# shellcheck shell=bash

wheel_tools=$PWD/build-tools
old_system=$wheel_tools/old-system
platform=manylinux_2_28_x86_64

# provide_conda NAME PACKAGE... installs into a prefix of that name, once.
provide_conda() {
  local prefix=$wheel_tools/$1
  shift
  [[ $(cat "$prefix/packages" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "this needs micromamba, to install $* from conda-forge"
    say "without it, \`pip wheel .\` builds a wheel for this system alone"
    exit 1
  fi
  say "installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" \
    --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/packages"
}

# provide_python VERSION PIP-ARGUMENT...
provide_python() {
  provide_conda "python$1" "python=$1" pip libstdcxx
  "$wheel_tools/python$1/bin/python" -m pip install --quiet --disable-pip-version-check \
    --root-user-action=ignore --no-compile "${@:2}" >&2
}

provide_wheel_tools() {
  [[ $(uname -m) == x86_64 ]] ||
    { say "portable wheels are for x86-64; \`pip wheel .\` builds one for this system" && exit 1; }
  # This puts into ccache all that a wheel needs, except its extension module.
  build kybos kybos-opt kybos-lsp-server
  provide_conda old-system sysroot_linux-64=2.28 libstdcxx-ng=8.5 libgcc-ng=8.5 libzlib
  provide_python 3.12 -c requirements-dev.txt nanobind scikit-build-core auditwheel==6.8.2
}

# Runs a command in which pip builds Kybos as `build` does.
with_toolchain() {
  local log=$PWD/build/ccache-of-pip.log launcher=$PWD/utils/ccache_as_in_build.sh
  : >"$log"
  # Where no locale is set Python would set one, and ccache would then find nothing.
  CMAKE_ARGS="${toolchain[*]/%=ccache/=$launcher}" CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) \
    PYTHONCOERCECLOCALE=0 CCACHE_STATSLOG=$log "$@"
  say "ccache had $(grep -c '_cache_hit$' "$log") of $(grep -c '^#' "$log") objects"
}

# build_wheel PYTHON TAG. The folder lies beside build/, so relative paths are the same.
build_wheel() {
  local folder=build-wheel-$2
  say "building the wheel for $2"
  rm -rf "$folder"/*.whl dist/kybos-*-"$2"-*.whl
  with_toolchain "$1" -m pip wheel --quiet --disable-pip-version-check \
    --no-build-isolation --no-deps --wheel-dir "$folder" \
    --config-settings "build-dir=$folder" \
    --config-settings "cmake.define.KYBOS_OLD_SYSTEM=$old_system" .
  # It refuses a wheel with a symbol that is too new, or a library to be added.
  "$wheel_tools/python3.12/bin/auditwheel" repair --plat "$platform" --only-plat \
    --patcher none --wheel-dir dist "$folder"/*.whl
}

build_stable_wheel() { build_wheel "$wheel_tools/python3.12/bin/python" abi3; }

build_sdist() {
  rm -f dist/kybos-*.tar.gz
  .venv/bin/python -c 'import scikit_build_core.build as b; b.build_sdist("dist")' >&2
}

wheel() {
  local option is_all=1 root=()
  for option; do
    case "$option" in
      --stable) is_all=0 ;;
      --root) install_packages bubblewrap && root=(--root) ;;
      *) usage >&2; exit 2 ;;
    esac
  done
  provide_wheel_tools
  build_stable_wheel
  "$wheel_tools/python3.12/bin/python" utils/check_install.py dist/kybos-*-abi3-*.whl \
    --old-system "$old_system" "${root[@]}"
  ((is_all)) || return 0
  build_wheel .venv/bin/python cp311
  .venv/bin/python utils/check_install.py dist/kybos-*-cp311-*.whl
  build_sdist
}

require_stable_wheel() {
  compgen -G 'dist/kybos-*-abi3-*.whl' >/dev/null ||
    { say "dist/ has no wheel for Python 3.12; \`./dev wheel --stable\` builds it" && exit 1; }
}

# install_stable_wheel VERSION REQUIREMENTS gives that Python the wheel in dist/. The tests
# find the tools and their own libraries round the package, as in build/.
install_stable_wheel() {
  local folder=$wheel_tools/tests prefix=$wheel_tools/python$1
  require_stable_wheel
  provide_python "$1" -r "$2"
  rm -rf "$folder"
  "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check \
    --root-user-action=ignore --no-deps --target "$folder/python" dist/kybos-*-abi3-*.whl
  ln -s "$PWD"/build/{bin,lib,test} "$folder"
  echo "$folder/python" >"$prefix/lib/python$1/site-packages/kybos.pth"
}

# The newest Python has no PyTorch, JAX or Dask, so their tests may skip.
test_wheel() {
  install_stable_wheel 3.14 requirements-dev.txt
  KYBOS_FULL_TESTS=0 KYBOS_TEST_FRAMEWORKS=0 \
    "$wheel_tools/python3.14/bin/python" -m pytest --quiet "$@"
}

test_other_versions() {
  install_stable_wheel 3.13 requirements-other.txt
  KYBOS_FULL_TESTS=1 KYBOS_TEST_FRAMEWORKS=1 "$wheel_tools/python3.13/bin/python" \
    -m pytest --quiet test/python/{frameworks,test_cuda.py,test_engines.py}
}

check_source_installs() {
  local source
  for source in "$PWD" "git+file://$PWD" dist/kybos-*.tar.gz; do
    rm -rf build-pip && mkdir -p build/tmp
    # pip clones and unpacks into TMPDIR, which must lie under CCACHE_BASEDIR.
    TMPDIR=$PWD/build/tmp SKBUILD_BUILD_DIR=build-pip \
      with_toolchain .venv/bin/python utils/check_install.py "$source"
  done
}

# What ./dev test --full adds.
check_all_installs() {
  wheel --root
  test_wheel
  test_other_versions
  check_source_installs
}

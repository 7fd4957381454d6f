# Sourced by ./dev. Builds with sanitizers, and tests or fuzzes that build:
# docs/testing.md.
# shellcheck shell=bash

sanitizers_folder=$PWD/build/sanitizers

# Takes "address" or "thread" for the runtime alone, or "compiler" for everything.
build_sanitized() {
  local folder=$sanitizers_folder/$1 flags options=(-DKYBOS_BUILD_COMPILER=OFF) targets=()
  # The check of indirect calls reads a tag that kernels do not have.
  local address="-fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all"
  install_packages "${build_packages[@]}" libclang-rt-22-dev
  case "$1" in
    address) flags=$address options+=(-DKYBOS_LINK_FUZZERS=ON) ;;
    thread) flags=-fsanitize=thread ;;
    compiler)
      # Python is not built with the sanitizers, so it must preload their library.
      flags="$address -shared-libsan"
      options=(-DKYBOS_BUILD_PYTHON=ON -DPython{,3}_EXECUTABLE="$PWD/.venv/bin/python"
        -DCMAKE_BUILD_RPATH="$(dirname "$(shared_sanitizers)")")
      targets=(kybos kybos-opt KybosPython KybosTestExtension)
      ;;
    *) say "the sanitized builds are address, thread and compiler"; exit 2 ;;
  esac
  # Compiling costs more than running, hence -O0.
  [[ -f $folder/build.ninja ]] ||
    cmake -G Ninja -B "$folder" --log-level=WARNING "${toolchain[@]}" "${options[@]}" \
      -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O0 -g1 -D_GLIBCXX_ASSERTIONS $flags" \
      -DKYBOS_JOIN_SOURCES=ON -DKYBOS_BUILD_TESTS=ON >&2
  ninja -C "$folder" -j "$(nproc)" "${targets[@]}" >&2
}

shared_sanitizers() { clang++-22 -print-file-name="libclang_rt.asan-$(uname -m).so"; }

set_sanitizer_options() {
  # Tests ask for more memory than there is, and start threads after a fork.
  export ASAN_OPTIONS=allocator_may_return_null=1:detect_stack_use_after_return=1
  export TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0:halt_on_error=1
  # TSan says nothing of a race whose first access it has forgotten.
  TSAN_OPTIONS+=:history_size=7
  TSAN_OPTIONS+=":suppressions='$PWD/test/tsan-suppressions.txt'"
  export UBSAN_OPTIONS=print_stacktrace=1
  # With no artifact, this program only starts and ends.
  if [[ $(timeout 20 "$sanitizers_folder/$1/bin/RunMain" 2>&1) == *ptrace* ]]; then
    say "skipping the search for leaks: it needs ptrace, which is denied here"
    ASAN_OPTIONS+=:detect_leaks=0
  fi
}

# Launches code that the main build compiles, on each driver.
launch_sanitized() {
  local folder=$sanitizers_folder/$1 name scalar backends=()
  scalar=$(uname -m)-scalar
  export KYBOS_CACHE_DIR=$folder/test/cache KYBOS_SIMD=scalar KYBOS_NUM_THREADS=4
  for name in fill launches matmul; do
    build/bin/kybos compile "test/Target/Host/$name.mlir" --target "$scalar" -o "$folder/main.kyb"
    KYBOS_CPU_DEVICES=2 "$folder/bin/RunMain" "$folder/main.kyb" >/dev/null
  done

  # TSan cannot follow the vendors' own threads.
  [[ $1 == thread ]] || IFS=, read -ra backends <<<"${KYBOS_TEST_BACKENDS:-}"
  build/bin/kybos check --print-source >"$folder/suite.mlir"
  build/bin/kybos compile "$folder/suite.mlir" -o "$folder/suite.kyb" \
    --target "$scalar" cuda "${backends[@]}"
  local suite=("$folder/bin/kybos-conformance" "$folder/suite.kyb")
  KYBOS_CUDA_LIBRARY=$PWD/build/test/cuda/libcuda-double.so "${suite[@]}" native,cuda:0
  for name in "${backends[@]}"; do
    # The software drivers leak.
    ASAN_OPTIONS+=:detect_leaks=0 "${suite[@]}" "$name"
  done
}

# Intel's GPU drivers open libraries with RTLD_DEEPBIND, which sanitizers refuse.
hide_intel_drivers() {
  export KYBOS_LEVEL_ZERO_LIBRARY=none
  [[ ! -f ${OCL_ICD_VENDORS:-}/software.icd ]] || OCL_ICD_VENDORS+=/software.icd
}

# In a subshell, which keeps the settings from later tests.
test_sanitized() (
  build_sanitized "$1"
  set_sanitizer_options "$1"
  hide_intel_drivers
  ctest --test-dir "$sanitizers_folder/$1" --verbose --no-tests=error -j "$(nproc)"
  launch_sanitized "$1"
)

# The whole suite would take hours. These leave out the frameworks and CUDA.
sanitized_python_tests=(
  differential/test_found_faults.py gradients/test_{interface,reverse_mode}.py
  random/test_{choice,small_draws,state}.py samples/test_{estimate,questions,sample}.py
  workers/test_collectives.py
  test_{arrays,banks,broadcast_operands,devices,generators,kernels,matmul,offloaders}.py
  test_{operands,printing,record_launches,scopes,tallies,vectorize}.py
)

test_sanitized_compiler() (
  local folder=$sanitizers_folder/compiler
  build_sanitized compiler
  # LLVM's own libraries are not instrumented, so the marks that its headers put on
  # memory would be wrong. Python never frees all of its memory.
  export ASAN_OPTIONS=allocator_may_return_null=1:allow_user_poisoning=0:detect_leaks=0
  export UBSAN_OPTIONS=print_stacktrace=1
  hide_intel_drivers
  LIT_FILTER=':: (Dialect|Gradients|Import|Passes|Pipelines|Target|Transforms)/' \
    ctest --test-dir "$folder" --verbose --no-tests=error -R '^lit$'
  # ASan wraps the throwing of exceptions, so it must find libstdc++ as it starts.
  LD_PRELOAD="$(shared_sanitizers) libstdc++.so.6"
  export LD_PRELOAD PYTHONPATH=$folder/python:$PWD/test/python PYTHONMALLOC=malloc
  .venv/bin/python -m pytest --quiet --capture=sys --numprocesses="$(nproc)" --dist=loadfile \
    "${sanitized_python_tests[@]/#/test/python/}"
  .venv/bin/python -m differential 0 16 --batch 4 --jobs "$(nproc)"
)

# Takes the seconds for each target. What a run learns is kept for the next.
fuzz() {
  [[ $1 =~ ^[1-9][0-9]*$ ]] || { say "the seconds must be a whole number above 0"; exit 2; }
  build_sanitized address
  set_sanitizer_options address
  local folder=$sanitizers_folder/address seeds name
  for seeds in test/fuzz/corpus/*; do
    name=${seeds##*/}
    say "fuzzing $name"
    mkdir -p "$folder/corpus/$name"
    "$folder/bin/${name^}Fuzzer" "$folder/corpus/$name" "$seeds" -max_total_time="$1" \
      -artifact_prefix="$folder/$name-" -timeout=60 -verbosity=0 -print_funcs=0 \
      -print_final_stats=1
  done
}

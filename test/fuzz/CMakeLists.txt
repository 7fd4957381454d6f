# NameFuzzer.cpp starts from the files in corpus/name: docs/testing.md.
set(fuzzers Artifact Collector Sampler Selector Spirv State)

if(NOT KYBOS_LINK_FUZZERS)
  # This target only tells clang-tidy and editors their flags.
  list(TRANSFORM fuzzers APPEND Fuzzer.cpp)
  add_library(KybosFuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
  target_link_libraries(KybosFuzzers PRIVATE KybosRuntime)
  return()
endif()

function(kybos_add_runtime_options options)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/lib/Runtime/)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY KybosRuntime
    APPEND PROPERTY COMPILE_OPTIONS ${options})
endfunction()

# Only the parsers report their coverage, which would slow the other tests.
kybos_add_runtime_options("-O1;-fsanitize=fuzzer-no-link"
  Collectors/Bank.cpp Collectors/Cells.cpp Collectors/LongInteger.cpp
  Collectors/StoredTally.cpp Contract/Formatting.cpp Contract/Pattern.cpp
  Contract/Artifact.cpp Contract/Error.cpp Contract/Selector.cpp Contract/SpirvModule.cpp
  Generators/DistributedSampler.cpp Generators/Generator.cpp Launches/Program.cpp
  Reductions/ExactSum.cpp Reductions/Natural.cpp Support/Bytes.cpp)
# Most of a run is spent here.
kybos_add_runtime_options(-O2 Support/Sha256.cpp)

foreach(name ${fuzzers})
  set(target ${name}Fuzzer)
  add_executable(${target} ${target}.cpp)
  target_compile_options(${target} PRIVATE -O1 -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE KybosRuntime)

  # Every run tries the same inputs: given no folder, libFuzzer keeps nothing,
  # and without `use_cmp` no address finds its way into an input.
  string(TOLOWER ${name} corpus)
  file(GLOB seeds CONFIGURE_DEPENDS corpus/${corpus}/*)
  list(JOIN seeds , seeds)
  add_test(NAME ${target}
    COMMAND ${target} -seed_inputs=${seeds} -seed=1 -runs=20000 -use_cmp=0
            -timeout=60 -verbosity=0 -print_funcs=0)
endforeach()

find_package(benchmark REQUIRED)

add_executable(KybosBenchmarks EXCLUDE_FROM_ALL
  cpp/Benchmarks.cpp cpp/HandVectorised.cpp cpp/PlainLoop.cpp cpp/Ratios.cpp)
target_link_libraries(KybosBenchmarks PRIVATE KybosJit benchmark::benchmark)
target_compile_definitions(KybosBenchmarks PRIVATE KYBOS_ROOT="${PROJECT_SOURCE_DIR}")
target_include_directories(KybosBenchmarks PRIVATE ${PROJECT_SOURCE_DIR}/lib/Library)
# The rivals get all that this machine and this compiler can give them.
set_source_files_properties(cpp/PlainLoop.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
set_source_files_properties(cpp/HandVectorised.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-fno-math-errno;-Wno-psabi")

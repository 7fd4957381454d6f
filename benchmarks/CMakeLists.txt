find_package(benchmark REQUIRED)

add_executable(KybosBenchmarks EXCLUDE_FROM_ALL
  cpp/Benchmarks.cpp cpp/HandVectorised.cpp cpp/Ratios.cpp PlainLoop.o)
target_link_libraries(KybosBenchmarks PRIVATE KybosJit benchmark::benchmark)
target_compile_definitions(KybosBenchmarks PRIVATE KYBOS_ROOT="${PROJECT_SOURCE_DIR}")
target_include_directories(KybosBenchmarks PRIVATE ${PROJECT_SOURCE_DIR}/lib/Library)

# The rivals get all that this machine can give them. Under clang, libstdc++'s
# distributions call logl for each value, so g++ builds the plain loop.
add_custom_command(OUTPUT PlainLoop.o
  COMMAND g++ -std=c++20 -O3 -march=native -fPIC -I${PROJECT_SOURCE_DIR}/include
          -c ${CMAKE_CURRENT_SOURCE_DIR}/cpp/PlainLoop.cpp -o PlainLoop.o
  DEPENDS cpp/PlainLoop.cpp cpp/Rivals.h
  VERBATIM)
set_source_files_properties(cpp/HandVectorised.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-fno-math-errno;-Wno-psabi")

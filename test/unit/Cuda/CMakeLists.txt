# Tests that need a part of the CUDA toolkit skip without it.
set(toolkit HINTS ENV CUDA_HOME /usr/local/cuda)
find_path(CUDA_INCLUDE_DIR cuda.h ${toolkit} PATH_SUFFIXES include)
find_program(CUDA_PTXAS ptxas ${toolkit} PATH_SUFFIXES bin)
if(NOT CUDA_PTXAS)
  # Where `./dev test` installs it.
  set(CUDA_PTXAS ${PROJECT_BINARY_DIR}/test/ptxas/nvidia/cu13/bin/ptxas)
endif()
find_file(CUDA_STUB stubs/libcuda.so ${toolkit} PATH_SUFFIXES lib lib64)

# The stand-in for libcuda.so.1. KYBOS_CUDA_LIBRARY selects it.
add_library(KybosCudaDouble SHARED
  Double/Calls.cpp
  Double/Devices.cpp
  Double/Kernels.cpp
  Double/Memory.cpp
  Double/Streams.cpp
  Ptx/Arithmetic.cpp
  Ptx/Movement.cpp
  Ptx/Parser.cpp
  Ptx/Warp.cpp)
set_target_properties(KybosCudaDouble PROPERTIES
  OUTPUT_NAME cuda-double
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/cuda
  CXX_VISIBILITY_PRESET hidden)
target_include_directories(KybosCudaDouble PUBLIC
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib/Runtime)
# Only the interpreter's inner loops are worth optimising.
target_compile_options(KybosCudaDouble PRIVATE -O0)
set_source_files_properties(Ptx/Arithmetic.cpp Ptx/Movement.cpp Ptx/Warp.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

kybos_add_unit_test(CudaTests
  SOURCES ApiTest.cpp CountsTest.cpp DoubleTest.cpp DriverTest.cpp EndlessTest.cpp
          HostedIrTest.cpp Main.cpp PtxTest.cpp RecoveryTest.cpp
  LIBRARIES KybosConformance KybosCudaDouble KybosJit)
target_precompile_headers(CudaTests PRIVATE <gmock/gmock.h>)
target_compile_options(CudaTests PRIVATE -O0)
target_compile_definitions(CudaTests PRIVATE
  KYBOS_CUDA_DOUBLE="$<TARGET_FILE:KybosCudaDouble>"
  KYBOS_CUDA_STUB="${CUDA_STUB}"
  KYBOS_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
  KYBOS_LINKER="${CMAKE_C_COMPILER}"
  KYBOS_LLC="${LLVM_BINARY_DIR}/bin/llc"
  KYBOS_PTXAS="${CUDA_PTXAS}")
if(CUDA_INCLUDE_DIR)
  target_include_directories(CudaTests SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
endif()

add_test(NAME CudaConformance COMMAND kybos check --device cuda)
set_tests_properties(CudaConformance PROPERTIES
  TIMEOUT 3600
  ENVIRONMENT "KYBOS_CACHE_DIR=${PROJECT_BINARY_DIR}/test/cache;KYBOS_CUDA_LIBRARY=$<TARGET_FILE:KybosCudaDouble>")

find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
find_path(CURAND_INCLUDE_DIR curand_philox4x32_x.h
  HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)

kybos_add_unit_test(RuntimeTests
  SOURCES ArrayTest.cpp ArtifactTest.cpp CacheEntryTest.cpp CholeskyTest.cpp
          ComputeLibraryTest.cpp DeviceTest.cpp
          EstimateTest.cpp ExactSumTest.cpp
          GeneratorTest.cpp KernelTest.cpp MatmulTest.cpp QueueTest.cpp
          SampleTest.cpp ScopeTest.cpp
  LIBRARIES KybosRuntime ${MPFR_LIBRARY} ${GMP_LIBRARY})
target_precompile_headers(RuntimeTests PRIVATE <gmock/gmock.h>)
# Optimising the tests would cost far more than it saves.
target_compile_options(RuntimeTests PRIVATE -O0)
set_source_files_properties(ExactSumTest.cpp PROPERTIES
  COMPILE_DEFINITIONS KYBOS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(oracle RANDOM123 CURAND)
  if(${oracle}_INCLUDE_DIR)
    target_include_directories(RuntimeTests SYSTEM PRIVATE ${${oracle}_INCLUDE_DIR})
  endif()
endforeach()

if(NOT KYBOS_BUILD_COMPILER)
  add_executable(RunMain RunMain.cpp)
  target_link_libraries(RunMain PRIVATE KybosRuntime)
endif()

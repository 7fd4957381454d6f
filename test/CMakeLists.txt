find_package(GTest REQUIRED)

# One CTest entry for each GoogleTest program.
function(kybos_add_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test/unit)
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  # ccache may give back a precompiled header that is older than a system header.
  target_compile_options(${name} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 3600
    ENVIRONMENT KYBOS_CACHE_DIR=${PROJECT_BINARY_DIR}/test/cache)
endfunction()

add_subdirectory(fuzz)
add_subdirectory(unit/Runtime)
add_subdirectory(unit/World)
if(NOT KYBOS_BUILD_COMPILER)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_subdirectory(gpu-compilers)
add_subdirectory(unit/Cuda)
add_subdirectory(unit/Drivers)
add_subdirectory(unit/Jit)
add_subdirectory(unit/LevelZero)
add_subdirectory(unit/Library)
add_subdirectory(unit/Random)
add_subdirectory(unit/Spirv)

add_test(NAME lit
  COMMAND ${Python3_EXECUTABLE} -c "import lit.main; lit.main.main()"
          ${CMAKE_CURRENT_SOURCE_DIR} --succinct --verbose --no-progress-bar --show-unsupported
          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_BINARY_DIR} -Dpython=${Python3_EXECUTABLE})
# These runners use every processor themselves.
set_tests_properties(lit PROPERTIES RUN_SERIAL ON)

if(KYBOS_BUILD_PYTHON)
  add_library(KybosTestExtension MODULE python/Extension.cpp)
  target_link_libraries(KybosTestExtension PRIVATE KybosRuntime)
  add_test(NAME pytest
    COMMAND ${Python3_EXECUTABLE} -m pytest --quiet --numprocesses=logical --dist=loadfile
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(pytest PROPERTIES
    RUN_SERIAL ON
    TIMEOUT 3600
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

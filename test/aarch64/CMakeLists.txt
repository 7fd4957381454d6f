# A project of its own, for a cross-build: the runtime with Arm Compute Library,
# the tests of products and convolutions, and programs that run an artifact's
# kernels and its @main.

cmake_minimum_required(VERSION 3.25)
project(KybosComputeLibraryTests LANGUAGES C CXX)

set(KYBOS_CPU_USE_ACL ON)
add_subdirectory(../.. kybos EXCLUDE_FROM_ALL)

# Debian has GoogleTest's libraries only for the build machine.
set(googletest /usr/src/googletest)
add_executable(ComputeLibraryTests
  ../unit/Runtime/ComputeLibraryTest.cpp
  ../unit/Runtime/MatmulTest.cpp
  ${googletest}/googlemock/src/gmock-all.cc
  ${googletest}/googlemock/src/gmock_main.cc
  ${googletest}/googletest/src/gtest-all.cc)
target_include_directories(ComputeLibraryTests PRIVATE ../unit)
foreach(part googlemock googletest)
  target_include_directories(ComputeLibraryTests SYSTEM PRIVATE
    ${googletest}/${part} ${googletest}/${part}/include)
endforeach()
target_compile_options(ComputeLibraryTests PRIVATE -O0 -ffp-contract=off)
target_link_libraries(ComputeLibraryTests PRIVATE Kybos::Runtime)

foreach(program Replay RunMain)
  add_executable(${program} ../unit/Runtime/${program}.cpp)
  target_link_libraries(${program} PRIVATE Kybos::Runtime)
endforeach()

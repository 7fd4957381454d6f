cmake_minimum_required(VERSION 3.25)
project(Kybos VERSION 0.1.0 LANGUAGES C CXX)

option(KYBOS_BUILD_COMPILER "Build the compiler and the tools (needs MLIR 22)" ON)
option(KYBOS_BUILD_TESTS "Build the tests and the benchmarks" OFF)
option(KYBOS_WERROR "Treat warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(KybosFlags)

add_subdirectory(lib/Runtime)
if(KYBOS_BUILD_COMPILER)
  include(KybosMLIR)
  add_subdirectory(lib/Dialect)
  add_subdirectory(lib/Library)
  add_subdirectory(lib/Transforms)
  add_subdirectory(lib/Target)
  add_subdirectory(lib/Compiler)
  add_subdirectory(lib/Jit)
  add_subdirectory(tools)
endif()

include(KybosInstall)

if(KYBOS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

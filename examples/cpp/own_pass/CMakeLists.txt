cmake_minimum_required(VERSION 3.25)
# MLIR's own package needs C.
project(OwnPass C CXX)

find_package(Kybos REQUIRED COMPONENTS MLIR)

add_library(Antithetic SHARED Antithetic.cpp)
target_link_libraries(Antithetic PUBLIC Kybos::MLIR)

add_executable(mirror mirror.cpp)
target_link_libraries(mirror PRIVATE Antithetic Kybos::Jit)

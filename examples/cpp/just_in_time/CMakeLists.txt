cmake_minimum_required(VERSION 3.25)
project(JustInTime CXX)

find_package(Kybos REQUIRED)

add_executable(estimate_pi estimate_pi.cpp)
target_link_libraries(estimate_pi PRIVATE Kybos::Jit)

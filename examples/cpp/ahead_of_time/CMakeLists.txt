cmake_minimum_required(VERSION 3.25)
project(AheadOfTime CXX)

find_package(Kybos REQUIRED)

add_executable(price price.cpp)
target_link_libraries(price PRIVATE Kybos::Runtime)

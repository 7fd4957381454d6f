add_executable(kybos-conformance kybos-conformance.cpp)
target_link_libraries(kybos-conformance PRIVATE KybosConformance)

# `./dev gpu-compilers` installs what this needs, and runs it.
add_executable(GpuCompilerTests GpuCompilerTest.cpp)
target_link_libraries(GpuCompilerTests PRIVATE KybosConformance KybosCompiler GTest::gtest_main)
target_include_directories(GpuCompilerTests PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/Runtime ${PROJECT_SOURCE_DIR}/test/unit)
target_compile_options(GpuCompilerTests PRIVATE -O0)

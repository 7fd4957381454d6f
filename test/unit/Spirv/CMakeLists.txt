kybos_add_unit_test(SpirvTests
  SOURCES Helpers.cpp ModuleTest.cpp RandomKernel.cpp RunTest.cpp
  LIBRARIES KybosConformance KybosJit SPIRV-Tools-static)
target_compile_definitions(SpirvTests PRIVATE
  KYBOS_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
  KYBOS_TEST_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/../Drivers/Inputs/kernels.mlir")
target_compile_options(SpirvTests PRIVATE -O0)

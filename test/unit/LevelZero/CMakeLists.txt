# The loader refuses a driver that lacks one of its tables, so those that the
# test driver does not define are there and empty.
set(empty_tables "")
foreach(part ze zes zet)
  file(STRINGS ${LEVEL_ZERO_INCLUDE_DIR}/level_zero/${part}_ddi.h tables
    REGEX "^${part}Get[A-Za-z]+ProcAddrTable")
  foreach(table IN LISTS tables)
    string(APPEND empty_tables "__attribute__((weak)) int ${table}void) { return 0; }\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT EmptyTables.c CONTENT "${empty_tables}")

# A Level Zero driver for the real loader. ZE_ENABLE_ALT_DRIVERS selects it.
add_library(LevelZeroOverOpenCL MODULE
  Driver/Commands.cpp Driver/Device.cpp Driver/Modules.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/EmptyTables.c)
target_link_libraries(LevelZeroOverOpenCL PRIVATE ${OPENCL_LOADER})

kybos_add_unit_test(LevelZeroTests SOURCES LevelZeroTest.cpp
  LIBRARIES KybosConformance KybosJit ${CMAKE_DL_LIBS})
add_dependencies(LevelZeroTests LevelZeroOverOpenCL)
target_compile_definitions(LevelZeroTests PRIVATE
  KYBOS_TEST_KERNELS="${PROJECT_SOURCE_DIR}/test/unit/Drivers/Inputs/kernels.mlir"
  KYBOS_TEST_DRIVER="$<TARGET_FILE:LevelZeroOverOpenCL>")
foreach(target LevelZeroOverOpenCL LevelZeroTests)
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} SYSTEM PRIVATE
    ${LEVEL_ZERO_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
endforeach()

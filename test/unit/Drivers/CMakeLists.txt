find_library(OPENCL_LOADER NAMES libOpenCL.so.1 REQUIRED)

add_library(FaultyVulkan MODULE FaultyVulkan.cpp)
add_library(FaultyOpenCL MODULE FaultyOpenCL.cpp)
target_link_libraries(FaultyOpenCL PRIVATE ${OPENCL_LOADER})
target_link_options(FaultyOpenCL PRIVATE LINKER:--no-as-needed)

kybos_add_unit_test(DriverTests
  SOURCES LaunchTest.cpp MemoryTest.cpp OpenCLTest.cpp ProcessTest.cpp VulkanTest.cpp
  LIBRARIES KybosJit ${CMAKE_DL_LIBS})
add_dependencies(DriverTests FaultyVulkan FaultyOpenCL)
target_include_directories(DriverTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime)
target_compile_definitions(DriverTests PRIVATE
  KYBOS_TEST_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/kernels.mlir"
  KYBOS_LAYER_SETTINGS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/vk_layer_settings.txt"
  KYBOS_FAULTY_VULKAN="$<TARGET_FILE:FaultyVulkan>"
  KYBOS_FAULTY_OPENCL="$<TARGET_FILE:FaultyOpenCL>")
target_precompile_headers(DriverTests PRIVATE <gmock/gmock.h>)
# Optimising the tests would cost far more than it saves.
target_compile_options(DriverTests PRIVATE -O0)
foreach(target DriverTests FaultyVulkan FaultyOpenCL)
  target_include_directories(${target} SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
endforeach()

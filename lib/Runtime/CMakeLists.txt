find_package(Threads REQUIRED)

add_library(KybosRuntime SHARED
  Array.cpp
  ArrayCopy.cpp
  ArrayMemory.cpp
  Artifact.cpp
  Cache.cpp
  Device.cpp
  DeviceAbi.cpp
  DistributedSampler.cpp
  Distribution.cpp
  Error.cpp
  Files.cpp
  Fill.cpp
  FillParameters.cpp
  Generator.cpp
  HostOperands.cpp
  Kernel.cpp
  Loan.cpp
  Offloader.cpp
  Permutation.cpp
  Probe.cpp
  Program.cpp
  Queue.cpp
  Request.cpp
  Scalar.cpp
  Scheduler.cpp
  Scope.cpp
  Selector.cpp
  Sha256.cpp
  Signature.cpp
  SpirvModule.cpp
  Weights.cpp
  Drivers/CUDA/Context.cpp
  Drivers/CUDA/CudaDriver.cpp
  Drivers/CUDA/Library.cpp
  Drivers/Common/BufferPool.cpp
  Drivers/Common/GpuDevice.cpp
  Drivers/Common/GpuExecutable.cpp
  Drivers/Common/GpuLaunch.cpp
  Drivers/Common/ProcessGuard.cpp
  Drivers/Common/VendorLibrary.cpp
  Drivers/Native/NativeDriver.cpp
  Drivers/Native/NativeExecutable.cpp
  Drivers/Native/NativeImage.cpp
  Drivers/Native/Targets.cpp
  Drivers/OpenCL/OpenCLApi.cpp
  Drivers/OpenCL/OpenCLContext.cpp
  Drivers/OpenCL/OpenCLDriver.cpp
  Drivers/Vulkan/VulkanApi.cpp
  Drivers/Vulkan/VulkanBuffer.cpp
  Drivers/Vulkan/VulkanContext.cpp
  Drivers/Vulkan/VulkanDriver.cpp
  Drivers/Vulkan/VulkanPipeline.cpp
  Drivers/Vulkan/VulkanStream.cpp
  Host/Calls.cpp
  Host/HostProgram.cpp
  Host/Print.cpp
  Matmul/ComputeLibrary.cpp
  Matmul/ExactTiles.cpp
  Matmul/FastTiles.cpp
  Matmul/Matmul.cpp
  Matmul/NativeProduct.cpp
  Matmul/TiledProduct.cpp
  Sums/Blocks.cpp
  Sums/ExactSum.cpp
  Sums/Natural.cpp
  Support/Bytes.cpp
  Support/Locks.cpp
  Support/ThreadPool.cpp
  World/Across.cpp
  World/Collectives.cpp
  World/Group.cpp
  World/Launcher.cpp
  World/Mpi.cpp
  World/Reduce.cpp
  World/Sockets.cpp
  World/World.cpp)
add_library(Kybos::Runtime ALIAS KybosRuntime)
set_target_properties(KybosRuntime PROPERTIES EXPORT_NAME Runtime)
target_compile_features(KybosRuntime PUBLIC cxx_std_20)
target_include_directories(KybosRuntime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(KybosRuntime PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Only the headers: the vendors' libraries are opened at run time.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
target_include_directories(KybosRuntime SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
target_link_libraries(KybosRuntime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(KybosRuntime PRIVATE -fno-semantic-interposition)
# Its threads may outlive a dlclose.
target_link_options(KybosRuntime PRIVATE LINKER:-z,nodelete)
# Exact sums rely on the vectoriser in every build type.
set_source_files_properties(Sums/Blocks.cpp PROPERTIES COMPILE_OPTIONS -O3)
# A tile stays in registers only if its loops are unrolled.
set_source_files_properties(Matmul/ExactTiles.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(Matmul/FastTiles.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast")
if(KYBOS_CPU_USE_ACL)
  kybos_use_compute_library(KybosRuntime Matmul/ComputeLibrary.cpp)
endif()

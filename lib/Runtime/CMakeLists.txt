find_package(Threads REQUIRED)

# The folders are layers, lowest first: docs/rationale.md.
add_library(KybosRuntime SHARED
  Support/Bytes.cpp
  Support/Exceptions.cpp
  Support/Sha256.cpp
  System/Files.cpp
  System/Linux.cpp
  System/VendorLibrary.cpp
  Threads/Alarm.cpp
  Threads/Locks.cpp
  Threads/ThreadPool.cpp
  Contract/Artifact.cpp
  Contract/Backends.cpp
  Contract/Cache.cpp
  Contract/DeviceAbi.cpp
  Contract/Distribution.cpp
  Contract/DistributionRules.cpp
  Contract/Error.cpp
  Contract/Formatting.cpp
  Contract/HostTargets.cpp
  Contract/MatmulKernels.cpp
  Contract/NativeWidths.cpp
  Contract/Pattern.cpp
  Contract/ProbeSource.cpp
  Contract/Replicates.cpp
  Contract/Scalar.cpp
  Contract/Selector.cpp
  Contract/Signature.cpp
  Contract/SpirvModule.cpp
  Reductions/Blocks.cpp
  Reductions/DeviceTotals.cpp
  Reductions/Dyadic.cpp
  Reductions/Estimate.cpp
  Reductions/ExactSum.cpp
  Reductions/Moments.cpp
  Reductions/Natural.cpp
  Reductions/Tiles.cpp
  Reductions/Vectors.cpp
  Generators/DistributedSampler.cpp
  Generators/Generator.cpp
  Generators/Permutation.cpp
  Devices/Device.cpp
  Devices/Registry.cpp
  Devices/VendorGuard.cpp
  Queues/Interruptible.cpp
  Queues/Queue.cpp
  Queues/Scheduler.cpp
  Queues/Scope.cpp
  Arrays/Array.cpp
  Arrays/ArrayCopy.cpp
  Arrays/ArrayMemory.cpp
  Arrays/UserWork.cpp
  Collectors/Bank.cpp
  Collectors/BankStage.cpp
  Collectors/Cells.cpp
  Collectors/LongInteger.cpp
  Collectors/PrintStage.cpp
  Collectors/Stage.cpp
  Collectors/StoredTally.cpp
  Collectors/Tally.cpp
  Collectors/TallyStatistics.cpp
  Launches/Fit.cpp
  Launches/HostOperands.cpp
  Launches/Kernel.cpp
  Launches/Modes.cpp
  Launches/Offloader.cpp
  Launches/Probe.cpp
  Launches/Program.cpp
  Launches/ProgramSiblings.cpp
  Launches/Request.cpp
  Launches/Staging.cpp
  Products/Cholesky.cpp
  Products/ComputeLibrary.cpp
  Products/ExactTiles.cpp
  Products/FastTiles.cpp
  Products/Matmul.cpp
  Products/NativeConvolution.cpp
  Products/NativeProduct.cpp
  Products/TiledProduct.cpp
  Drivers/CUDA/Context.cpp
  Drivers/CUDA/CudaArrays.cpp
  Drivers/CUDA/CudaDriver.cpp
  Drivers/CUDA/Inlet.cpp
  Drivers/CUDA/Library.cpp
  Drivers/CUDA/Stream.cpp
  Drivers/Common/Abandonment.cpp
  Drivers/Common/BufferPool.cpp
  Drivers/Common/CopyCode.cpp
  Drivers/Common/GpuCopier.cpp
  Drivers/Common/GpuDevice.cpp
  Drivers/Common/GpuExecutable.cpp
  Drivers/Common/GpuJournals.cpp
  Drivers/Common/GpuLaunch.cpp
  Drivers/Common/GpuMemory.cpp
  Drivers/Common/GpuReduction.cpp
  Drivers/Common/GpuStream.cpp
  Drivers/Common/GpuTurns.cpp
  Drivers/Common/LaunchPace.cpp
  Drivers/Common/LoopGate.cpp
  Drivers/Common/StagedStream.cpp
  Drivers/Common/TallyWindow.cpp
  Drivers/LevelZero/LevelZeroApi.cpp
  Drivers/LevelZero/LevelZeroContext.cpp
  Drivers/LevelZero/LevelZeroDriver.cpp
  Drivers/Native/Chunks.cpp
  Drivers/Native/NativeDriver.cpp
  Drivers/Native/NativeExecutable.cpp
  Drivers/Native/NativeImage.cpp
  Drivers/Native/ThreadJournals.cpp
  Drivers/OpenCL/OpenCLApi.cpp
  Drivers/OpenCL/OpenCLContext.cpp
  Drivers/OpenCL/OpenCLDriver.cpp
  Drivers/OwnDrivers.cpp
  Drivers/Vulkan/VulkanApi.cpp
  Drivers/Vulkan/VulkanBuffer.cpp
  Drivers/Vulkan/VulkanContext.cpp
  Drivers/Vulkan/VulkanDriver.cpp
  Drivers/Vulkan/VulkanPipeline.cpp
  Drivers/Vulkan/VulkanStream.cpp
  Random/DirectFill.cpp
  Random/Fill.cpp
  Random/FillCall.cpp
  Random/FillParameters.cpp
  Random/Scaling.cpp
  Random/SmallFills.cpp
  Random/Weights.cpp
  Ranks/Across.cpp
  Ranks/Collectives.cpp
  Ranks/CollectorShares.cpp
  Ranks/Delegation.cpp
  Ranks/Group.cpp
  Ranks/Launcher.cpp
  Ranks/Mpi.cpp
  Ranks/MpiLibrary.cpp
  Ranks/Order.cpp
  Ranks/Outcome.cpp
  Ranks/Reduce.cpp
  Ranks/Relay.cpp
  Ranks/Sockets.cpp
  Ranks/World.cpp
  Host/Calls.cpp
  Host/HostProgram.cpp
  Host/Print.cpp
  Samples/Census.cpp
  Samples/Chunk.cpp
  Samples/Derivative.cpp
  Samples/Extremes.cpp
  Samples/Gradients.cpp
  Samples/Histogram.cpp
  Samples/Keys.cpp
  Samples/Means.cpp
  Samples/Products.cpp
  Samples/Quantiles.cpp
  Samples/Question.cpp
  Samples/Sample.cpp
  Samples/Selection.cpp
  Samples/Survey.cpp)
add_library(Kybos::Runtime ALIAS KybosRuntime)
set_target_properties(KybosRuntime PROPERTIES EXPORT_NAME Runtime)
target_compile_features(KybosRuntime PUBLIC cxx_std_20)
target_include_directories(KybosRuntime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(KybosRuntime PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
kybos_embed_mlir(KybosRuntime Contract/Probe.mlir)
# Only the headers: the vendors' libraries are opened at run time.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h REQUIRED)
target_include_directories(KybosRuntime SYSTEM PRIVATE
  ${VULKAN_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR} ${LEVEL_ZERO_INCLUDE_DIR})
target_link_libraries(KybosRuntime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(KybosRuntime PRIVATE -fno-semantic-interposition)
# Calls between its own files need no table either; a small launch makes dozens.
target_link_options(KybosRuntime PRIVATE LINKER:-Bsymbolic-functions)
# Its threads may outlive a dlclose.
target_link_options(KybosRuntime PRIVATE LINKER:-z,nodelete)
# Exact sums and quantiles rely on the vectoriser in every build type.
set_source_files_properties(Reductions/Blocks.cpp Reductions/Tiles.cpp
  Samples/Census.cpp Samples/Keys.cpp PROPERTIES COMPILE_OPTIONS -O3)
# A tile stays in registers only if its loops are unrolled.
set_source_files_properties(Products/ExactTiles.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(Products/FastTiles.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast")
if(KYBOS_CPU_USE_ACL)
  kybos_use_compute_library(KybosRuntime Products/ComputeLibrary.cpp)
endif()
# Joined by folder, so that a private name needs to be unique only within its own.
set_target_properties(KybosRuntime PROPERTIES
  UNITY_BUILD ${KYBOS_JOIN_SOURCES} UNITY_BUILD_MODE GROUP)
get_target_property(sources KybosRuntime SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER "${folder}" group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

find_package(Threads REQUIRED)

add_library(KybosRuntime SHARED
  Array.cpp
  ArrayCopy.cpp
  ArrayMemory.cpp
  Artifact.cpp
  Device.cpp
  DeviceAbi.cpp
  Error.cpp
  Files.cpp
  Generator.cpp
  Kernel.cpp
  Offloader.cpp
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
  Drivers/Native/NativeDriver.cpp
  Drivers/Native/NativeExecutable.cpp
  Drivers/Native/NativeImage.cpp
  Drivers/Native/Targets.cpp
  Host/Calls.cpp
  Host/HostProgram.cpp
  Host/Print.cpp
  Sums/Blocks.cpp
  Sums/ExactSum.cpp
  Sums/Natural.cpp
  Support/Bytes.cpp
  Support/Locks.cpp
  Support/ThreadPool.cpp)
add_library(Kybos::Runtime ALIAS KybosRuntime)
set_target_properties(KybosRuntime PROPERTIES EXPORT_NAME Runtime)
target_compile_features(KybosRuntime PUBLIC cxx_std_20)
target_include_directories(KybosRuntime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(KybosRuntime PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(KybosRuntime PRIVATE Threads::Threads)
target_compile_options(KybosRuntime PRIVATE -fno-semantic-interposition)
# Its threads may outlive a dlclose.
target_link_options(KybosRuntime PRIVATE LINKER:-z,nodelete)
# Exact sums rely on the vectoriser in every build type.
set_source_files_properties(Sums/Blocks.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_library(KybosRuntime SHARED Signature.cpp)
add_library(Kybos::Runtime ALIAS KybosRuntime)
set_target_properties(KybosRuntime PROPERTIES EXPORT_NAME Runtime)
target_compile_features(KybosRuntime PUBLIC cxx_std_20)
target_include_directories(KybosRuntime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

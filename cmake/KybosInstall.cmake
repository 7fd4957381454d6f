# Installs the libraries, headers and tools, and the package for
# find_package(Kybos).

include(CMakePackageConfigHelpers)

set(libraries KybosRuntime)
set(headers include/kybos/Runtime)
if(KYBOS_BUILD_COMPILER)
  list(APPEND libraries KybosCompiler KybosJit)
  list(APPEND headers include/kybos/Compiler include/kybos/Jit)
  install(TARGETS kybos kybos-opt)
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Kybos)
install(TARGETS ${libraries} EXPORT Kybos)
install(DIRECTORY ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kybos)
install(FILES include/kybos/Runtime.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kybos)
install(EXPORT Kybos NAMESPACE Kybos:: FILE KybosConfig.cmake DESTINATION ${package})
write_basic_package_version_file(KybosConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/KybosConfigVersion.cmake DESTINATION ${package})

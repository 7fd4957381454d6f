# Installs the libraries, headers and tools, and the package for
# find_package(Kybos).

include(CMakePackageConfigHelpers)

set(libraries KybosRuntime)
set(headers include/kybos/Runtime)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Kybos)
if(KYBOS_BUILD_COMPILER)
  list(APPEND libraries KybosCompiler KybosJit)
  list(APPEND headers include/kybos/Compiler include/kybos/Jit)
  install(FILES NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(TARGETS kybos kybos-lsp-server kybos-opt)
endif()
if(TARGET KybosMLIR)
  list(APPEND headers include/kybos/Dialect include/kybos/MLIR)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/include/kybos/Dialect
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kybos FILES_MATCHING PATTERN *.h.inc)
  install(TARGETS KybosMLIR EXPORT KybosMLIRTargets)
  install(EXPORT KybosMLIRTargets NAMESPACE Kybos:: DESTINATION ${package})
endif()

install(TARGETS ${libraries} EXPORT KybosTargets)
install(TARGETS KybosGdb DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kybos)
install(FILES include/kybos/Runtime.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kybos)
install(EXPORT KybosTargets NAMESPACE Kybos:: DESTINATION ${package})
configure_file(cmake/KybosConfig.cmake.in KybosConfig.cmake @ONLY)
write_basic_package_version_file(KybosConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/KybosConfig.cmake ${PROJECT_BINARY_DIR}/KybosConfigVersion.cmake
  DESTINATION ${package})

add_executable(kybos-opt kybos-opt/kybos-opt.cpp)
target_link_libraries(kybos-opt PRIVATE KybosCompiler)

add_executable(kybos-lsp-server kybos-lsp-server/kybos-lsp-server.cpp)
target_include_directories(kybos-lsp-server PRIVATE ${PROJECT_SOURCE_DIR}/lib/Compiler)
target_link_libraries(kybos-lsp-server PRIVATE KybosCompiler)

add_executable(kybos
  kybos/Check.cpp
  kybos/CommandLine.cpp
  kybos/Compile.cpp
  kybos/Devices.cpp
  kybos/Run.cpp
  kybos/Speed.cpp
  kybos/kybos.cpp)
kybos_embed_mlir(kybos kybos/Speed.mlir)
target_link_libraries(kybos PRIVATE KybosConformance KybosJit)

add_executable(kybos-opt kybos-opt/kybos-opt.cpp)
target_link_libraries(kybos-opt PRIVATE KybosCompiler)

add_executable(kybos
  kybos/Check.cpp
  kybos/CommandLine.cpp
  kybos/Compile.cpp
  kybos/Devices.cpp
  kybos/Run.cpp
  kybos/kybos.cpp)
target_link_libraries(kybos PRIVATE KybosConformance KybosJit)

kybos_tablegen(Target/Passes.td Target/Passes.h.inc -gen-pass-decls -name=Target)
kybos_tablegen(Target/Stages/Passes.td Target/Stages/Passes.h.inc
  -gen-pass-decls -name=Stage)

kybos_add_compiler_part(KybosTarget
  SOURCES Atomics.cpp FailureSites.cpp Identifiers.cpp)

add_subdirectory(CPU)
add_subdirectory(Device)
add_subdirectory(Host)
add_subdirectory(LLVM)
add_subdirectory(NVVM)
add_subdirectory(SPIRV)

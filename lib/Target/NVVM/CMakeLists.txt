kybos_tablegen(Target/NVVM/Passes.td Target/NVVM/Passes.h.inc -gen-pass-decls -name=Nvvm)

kybos_add_compiler_part(KybosTargetNVVM
  SOURCES Export.cpp LowerToNvvm.cpp NvvmTarget.cpp UnrollDraws.cpp
          WidenStores.cpp
  LIBRARIES MLIRNVVMDialect)

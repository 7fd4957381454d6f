kybos_tablegen(Import/Passes.td Import/Passes.h.inc -gen-pass-decls -name=Import)

# Only ConvertLinalg.cpp and ImportTensors.cpp include linalg's headers, which
# are slow to compile.
kybos_add_compiler_part(KybosImport
  SOURCES
    Aliases.cpp
    ConvertLinalg.cpp
    FusedMultiplyAdd.cpp
    ImportArithmetic.cpp
    ImportArrays.cpp
    ImportControlFlow.cpp
    ImportTensors.cpp
    LoopBuilder.cpp
    OffloadLoops.cpp
    Pipeline.cpp
    Products.cpp
    StructuredOp.cpp
    Views.cpp
  LIBRARIES
    MLIRAffineToStandard MLIRAffineTransforms MLIRArithTransforms
    MLIRArithValueBoundsOpInterfaceImpl MLIRBufferizationTransforms
    MLIRControlFlowToSCF MLIRIndexDialect MLIRLinalgDialect MLIRLinalgTransforms
    MLIRSCFTransforms MLIRTensorInferTypeOpInterfaceImpl MLIRTensorTransforms
    MLIRUBDialect)

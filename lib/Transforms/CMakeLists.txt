kybos_tablegen(Transforms/Passes.td Transforms/Passes.h.inc -gen-pass-decls -name=Portable)

kybos_add_compiler_part(KybosTransforms
  SOURCES
    Arrays.cpp
    BindQueues.cpp
    Canonicalizer.cpp
    CheckSupport.cpp
    Collectors.cpp
    DefineArithmetic.cpp
    Engines.cpp
    ExpandDraws.cpp
    ExpandMath.cpp
    ExpandPrimitives.cpp
    FillBodies.cpp
    FlattenKernels.cpp
    InlineHelpers.cpp
    Journals.cpp
    LowerConstants.cpp
    LowerHalves.cpp
    NormalizeLoops.cpp
    OutlineFills.cpp
    OutlineMatmuls.cpp
    Pin.cpp
    PromoteLocals.cpp
    Refusals.cpp
    ReuseLoads.cpp
    Squeezes.cpp
    Unpin.cpp
    WidenIndex.cpp
  LIBRARIES
    MLIRFuncDialect MLIRMemRefDialect MLIRParser MLIRPass
    MLIRSCFTransforms MLIRTransforms)

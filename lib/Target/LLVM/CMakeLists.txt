kybos_add_compiler_part(KybosTargetLLVM
  SOURCES BackEnd.cpp CodeGen.cpp ConvertToLLVM.cpp Export.cpp LinkImage.cpp
          Memory.cpp SharedFrame.cpp SplitFunctions.cpp
  LIBRARIES
    LLVMAArch64CodeGen
    LLVMJITLink
    LLVMNVPTXCodeGen
    LLVMPasses
    LLVMX86CodeGen
    MLIRArithToLLVM
    MLIRBuiltinToLLVMIRTranslation
    MLIRControlFlowToLLVM
    MLIRFuncToLLVM
    MLIRLLVMToLLVMIRTranslation
    MLIRMathToLLVM
    MLIRSCFToControlFlow
    MLIRTargetLLVMIRExport)

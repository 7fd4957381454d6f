// Native code for use outside Kybos.

#include "kybos/Target/LLVM/CodeGen.h"

#include "kybos/Target/LLVM/BackEnd.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace kybos::ir {

void exportNativeModule(ModuleOp module, const Machine &machine) {
  MLIRContext *context = module.getContext();
  Builder builder(context);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(machine.triple()));
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    // LLVM keeps such names for its intrinsics.
    if (function.getName().starts_with("llvm."))
      function.setName("kybos." + function.getName().str());
    function.setTargetCpu(machine.cpu);
    function.setTuneCpu("generic");
    if (!machine.features.empty())
      function.setTargetFeaturesAttr(
          LLVM::TargetFeaturesAttr::get(context, StringRef(machine.features)));
    function.setNoUnwind(true);
    // The code imports no memset, a large frame must not skip a guard page, and
    // a debugger can walk the stack.
    function.setPassthroughAttr(builder.getArrayAttr(
        {builder.getStringAttr("no-builtins"),
         builder.getStrArrayAttr({"probe-stack", "inline-asm"})}));
    function.setUwtableKindAttr(
        LLVM::UWTableKindAttr::get(context, LLVM::uwtable::UWTableKind::Async));
  }
}

FailureOr<std::string> emitNativeFile(ModuleOp module, const Machine &machine,
                                      NativeFormat format) {
  std::string bytes;
  auto compile = [&](llvm::Module &translated,
                     llvm::TargetMachine &backEnd) -> llvm::Error {
    if (llvm::Error error = runPasses(translated, backEnd, tidyingPasses))
      return error;
    if (format == NativeFormat::Llvm)
      llvm::raw_string_ostream(bytes) << translated;
    else
      bytes = generate(translated, backEnd,
                       format == NativeFormat::Object
                           ? llvm::CodeGenFileType::ObjectFile
                           : llvm::CodeGenFileType::AssemblyFile);
    return llvm::Error::success();
  };
  if (failed(withBackEnd(module, machine.triple(), machine.cpu,
                         machine.features, compile)))
    return failure();
  return bytes;
}

} // namespace kybos::ir

#include "kybos/Target/LLVM/BackEnd.h"

#include "kybos/Process/Abandoned.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm-c/Target.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace mlir;

namespace kybos::ir {

namespace {
/// LLVM's passes cannot be stopped, but they can be left with nothing to do.
struct SkipIfAbandoned : llvm::FunctionPass {
  SkipIfAbandoned() : FunctionPass(id) {}

  bool runOnFunction(llvm::Function &done) override {
    llvm::Function *next =
        done.getParent()->getFunctionList().getNextNode(done);
    if (!next || next->empty() || !kybos::detail::isAbandoned())
      return false;
    next->dropAllReferences();
    llvm::LLVMContext &context = next->getContext();
    new llvm::UnreachableInst(context,
                              llvm::BasicBlock::Create(context, "", next));
    return false;
  }

  static inline char id = 0;
};
} // namespace

static void initializeBackEnds() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // A loop that adds up floats can then be vectorised, and still add in
    // order.
    llvm::cl::getRegisteredOptions()
        .at("force-ordered-reductions")
        ->addOccurrence(0, "", "true");
  });
}

LogicalResult withBackEnd(
    ModuleOp module, const Twine &triple, StringRef cpu, StringRef features,
    function_ref<llvm::Error(llvm::Module &, llvm::TargetMachine &)> compile) {
  initializeBackEnds();
  llvm::Triple parsed(triple);
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(parsed, problem);
  if (!target)
    return emitError(module.getLoc(), problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      parsed, cpu, features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      llvm::CodeGenOptLevel::Default));

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context);
  if (!translated || kybos::detail::isAbandoned())
    return failure();
  translated->setTargetTriple(parsed);
  translated->setDataLayout(machine->createDataLayout());
  if (llvm::Error error = compile(*translated, *machine))
    return emitError(module.getLoc(), llvm::toString(std::move(error)));
  return failure(kybos::detail::isAbandoned());
}

llvm::Error runPasses(llvm::Module &module, llvm::TargetMachine &machine,
                      const char *pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error =
      LLVMRunPasses(llvm::wrap(&module), pipeline,
                    reinterpret_cast<LLVMTargetMachineRef>(&machine), options);
  LLVMDisposePassBuilderOptions(options);
  return llvm::unwrap(error);
}

/// Where two vectors are known to fit in narrower elements, LLVM 22 compares
/// the wide ones instead, but forgets to narrow the mask, and then aborts.
static void forgetThatVectorsFit(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (isa<llvm::TruncInst>(instruction) &&
        instruction.getType()->isVectorTy())
      instruction.dropPoisonGeneratingFlags();
}

std::string generate(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type) {
  llvm::for_each(module, forgetThatVectorsFit);
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.add(new SkipIfAbandoned);
  passes.run(module);
  return std::string(bytes);
}

} // namespace kybos::ir

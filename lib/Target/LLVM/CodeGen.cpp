#include "kybos/Target/LLVM/CodeGen.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm-c/Target.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <mutex>

using namespace mlir;

namespace kybos::ir {

/// A kernel's own name might be one that LLVM gives a meaning to.
static constexpr StringLiteral entryName = "kybos_entry";

/// The code is already inlined and vectorised, so this only tidies. It leaves
/// out instcombine, which would narrow masks to bits that most vector units
/// have to pack and unpack at every branch.
static constexpr const char *tidyingPasses =
    "function(lower-expect,sroa,early-cse<memssa>,simplifycfg,sccp,"
    "loop-mssa(licm<allowspeculation>),early-cse,bdce,adce,simplifycfg)";

std::string Machine::str() const {
  return (architecture + " " + cpu + " " + features).str();
}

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
  });
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const Machine &machine) {
  initializeBackEnds();
  llvm::Triple triple(machine.architecture + "-unknown-linux-gnu");
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return llvm::createStringError(problem);
  llvm::TargetOptions options;
  // Only an op with the `contract` flag may fuse.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, machine.cpu, machine.features, options, llvm::Reloc::PIC_,
      llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

static void prepareEntry(llvm::Module &module) {
  llvm::Function &entry = *llvm::find_if(
      module, [](llvm::Function &function) { return !function.empty(); });
  entry.setName(entryName);
  entry.setDSOLocal(true);
  entry.setDoesNotThrow();
  // An image can import no memset, and a large frame must not skip a guard
  // page.
  entry.addFnAttr("no-builtins");
  entry.addFnAttr("probe-stack", "inline-asm");
  entry.addFnAttr("tune-cpu", "generic");
}

static llvm::Error tidy(llvm::Module &module, llvm::TargetMachine &machine) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error =
      LLVMRunPasses(llvm::wrap(&module), tidyingPasses,
                    reinterpret_cast<LLVMTargetMachineRef>(&machine), options);
  LLVMDisposePassBuilderOptions(options);
  return llvm::unwrap(error);
}

static std::string generate(llvm::Module &module, llvm::TargetMachine &machine,
                            llvm::CodeGenFileType type) {
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return std::string(bytes);
}

static llvm::Error compile(llvm::Module &module, const Machine &machine,
                           Code &code, Listing *listing) {
  auto targetMachine = createTargetMachine(machine);
  if (!targetMachine)
    return targetMachine.takeError();
  llvm::TargetMachine &backEnd = **targetMachine;
  module.setTargetTriple(backEnd.getTargetTriple());
  module.setDataLayout(backEnd.createDataLayout());
  prepareEntry(module);
  if (llvm::Error error = tidy(module, backEnd))
    return error;
  if (listing) {
    llvm::raw_string_ostream((*listing)["llvm"]) << module;
    (*listing)["asm"] = generate(*llvm::CloneModule(module), backEnd,
                                 llvm::CodeGenFileType::AssemblyFile);
  }
  return linkImage(generate(module, backEnd, llvm::CodeGenFileType::ObjectFile),
                   entryName, code);
}

LogicalResult emitNativeImage(ModuleOp module, const Machine &machine,
                              Code &code, Listing *listing) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context);
  if (!translated)
    return failure();
  if (llvm::Error error = compile(*translated, machine, code, listing))
    return emitError(module.getLoc(), llvm::toString(std::move(error)));
  return success();
}

} // namespace kybos::ir

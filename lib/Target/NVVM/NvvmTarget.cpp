#include "kybos/Target/NVVM/NvvmTarget.h"

#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/Device/Passes.h"
#include "kybos/Target/LLVM/BackEnd.h"
#include "kybos/Target/NVVM/Passes.h"
#include "kybos/Target/Passes.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace kybos::ir;

/// The driver compiles this PTX for Pascal and everything after it.
static constexpr StringLiteral architecture = "sm_60";
static constexpr StringLiteral ptxVersion = "+ptx60";
static constexpr StringLiteral triple = "nvptx64-nvidia-cuda";

/// It declares no block size: ptxas would then spill registers to fit one more
/// block, and a workgroup fits even with the most that a thread can have.
static void markAsKernel(llvm::Function &entry) {
  entry.setCallingConv(llvm::CallingConv::PTX_Kernel);
  entry.setDoesNotThrow();
  entry.addFnAttr("no-builtins");
  entry.addFnAttr("no-jump-tables", "true");
}

/// PTX may declare what it does not define, but nothing is linked with ours.
static llvm::Error refuseImports(StringRef ptx) {
  size_t import = ptx.find("\n.extern");
  if (import == StringRef::npos)
    return llvm::Error::success();
  return llvm::createStringError("the PTX has an unresolved symbol: " +
                                 ptx.substr(import + 1).split('\n').first);
}

static llvm::Error compile(llvm::Module &module, llvm::TargetMachine &machine,
                           kybos::Code &code, Listing *listing) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      markAsKernel(function);
  if (llvm::Error error = runPasses(module, machine, "default<O2>"))
    return error;
  if (listing)
    llvm::raw_string_ostream((*listing)["llvm"]) << module;
  std::string ptx =
      generate(module, machine, llvm::CodeGenFileType::AssemblyFile);
  ptx += "// " + std::string(kybos::abi::turnsMark) + "\n";
  if (listing)
    (*listing)["ptx"] = ptx;
  auto bytes = std::as_bytes(std::span(ptx));
  code.image.assign(bytes.begin(), bytes.end());
  return refuseImports(ptx);
}

namespace {
class NvvmTarget : public Target {
public:
  std::string name() const override {
    return std::string(kybos::abi::cudaTarget);
  }
  std::string options() const override {
    return (architecture + " " + ptxVersion).str();
  }
  bool hasHardwareMath() const override { return true; }

  void addPasses(OpPassManager &passes) const override {
    passes.addPass(createWidenStores());
    passes.addPass(createUnrollDraws());
    addDevicePasses(passes,
                    {.tilesProducts = true, .mergesInWorkgroups = true});
    passes.addPass(createLowerToNvvm());
    passes.addPass(createConvertToLLVM());
  }

  LogicalResult emit(ModuleOp module, kybos::Code &code,
                     Listing *listing) const override {
    return withBackEnd(
        module, triple, architecture, ptxVersion,
        [&](llvm::Module &translated, llvm::TargetMachine &machine) {
          return compile(translated, machine, code, listing);
        });
  }

  LogicalResult exportModule(ModuleOp module, StringRef name,
                             bool hasSiblings) const override {
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    StringAttr::get(module.getContext(), triple));
    for (StringRef entry : {kybos::abi::kernelEntry, kybos::abi::tilesEntry})
      if (Operation *found = module.lookupSymbol(entry); found && hasSiblings)
        SymbolTable::setSymbolName(found,
                                   entry.str() + "_" + toIdentifierPart(name));
    exportNvvmModule(module);
    return success();
  }
};
} // namespace

void kybos::ir::addNvvmTargets(Targets &targets) {
  targets.push_back(std::make_unique<NvvmTarget>());
}

#include "kybos/Target/LLVM/CodeGen.h"

#include "kybos/Target/LLVM/BackEnd.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;

namespace kybos::ir {

/// A kernel's own name might be one that LLVM gives a meaning to.
static constexpr StringLiteral entryName = "kybos_entry";

/// With no fast-math flag, a loop is vectorised only if that keeps its bits.
static constexpr const char *oneLanePasses =
    "function(jump-threading,loop-mssa(loop-rotate,licm),loop(indvars),"
    "loop-vectorize,early-cse,adce,simplifycfg)";

std::string Machine::str() const {
  return (architecture + " " + cpu + " " + features).str();
}

static void prepareFunctions(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.empty())
      continue;
    if (!function.hasLocalLinkage())
      function.setName(entryName);
    function.setDSOLocal(true);
    function.setDoesNotThrow();
    // A debugger may stop at any instruction.
    function.setUWTableKind(llvm::UWTableKind::Async);
    // An image can import no memset, and a large frame must not skip a guard
    // page.
    function.addFnAttr("no-builtins");
    function.addFnAttr("probe-stack", "inline-asm");
    function.addFnAttr("tune-cpu", "generic");
  }
}

/// LLVM's scheduler relates each store of a basic block to all the accesses
/// since the last volatile one, so a few of those keep its time linear.
static void fenceLongRunsOfStores(llvm::Function &function) {
  constexpr unsigned longestRun = 32;
  for (llvm::BasicBlock &block : function) {
    unsigned stores = 0;
    for (llvm::Instruction &instruction : block)
      if (auto *store = dyn_cast<llvm::StoreInst>(&instruction);
          store && ++stores % longestRun == 0)
        store->setVolatile(true);
  }
}

/// LLVM would make branches of some, which random numbers would mispredict.
static void keepSelects(llvm::Function &function) {
  llvm::MDNode *mark = llvm::MDNode::get(function.getContext(), {});
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (isa<llvm::SelectInst>(instruction) &&
        !instruction.hasMetadata(llvm::LLVMContext::MD_prof))
      instruction.setMetadata(llvm::LLVMContext::MD_unpredictable, mark);
}

namespace {
/// LLVM's own switch for this would hold for the whole process.
struct WithoutScheduler : llvm::OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef pass, StringRef) const override {
    return pass != "machine-scheduler";
  }
};
} // namespace

static llvm::Error compile(llvm::Module &module, llvm::TargetMachine &backEnd,
                           Code &code, Listing *listing) {
  prepareFunctions(module);
  static WithoutScheduler withoutScheduler;
  auto wishes = [&](StringRef name) {
    return llvm::any_of(module, [&](llvm::Function &function) {
      return function.hasFnAttribute(name);
    });
  };
  if (wishes(keepsOrderAttrName))
    module.getContext().setOptPassGate(withoutScheduler);
  if (llvm::Error error = runPasses(module, backEnd, tidyingPasses))
    return error;
  if (wishes(hasOneLaneAttrName)) {
    if (llvm::Error error = runPasses(module, backEnd, oneLanePasses))
      return error;
    llvm::for_each(module, keepSelects);
  }
  llvm::for_each(module, fenceLongRunsOfStores);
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
  return withBackEnd(
      module, machine.triple(), machine.cpu, machine.features,
      [&](llvm::Module &translated, llvm::TargetMachine &backEnd) {
        return compile(translated, backEnd, code, listing);
      });
}

} // namespace kybos::ir

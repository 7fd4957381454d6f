// Driving one of LLVM's code generators.

#ifndef KYBOS_TARGET_LLVM_BACKEND_H
#define KYBOS_TARGET_LLVM_BACKEND_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace kybos::ir {

/// If a function has this attribute, LLVM does not reorder the instructions of
/// its module for a CPU.
inline constexpr llvm::StringLiteral keepsOrderAttrName = "kybos-keeps-order";

/// If a function has this attribute, it runs one item at a time, and LLVM
/// vectorises the loops of its module for a CPU.
inline constexpr llvm::StringLiteral hasOneLaneAttrName = "kybos-one-lane";

/// Translates a module of the LLVM dialect for a processor, and hands it to
/// `compile`. An error becomes a diagnostic. Only an op with the `contract`
/// flag may fuse.
llvm::LogicalResult withBackEnd(
    mlir::ModuleOp module, const llvm::Twine &triple, llvm::StringRef cpu,
    llvm::StringRef features,
    llvm::function_ref<llvm::Error(llvm::Module &, llvm::TargetMachine &)>
        compile);

/// Takes a pipeline as `opt -passes` does.
llvm::Error runPasses(llvm::Module &module, llvm::TargetMachine &machine,
                      const char *pipeline);

std::string generate(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type);

} // namespace kybos::ir

#endif // KYBOS_TARGET_LLVM_BACKEND_H

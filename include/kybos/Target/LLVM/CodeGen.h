// From the LLVM dialect to a native image.

#ifndef KYBOS_TARGET_LLVM_CODEGEN_H
#define KYBOS_TARGET_LLVM_CODEGEN_H

#include "kybos/Target/Target.h"
#include "llvm/Support/Error.h"

namespace kybos::ir {

struct Machine {
  llvm::StringLiteral architecture;
  llvm::StringLiteral cpu;
  llvm::StringLiteral features;

  std::string str() const;
};

/// What every processor of an architecture can run.
inline constexpr Machine baselineX86{"x86_64", "x86-64", ""};
inline constexpr Machine baselineArm{"aarch64", "generic", "+neon"};

/// Compiles and links a module's one function. A listing gets the stages "llvm"
/// and "asm".
llvm::LogicalResult emitNativeImage(mlir::ModuleOp module,
                                    const Machine &machine, Code &code,
                                    Listing *listing);

/// Lays out an object file as a native image (see KernelAbi.h), or says why it
/// cannot be one.
llvm::Error linkImage(llvm::StringRef object, llvm::StringRef entry,
                      Code &code);

} // namespace kybos::ir

#endif // KYBOS_TARGET_LLVM_CODEGEN_H

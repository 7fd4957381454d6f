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
  std::string triple() const {
    return (architecture + "-unknown-linux-gnu").str();
  }
};

/// What every processor of an architecture can run.
inline constexpr Machine baselineX86{"x86_64", "x86-64", ""};
inline constexpr Machine baselineArm{"aarch64", "generic", "+neon"};

/// The code is already inlined and vectorised, so this only tidies. It leaves
/// out instcombine, which would narrow masks to bits that most vector units
/// have to pack and unpack at every branch.
inline constexpr const char *tidyingPasses =
    "function(lower-expect,sroa,early-cse<memssa>,simplifycfg,sccp,"
    "loop-mssa(licm<allowspeculation>),early-cse,bdce,adce,simplifycfg)";

/// Compiles and links a module, whose one public function is the entry. A
/// listing gets the stages "llvm" and "asm".
llvm::LogicalResult emitNativeImage(mlir::ModuleOp module,
                                    const Machine &machine, Code &code,
                                    Listing *listing);

/// Writes into a module of the LLVM dialect what a code generator must know.
void exportNativeModule(mlir::ModuleOp module, const Machine &machine);

enum class NativeFormat : uint8_t { Llvm, Assembly, Object };

/// Compiles an exported module to the bytes of a file.
llvm::FailureOr<std::string> emitNativeFile(mlir::ModuleOp module,
                                            const Machine &machine,
                                            NativeFormat format);

/// Lays out an object file as a native image (see KernelAbi.h), or says why it
/// cannot be one.
llvm::Error linkImage(llvm::StringRef object, llvm::StringRef entry,
                      Code &code);

} // namespace kybos::ir

#endif // KYBOS_TARGET_LLVM_CODEGEN_H

// One source as it goes through the compiler.

#ifndef KYBOS_LIB_COMPILER_UNIT_H
#define KYBOS_LIB_COMPILER_UNIT_H

#include "kybos/Compiler/Compiler.h"
#include "kybos/Target/Target.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace kybos::ir {

/// It shares nothing with other units, so any thread may compile, and so may a
/// forked process. MLIR's diagnostics become exceptions here.
class Unit {
public:
  /// Parses text or bytecode, and runs `kybos-prepare` unless the module is
  /// already portable. Throws CompileError.
  explicit Unit(const Source &source);

  mlir::ModuleOp getModule() { return *module; }

  /// Leaves the unit's own module as it is.
  Code compile(llvm::StringRef function, const Target &target,
               Listing *listing = nullptr);

  /// The first half of `compile`, which ends with the target's passes.
  mlir::OwningOpRef<mlir::ModuleOp> lower(llvm::StringRef function,
                                          const Target &target, Code &code,
                                          Listing *listing = nullptr);

  /// InternalCompilerError, with the diagnostics, if a step has failed.
  void require(llvm::LogicalResult step, llvm::StringRef function,
               const Target &target);

private:
  void parseText(const Source &source);
  void parseBytecode(const Source &source);
  llvm::LogicalResult prepare();
  void nameParameters();
  std::string takeMessages();

  mlir::MLIRContext context;
  llvm::SourceMgr sources;
  std::string messages;
  llvm::raw_string_ostream messageStream{messages};
  mlir::SourceMgrDiagnosticHandler handler{sources, &context, messageStream};
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

/// `compile` of Compiler.h. Given a kernel, it compiles that one for every
/// target, and leaves out the others and `@main`.
Artifact compileArtifact(const Source &source,
                         const std::vector<std::string> &targets,
                         const std::optional<std::string> &kernel,
                         const std::vector<Engine> &engines);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_UNIT_H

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
  /// Parses the source and runs `kybos-prepare`. Throws CompileError.
  explicit Unit(const Source &source);

  mlir::ModuleOp getModule() { return *module; }

  /// Leaves the unit's own module as it is.
  Code compile(llvm::StringRef function, const Target &target,
               Listing *listing = nullptr);

private:
  void parse();
  void nameParameters();
  mlir::OwningOpRef<mlir::ModuleOp> extract(llvm::StringRef function);
  std::string takeMessages();

  mlir::MLIRContext context;
  llvm::SourceMgr sources;
  std::string messages;
  llvm::raw_string_ostream messageStream{messages};
  mlir::SourceMgrDiagnosticHandler handler{sources, &context, messageStream};
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_UNIT_H

#include "LanguageServer.h"

#include "kybos/Compiler/Compiler.h"
#include "kybos/MLIR/Registration.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/CommandLine.h"

int kybos::detail::runLanguageServer(int argc, char **argv) {
  llvm::cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << compilerVersion() << "\n"; });
  mlir::DialectRegistry registry;
  ir::registerDialects(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry));
}

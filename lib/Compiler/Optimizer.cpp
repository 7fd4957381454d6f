#include "StockPasses.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/MLIR/Registration.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;
using namespace kybos::ir;

/// A plugin could not reach this library's MLIR, and would register its passes
/// with another.
static void refusePlugins(DialectRegistry &registry) {
  MlirOptMainConfig::registerCLOptions(registry);
  for (const char *flag : {"load-dialect-plugin", "load-pass-plugin"})
    llvm::cl::getRegisteredOptions()[flag]->removeArgument();
  auto refuse = llvm::cl::callback([](const std::string &) {
    llvm::errs() << "kybos-opt cannot load plugins, as its copy of MLIR is "
                    "hidden\nrun mlir-opt with your plugin and "
                    "--load-dialect-plugin=libKybosMLIR.so\n";
    std::exit(EXIT_FAILURE);
  });
  static llvm::cl::opt<std::string> dialects("load-dialect-plugin",
                                             llvm::cl::ReallyHidden, refuse);
  static llvm::cl::opt<std::string> passes("load-pass-plugin",
                                           llvm::cl::ReallyHidden, refuse);
}

int kybos::runOptimizer(int argc, char **argv) {
  registerPasses();
  registerStockPasses();
  llvm::cl::SetVersionPrinter(
      [](raw_ostream &out) { out << compilerVersion() << "\n"; });

  DialectRegistry registry;
  registerDialects(registry);
  refusePlugins(registry);
  return asMainReturnCode(MlirOptMain(
      argc, argv, "Runs the passes and pipelines of Kybos\n", registry));
}

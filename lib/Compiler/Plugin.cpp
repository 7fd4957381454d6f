// What makes libKybosMLIR.so a plugin of `mlir-opt`.

#include "kybos/MLIR/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace kybos::ir;

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Kybos", KYBOS_VERSION,
          [](mlir::DialectRegistry *registry) {
            registerDialects(*registry);
            registerPasses();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Kybos", KYBOS_VERSION, registerPasses};
}

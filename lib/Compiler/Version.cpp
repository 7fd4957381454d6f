// Which compiler this is.

#include "Targets.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Process/Fork.h"
#include "kybos/System/Linux.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

std::string kybos::compilerVersion() {
  return "Kybos " KYBOS_VERSION " (LLVM " LLVM_VERSION_STRING ")";
}

std::string kybos::targetFingerprint(std::string_view target) {
  detail::ForkDelay delay;
  // The notes cover LLVM too, so no change to the compiler can go unnoticed.
  static const std::string build =
      compilerVersion() + " " + llvm::toHex(detail::readBuildNotes(&build));
  const ir::Target &backEnd = ir::findTarget(target);
  return build + " " + backEnd.name() + " " + backEnd.options();
}

// Which compiler this is.

#include "ForkDelay.h"
#include "Pipelines.h"
#include "kybos/Compiler/Compiler.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

#include <link.h>

using namespace llvm;

static bool holdsThisCode(const dl_phdr_info &library) {
  auto here = reinterpret_cast<uintptr_t>(&holdsThisCode) - library.dlpi_addr;
  return any_of(ArrayRef(library.dlpi_phdr, library.dlpi_phnum),
                [&](const ElfW(Phdr) & segment) {
                  return segment.p_type == PT_LOAD &&
                         here - segment.p_vaddr < segment.p_memsz;
                });
}

/// The ELF notes of this library. One is the linker's hash of all its contents,
/// LLVM included, so no change to the compiler can go unnoticed.
static std::string readBuildNotes() {
  std::string notes;
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *found) {
        if (!holdsThisCode(*library))
          return 0;
        for (const auto &segment :
             ArrayRef(library->dlpi_phdr, library->dlpi_phnum))
          if (segment.p_type == PT_NOTE)
            *static_cast<std::string *>(found) +=
                toHex(StringRef(reinterpret_cast<const char *>(
                                    library->dlpi_addr + segment.p_vaddr),
                                segment.p_memsz));
        return 1;
      },
      &notes);
  return notes;
}

std::string kybos::compilerVersion() {
  return "Kybos " KYBOS_VERSION " (LLVM " LLVM_VERSION_STRING ")";
}

std::string kybos::targetFingerprint(std::string_view target) {
  ForkDelay delay;
  static const std::string build = compilerVersion() + " " + readBuildNotes();
  const ir::Target &backEnd = ir::findTarget(target);
  return build + " " + backEnd.name() + " " + backEnd.options();
}

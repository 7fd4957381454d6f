// The files that `kybos compile` writes: docs/tools.md.

#ifndef KYBOS_COMPILER_EMIT_H
#define KYBOS_COMPILER_EMIT_H

#include "kybos/Compiler/Compiler.h"

#pragma GCC visibility push(default)
namespace kybos {

enum class FileKind : uint8_t {
  Artifact,
  Spirv,
  SpirvText,
  Ptx,
  Llvm,
  Assembly,
  Object,
  Header
};

/// The bytes of a file that holds the named kernel, or else all of them. Only
/// an artifact has several targets or engines, and a GPU's file has one kernel.
/// ValueError if the kind, the targets and the kernel do not go together.
std::vector<std::byte>
compileToFile(const Source &source, FileKind kind,
              const std::vector<std::string> &targets,
              const std::optional<std::string> &kernel = std::nullopt,
              const std::vector<Engine> &engines = {});

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_COMPILER_EMIT_H

// Programs that are compiled as they are launched.

#ifndef KYBOS_JIT_JIT_H
#define KYBOS_JIT_JIT_H

#include "kybos/Compiler/Compiler.h"

#pragma GCC visibility push(default)
namespace kybos {

/// Checks MLIR text or bytecode, and throws CompileError if it is wrong. The
/// first call attaches the JIT, the outermost offloader, which compiles each
/// kernel for a queue's best target when it is first launched there.
Program parseProgram(std::string text, std::string name = "<source>");

/// Reads MLIR text, MLIR bytecode or an artifact. "-" is standard input.
Program openProgram(const std::string &path);

/// Counts for this process. Checking a source counts as one compilation, and so
/// does each function for each target.
struct JitStatistics {
  uint64_t compilations = 0;
  uint64_t cacheHits = 0;
};
JitStatistics getJitStatistics();

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_JIT_JIT_H

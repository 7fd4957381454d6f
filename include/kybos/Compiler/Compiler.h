// The compiler: MLIR text in, code out. No LLVM or MLIR type shows here, as the
// library keeps its copy of them hidden.

#ifndef KYBOS_COMPILER_COMPILER_H
#define KYBOS_COMPILER_COMPILER_H

#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Kernel.h"
#include "kybos/Runtime/Source.h"

#include <functional>
#include <map>

#pragma GCC visibility push(default)
namespace kybos {

/// The source is wrong. The message says where and why.
class CompileError : public Error {
public:
  using Error::Error;
};

/// The compiler failed on source that it had accepted: a bug in Kybos.
class InternalCompilerError : public Error {
public:
  using Error::Error;
};

/// A target whose code is made from that of another, as machine code is made
/// from PTX.
struct TargetDescriptor {
  std::string name;
  /// The target that it starts from.
  std::string base;
  /// The cache is keyed on this, so change it whenever `finish` changes.
  std::string version;
  /// Turns the base's code into this target's, on any thread. What it throws
  /// leaves the compilation. It must neither fork nor call the compiler; it may
  /// start a program with `posix_spawn`.
  std::function<void(Code &code)> finish;
};

/// The JIT then compiles for it on a device that lists it. Call this before the
/// first launch there. ValueError if the name is taken or the base unknown.
void registerTarget(TargetDescriptor descriptor);

/// The targets that kernels can be compiled for.
std::vector<std::string> compilerTargets();

/// Changes whenever the code that a source gives for this target might: it
/// holds the compiler's build, and the target's features and options.
std::string targetFingerprint(std::string_view target);

/// "Kybos 1.2.3 (LLVM 22.1.0)".
std::string compilerVersion();

/// Checks a source and gives the signatures of its kernels and of `@main`.
Artifact describe(const Source &source);

/// Compiles a kernel or, for the target "ARCHITECTURE-host", `@main`.
Code compileFunction(const Source &source, std::string_view name,
                     std::string_view target);

/// The text of each stage of that compilation: "mlir", "portable", "lowered",
/// and the target's own, such as "llvm" and "asm".
std::map<std::string, std::string> listStages(const Source &source,
                                              std::string_view name,
                                              std::string_view target);

/// Compiles each kernel for those of the targets that its launches can use, and
/// `@main` for their architectures, or this one if none is a CPU.
///
/// Draws and fills get code for `engines`, or else for the source's own, and
/// for that of each generator that `@main` creates.
Artifact compile(const Source &source, const std::vector<std::string> &targets,
                 const std::vector<Engine> &engines = {});

/// The whole of `kybos-opt`.
int runOptimizer(int argc, char **argv);

} // namespace kybos
#pragma GCC visibility pop

#endif // KYBOS_COMPILER_COMPILER_H

// Kernels as functions of C. Programs link against these, so all of it is
// permanent:
//
//   int kybos_NAME(int64_t first, int64_t count,
//                  uint64_t seed,           if the kernel takes a stream
//                  T scalar,                for a scalar parameter
//                  T *array, int64_t...,    for an array and its dynamic
//                  extents T *result,               for each result
//                  KybosFailure *failure);

#ifndef KYBOS_LIB_COMPILER_EMIT_CINTERFACE_H
#define KYBOS_LIB_COMPILER_EMIT_CINTERFACE_H

#include "kybos/Target/Target.h"

namespace kybos::ir {

/// The header's KybosFailure.
struct CFailure {
  int64_t item;
  std::array<int64_t, 2> details;
  const char *message;
  const char *file;
  uint32_t line;
  uint32_t column;
};

/// The prefix keeps a kernel apart from C's keywords and library.
inline std::string getCName(const Signature &kernel) {
  return "kybos_" + toIdentifierPart(kernel.name);
}

std::string writeCHeader(llvm::ArrayRef<Signature> kernels);

/// Hides the kernel of a lowered part behind its C function, and leaves the
/// part in the LLVM dialect.
llvm::LogicalResult addCFunction(mlir::ModuleOp part, const Signature &kernel,
                                 std::vector<FailureSite> sites,
                                 const Machine &machine);

} // namespace kybos::ir

#endif // KYBOS_LIB_COMPILER_EMIT_CINTERFACE_H

// Keeps `fork` from catching a thread inside the compiler.

#ifndef KYBOS_LIB_COMPILER_FORKDELAY_H
#define KYBOS_LIB_COMPILER_FORKDELAY_H

namespace kybos {

/// A fork waits until none of these lives. LLVM and MLIR have locks and guarded
/// statics that a child would find held for ever. Do not nest them.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
  ~ForkDelay();
};

} // namespace kybos

#endif // KYBOS_LIB_COMPILER_FORKDELAY_H

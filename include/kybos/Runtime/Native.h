// Running machine code in this process.

#ifndef KYBOS_RUNTIME_NATIVE_H
#define KYBOS_RUNTIME_NATIVE_H

#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/KernelAbi.h"

namespace kybos {

/// A native image in executable memory, unmapped with its last copy.
class NativeImage {
public:
  /// ArtifactError if the entry lies outside the image.
  explicit NativeImage(const Code &code);

  template <typename FunctionPointer>
  FunctionPointer entry() const {
    return reinterpret_cast<FunctionPointer>(start);
  }

private:
  std::shared_ptr<void> mapping;
  void *start;
};

/// Runs `entry` as the native driver runs compiled code: in chunks, on the
/// queue's threads, with sums, failures and cancellation taken care of.
std::shared_ptr<Executable>
makeNativeExecutable(std::function<void(abi::NativeFrame *)> entry,
                     std::vector<FailureSite> sites = {}, bool hasLoops = true);

} // namespace kybos

#endif // KYBOS_RUNTIME_NATIVE_H

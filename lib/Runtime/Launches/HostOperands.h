// A launch's host operands, on their way to a device and back.

#ifndef KYBOS_LIB_RUNTIME_LAUNCHES_HOSTOPERANDS_H
#define KYBOS_LIB_RUNTIME_LAUNCHES_HOSTOPERANDS_H

#include "kybos/Runtime/Offloader.h"

namespace kybos::detail {

class HostOperands {
public:
  /// Unless the device is native, replaces each host operand by an array there.
  /// Those that may see each other's writes share memory there too.
  explicit HostOperands(LaunchRequest &request);

  bool isEmpty() const { return operands.empty(); }
  void copyToDevice() const;
  void copyBack() const;

private:
  struct Operand {
    size_t position;
    bool isWritten;
    /// The addresses that it spans on the host.
    uintptr_t begin;
    uintptr_t end;
    /// A broadcast view travels, and is stored, without its repeats.
    Array onHost;
    std::optional<Array> onDevice;
  };

  static void place(std::span<Operand> overlapping, uintptr_t end,
                    const Queue &queue);

  std::vector<Operand> operands;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_LAUNCHES_HOSTOPERANDS_H

// libcuda.so.1, and its failures as the runtime's errors.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_CUDA_LIBRARY_H
#define KYBOS_LIB_RUNTIME_DRIVERS_CUDA_LIBRARY_H

#include "Drivers/CUDA/Api.h"

#include <string>

namespace kybos::cuda {

/// A function of the library, which knows its name.
template <typename Signature>
struct Function {
  const char *symbol;
  Signature *address = nullptr;

  template <typename... Arguments>
  Status operator()(Arguments... arguments) const {
    return address(arguments...);
  }
};

class Library {
public:
  /// Loads and initialises it. DeviceError, with the cause, if that fails.
  Library();

  /// For example "CUDA 12.4 (libcuda.so.550.54.15)".
  std::string version() const;

  /// Throws OutOfMemoryError or DeviceError unless the status is a success.
  void check(Status status, std::string_view what,
             std::string_view log = "") const;
  template <typename Signature, typename... Arguments>
  void call(const Function<Signature> &function, Arguments... arguments) const {
    check(function(arguments...), function.symbol);
  }

// NOLINTBEGIN(bugprone-macro-parentheses): they are a name and a type.
#define KYBOS_CUDA_MEMBER(name, symbol, parameters)                            \
  Function<Status parameters> name{#symbol};
  KYBOS_CUDA_FUNCTIONS(KYBOS_CUDA_MEMBER)
#undef KYBOS_CUDA_MEMBER
  // NOLINTEND(bugprone-macro-parentheses)

private:
  std::string describe(Status status) const;
  std::string fileName() const;
};

} // namespace kybos::cuda

#endif // KYBOS_LIB_RUNTIME_DRIVERS_CUDA_LIBRARY_H

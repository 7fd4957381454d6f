// Everything the runtime throws: Exceptions.h, and a failure in compiled code.

#ifndef KYBOS_RUNTIME_ERROR_H
#define KYBOS_RUNTIME_ERROR_H

#include "kybos/Runtime/Artifact.h"
#include "kybos/Runtime/Exceptions.h"

namespace kybos {

/// "file:line:column: message, in item N", then the source line and a caret if
/// the file can be read. A host program has no item.
std::string formatFailure(const FailureSite &site,
                          std::span<const int64_t> details,
                          std::optional<int64_t> item = std::nullopt);

/// A check in compiled code failed. By kind: AssertionError, IndexError,
/// ZeroDivisionError or ValueError.
class LaunchError : public Error {
public:
  LaunchError(const FailureSite &site, std::span<const int64_t> details,
              std::optional<int64_t> item = std::nullopt);

  FailureKind kind() const { return failureKind; }
  const SourceLocation &location() const { return where; }
  /// The lowest failing item.
  std::optional<int64_t> item() const { return failingItem; }

private:
  FailureKind failureKind;
  SourceLocation where;
  std::optional<int64_t> failingItem;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_ERROR_H

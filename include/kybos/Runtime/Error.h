// Everything the runtime throws. Each class names its Python counterpart.

#ifndef KYBOS_RUNTIME_ERROR_H
#define KYBOS_RUNTIME_ERROR_H

#include "kybos/Runtime/Artifact.h"

#include <stdexcept>

namespace kybos {

/// RuntimeError, as is every subclass that names no other.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// ValueError.
class ValueError : public Error {
public:
  using Error::Error;
};

/// TypeError.
class TypeError : public Error {
public:
  using Error::Error;
};

/// IndexError, for an index used on the host.
class IndexError : public Error {
public:
  using Error::Error;
};

/// OverflowError.
class OverflowError : public Error {
public:
  using Error::Error;
};

/// MemoryError.
class OutOfMemoryError : public Error {
public:
  using Error::Error;
};

/// OSError.
class FileError : public Error {
public:
  FileError(const std::string &action, int errorNumber);
  int errorNumber() const { return number; }

private:
  int number;
};

/// A stored artifact is damaged or of a newer format.
class ArtifactError : public Error {
public:
  using Error::Error;
};

/// No device matches, or a device has failed.
class DeviceError : public Error {
public:
  using Error::Error;
};

/// Nothing can run a launch. The message gives each provider's reason.
class NoCodeError : public Error {
public:
  using Error::Error;
};

/// The work was cancelled, or cut off by a fork.
class CancelledError : public Error {
public:
  using Error::Error;
};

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

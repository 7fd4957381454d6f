// The family of errors that Kybos throws. Each class names its Python
// counterpart.

#ifndef KYBOS_RUNTIME_EXCEPTIONS_H
#define KYBOS_RUNTIME_EXCEPTIONS_H

#include <stdexcept>
#include <string>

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

} // namespace kybos

#endif // KYBOS_RUNTIME_EXCEPTIONS_H

// The runtime's errors as Python's natural exceptions.

#include "Conversions.h"
#include "Interpreter.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Runtime/World.h"

namespace kybos::python {

static nb::handle exceptionType(FailureKind kind) {
  switch (kind) {
  case FailureKind::Index:
    return PyExc_IndexError;
  case FailureKind::Division:
    return PyExc_ZeroDivisionError;
  case FailureKind::Value:
    return PyExc_ValueError;
  case FailureKind::Assertion:
    break;
  }
  return PyExc_AssertionError;
}

template <typename Kind>
static bool isA(const std::exception &error) {
  return dynamic_cast<const Kind *>(&error) != nullptr;
}

static nb::object convert(const std::exception &error) {
  nb::object message = decode(error.what());
  auto builtIn = [&](nb::handle type) { return type(message); };
  auto own = [&](const char *name) { return import("kybos", name)(message); };
  if (const auto *failure = dynamic_cast<const LaunchError *>(&error)) {
    const SourceLocation &where = failure->location();
    return import("kybos._errors", "launch_failure")(
        exceptionType(failure->kind()), message, decode(where.file), where.line,
        where.column,
        failure->item() ? nb::cast(*failure->item()) : nb::none());
  }
  if (const auto *failure = dynamic_cast<const FileError *>(&error))
    return nb::handle(PyExc_OSError)(failure->errorNumber(), message);
  if (const auto *failure = dynamic_cast<const CollectiveError *>(&error))
    return import("kybos", "CollectiveError")(
        message,
        failure->absentRank() ? nb::cast(*failure->absentRank()) : nb::none());
  if (isA<ValueError>(error))
    return builtIn(PyExc_ValueError);
  if (isA<TypeError>(error))
    return builtIn(PyExc_TypeError);
  if (isA<IndexError>(error))
    return builtIn(PyExc_IndexError);
  if (isA<OverflowError>(error))
    return builtIn(PyExc_OverflowError);
  if (isA<OutOfMemoryError>(error) || isA<std::bad_alloc>(error))
    return builtIn(PyExc_MemoryError);
  if (isA<DeviceError>(error))
    return own("DeviceError");
  if (isA<NoCodeError>(error))
    return own("NoCodeError");
  if (isA<CancelledError>(error))
    return own("CancelledError");
  if (isA<CompileError>(error))
    return own("CompileError");
  if (isA<InternalCompilerError>(error))
    return own("InternalCompilerError");
  return builtIn(PyExc_RuntimeError);
}

nb::object toException(const std::exception_ptr &error) {
  try {
    std::rethrow_exception(error);
  } catch (const PythonException &raised) {
    return nb::borrow(raised.value());
  } catch (const nb::python_error &raised) {
    return nb::borrow(raised.value());
  } catch (const std::exception &raised) {
    return convert(raised);
  } catch (...) {
    return convert(Error("a C++ exception of unknown type"));
  }
}

void setError(const std::exception_ptr &error) {
  try {
    nb::object exception = toException(error);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  } catch (nb::python_error &worse) {
    worse.restore();
  }
}

void bindErrors() {
  nb::register_exception_translator(
      [](const std::exception_ptr &error, void *) {
        try {
          std::rethrow_exception(error);
        } catch (const std::exception &raised) {
          // Other extensions share the list of translators.
          if (!isA<Error>(raised) && !isA<PythonException>(raised))
            throw;
        }
        setError(error);
      });
}

} // namespace kybos::python

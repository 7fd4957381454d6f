// Crossing between the interpreter and the runtime's threads.

#ifndef KYBOS_PYTHON_INTERPRETER_H
#define KYBOS_PYTHON_INTERPRETER_H

#include "Bindings.h"
#include "Scopes.h"
#include "kybos/Runtime/Queue.h"

#include <cxxabi.h>
#include <optional>

namespace kybos::python {

/// Shares ownership of an object with the runtime, which may drop it on any
/// thread and under its locks: without the GIL, the release is put off.
using Reference = std::shared_ptr<PyObject>;
Reference share(nb::handle object);

/// A Python exception on its way through the runtime. Unlike nanobind's, it can
/// be raised more than once, and dropped as a Reference can.
class PythonException : public std::exception {
public:
  explicit PythonException(nb::handle exception)
      : held(share(exception)), name(nb::inst_name(exception).c_str()) {}
  nb::handle value() const { return held.get(); }
  const char *what() const noexcept override { return name.c_str(); }

private:
  Reference held;
  std::string name;
};

/// The exception that Python sees for `error`.
nb::object toException(const std::exception_ptr &error);
/// Raises it, for a function of the C API that is about to report failure.
void setError(const std::exception_ptr &error);

/// Whether this thread has run Python code, and still can.
inline bool isPythonThread() {
  return Py_IsInitialized() && PyGILState_GetThisThreadState();
}

[[noreturn]] void sleepUntilExit();

/// Before 3.14, Python ends a thread that asks for the GIL during finalization
/// by unwinding its stack, which C++ frames turn into an abort.
template <typename Body>
[[gnu::noinline]] auto sleepIfEnded(const Body &body) {
  try {
    return body();
  } catch (const __cxxabiv1::__forced_unwind &) {
    sleepUntilExit();
  }
}

/// Holds the GIL, on any thread. The runtime's threads get CancelledError once
/// the interpreter is exiting.
class WithGil {
public:
  WithGil();
  WithGil(const WithGil &) = delete;
  WithGil &operator=(const WithGil &) = delete;
  ~WithGil();

private:
  bool isCallback;
  PyGILState_STATE state;
};

/// How the runtime calls Python.
template <typename Body>
auto callPython(const Body &body) {
  WithGil gil;
  try {
    return sleepIfEnded(body);
  } catch (const nb::python_error &error) {
    throw PythonException(error.value());
  }
}

/// Lets other threads run, while this one is in the current task's scopes and
/// its waits can be interrupted.
class WithoutGil {
public:
  /// `watch` is called with the GIL during a wait, and may throw to cancel.
  explicit WithoutGil(const std::function<void(Progress)> &watch);
  WithoutGil(const WithoutGil &) = delete;
  WithoutGil &operator=(const WithoutGil &) = delete;
  ~WithoutGil();

private:
  TaskScopes scopes;
  std::optional<WaitObserver> observer;
  PyThreadState *thread;
};

/// How Python calls whatever may wait, compile or open a driver.
template <typename Body>
auto callRuntime(const Body &body,
                 const std::function<void(Progress)> &watch = nullptr) {
  WithoutGil released(watch);
  return body();
}

} // namespace kybos::python

#endif // KYBOS_PYTHON_INTERPRETER_H

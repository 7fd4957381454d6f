#include "Interpreter.h"

#include <atomic>
#include <pthread.h>
#include <unistd.h>

namespace kybos::python {
namespace {

/// An object whose last Reference was dropped without the GIL.
struct Orphan {
  PyObject *object;
  Orphan *next;
};

constinit std::atomic<Orphan *> orphans{nullptr};
constinit std::atomic<bool> isExiting{false};
/// The one that runs signal handlers.
constinit unsigned long mainThread = 0;

int releaseOrphans(void * = nullptr) {
  while (orphans.load(std::memory_order_relaxed))
    for (Orphan *next = orphans.exchange(nullptr); next;) {
      std::unique_ptr<Orphan> orphan(std::exchange(next, next->next));
      Py_DECREF(orphan->object);
    }
  return 0;
}

void release(PyObject *object) {
  if (isExiting)
    return;
  if (PyGILState_Check()) {
    Py_DECREF(object);
    return;
  }
  Orphan *first = orphans;
  auto *orphan = new Orphan{object, first};
  while (!orphans.compare_exchange_weak(first, orphan))
    orphan->next = first;
  if (!first)
    Py_AddPendingCall(releaseOrphans, nullptr);
}

[[noreturn]] void sleepUntilExit() {
  while (true)
    pause();
}

/// Before 3.14, Python ends a thread that asks for the GIL during finalization
/// by unwinding its stack, which would abort the process at a destructor.
template <typename Take>
void takeGil(const Take &take) noexcept {
  try {
    take();
  } catch (...) {
    sleepUntilExit();
  }
}

bool isMainThread() { return PyThread_get_thread_ident() == mainThread; }

} // namespace

Reference share(nb::handle object) { return {object.inc_ref().ptr(), release}; }

WithGil::WithGil() {
  if (!Py_IsInitialized() && !PyGILState_GetThisThreadState())
    sleepUntilExit();
  takeGil([&] { state = PyGILState_Ensure(); });
}

WithoutGil::WithoutGil(const std::function<void(Progress)> &watch) {
  if (watch || isMainThread())
    observer.emplace([watch = &watch](Progress progress) {
      callPython([&] {
        if (PyErr_CheckSignals() != 0)
          throw nb::python_error();
        if (*watch)
          (*watch)(progress);
      });
    });
  thread = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  takeGil([&] { PyEval_RestoreThread(thread); });
  releaseOrphans();
}

void bindInterpreter() {
  mainThread = nb::cast<unsigned long>(
      import("threading", "main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr,
                 [] { mainThread = PyThread_get_thread_ident(); });
  import("atexit", "register")(nb::cpp_function([] { isExiting = true; }));
  // After Python's own handlers, which may still need their results.
  Py_AtExit(stopAllWork);
}

} // namespace kybos::python

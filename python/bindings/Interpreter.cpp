#include "Interpreter.h"

#include "kybos/Process/Fork.h"
#include "kybos/Runtime/Error.h"

#include <atomic>
#include <thread>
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
/// Calls of Python from the runtime's own threads that have not returned.
constinit std::atomic<int> callbacks{0};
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

bool holdsGil() {
#ifdef Py_LIMITED_API
  // From 3.12 on, a thread has a current state only while it holds the GIL.
  return PyThreadState_GetDict() != nullptr;
#else
  return PyGILState_Check();
#endif
}

void release(PyObject *object) {
  if (isExiting)
    return;
  if (holdsGil()) {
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

void awaitCallbacks() {
  using namespace std::chrono;
  auto deadline = steady_clock::now() + seconds(2);
  while (callbacks != 0 && steady_clock::now() < deadline)
    std::this_thread::sleep_for(milliseconds(1));
}

bool isMainThread() { return PyThread_get_thread_ident() == mainThread; }

const detail::OnFork onFork(detail::ForkStep::Interpreter, {.inChild = [] {
                              mainThread = PyThread_get_thread_ident();
                              callbacks = 0;
                            }});

} // namespace

void sleepUntilExit() {
  while (true)
    pause();
}

Reference share(nb::handle object) { return {object.inc_ref().ptr(), release}; }

WithGil::WithGil() : isCallback(!PyGILState_GetThisThreadState()) {
  callbacks += isCallback;
  if (isCallback && isExiting) {
    --callbacks;
    throw CancelledError("the interpreter is exiting");
  }
  sleepIfEnded([&] { state = PyGILState_Ensure(); });
}

WithGil::~WithGil() {
  PyGILState_Release(state);
  callbacks -= isCallback;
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
  sleepIfEnded([&] { PyEval_RestoreThread(thread); });
  releaseOrphans();
}

void bindInterpreter() {
  mainThread = nb::cast<unsigned long>(
      import("threading", "main_thread")().attr("ident"));
  import("atexit", "register")(nb::cpp_function([] {
    isExiting = true;
    callRuntime(awaitCallbacks);
  }));
  // After Python's own handlers, which may still need their results.
  Py_AtExit(stopAllWork);
}

} // namespace kybos::python

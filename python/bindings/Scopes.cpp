#include "Scopes.h"

#include "Conversions.h"
#include "Interpreter.h"
#include "Providers.h"
#include "kybos/Runtime/Scope.h"

namespace kybos::python {
namespace {

/// The value of the context variable. It is None outside any scope.
struct Frame {
  ScopeStack stack;
  /// The `device_context` that was entered, and the frame before that.
  nb::object owner;
  nb::object outer;
};

/// The variable's methods, since the stable ABI has no functions for it.
nb::handle getVariable;
nb::handle setVariable;
/// The stack that this thread last took from a frame. It is not taken again, so
/// that scopes which C++ has entered since then stay.
constinit thread_local const void *adopted = nullptr;
constinit thread_local unsigned liveTaskScopes = 0;

nb::object currentFrame() {
  return checked(PyObject_CallNoArgs(getVariable.ptr()));
}

const ScopeStack &stackOf(nb::handle frame) {
  static const ScopeStack empty;
  return frame.is_none() ? empty : nb::inst_ptr<Frame>(frame)->stack;
}

/// For a stack that the runtime has just changed in step.
void setFrame(nb::handle frame) {
  setVariable(frame);
  adopted = stackOf(frame).get();
}

void pushFrame(nb::handle owner, nb::handle outer) {
  setFrame(
      nb::cast(Frame{getScopeStack(), nb::borrow(owner), nb::borrow(outer)}));
}

/// Shows a hook the scope that is half entered or half left.
template <typename Body>
void callHook(const Body &body) {
  callPython([&] {
    pushFrame(nb::none(), nb::none());
    body();
  });
}

/// `factory(queue)`, which is any context manager.
class PythonHook final : public Hook {
public:
  PythonHook(nb::handle factory, const Queue &queue)
      : factory(factory), queue(queue) {}

  void enter() override {
    callHook([&] {
      nb::object stack = import("contextlib", "ExitStack")();
      exits = share(stack);
      ScopeStack before = getScopeStack();
      attached = toProvider(stack.attr("enter_context")(factory(queue)));
      if (getScopeStack() != before) {
        stack.attr("close")();
        throw Error("a hook must leave any device scope that it enters before "
                    "it yields");
      }
    });
  }

  void exit(const std::exception_ptr &error) override {
    callHook([&] {
      nb::object leave = nb::handle(exits.get()).attr("__exit__");
      if (!error)
        return void(leave(nb::none(), nb::none(), nb::none()));
      nb::object raised = toException(error);
      leave(raised.type(), raised, raised.attr("__traceback__"));
    });
  }

  std::shared_ptr<Provider> provider() override { return attached; }

private:
  /// Only `enter` uses it.
  nb::handle factory;
  Queue queue;
  Reference exits;
  std::shared_ptr<Provider> attached;
};

Queue enter(nb::handle owner, nb::handle where, const nb::tuple &factories) {
  Placement on = toPlacement(where);
  std::vector<HookFactory> hooks;
  for (nb::handle factory : factories)
    hooks.emplace_back([factory](const Queue &queue) {
      return std::make_unique<PythonHook>(factory, queue);
    });
  nb::object outer = currentFrame();
  try {
    Queue queue = callRuntime([&] { return enterScope(on, hooks); });
    pushFrame(owner, outer);
    return queue;
  } catch (...) {
    setFrame(outer);
    throw;
  }
}

void leave(nb::handle owner, nb::handle raised) {
  nb::object frame = currentFrame();
  if (frame.is_none() || !nb::inst_ptr<Frame>(frame)->owner.is(owner))
    throw Error("a device scope must be left by the thread or task that "
                "entered it, after the scopes inside it");
  nb::handle outer = nb::inst_ptr<Frame>(frame)->outer;
  std::exception_ptr error;
  if (!raised.is_none())
    error = std::make_exception_ptr(PythonException(raised));
  // One Ctrl-C is enough, even if it came while the work ran in the background.
  std::function<void(Progress)> cancel;
  if (PyErr_GivenExceptionMatches(raised.ptr(), PyExc_KeyboardInterrupt))
    cancel = [&](Progress) { std::rethrow_exception(error); };
  try {
    callRuntime([&] { exitScope(error); }, cancel);
  } catch (...) {
    setFrame(outer);
    throw;
  }
  setFrame(outer);
}

/// Another extension's C++ calls the runtime without passing through here.
void refreshForOtherExtensions() {
  if (liveTaskScopes == 0 && isPythonThread())
    callPython([] { TaskScopes scopes; });
}

} // namespace

TaskScopes::TaskScopes() {
  nb::object frame = currentFrame();
  const ScopeStack &stack = stackOf(frame);
  if (std::exchange(adopted, stack.get()) != stack.get())
    setScopeStack(stack);
  ++liveTaskScopes;
}

TaskScopes::~TaskScopes() { --liveTaskScopes; }

void bindScopes(nb::module_ &module) {
  nb::object variable = import("contextvars", "ContextVar")(
      "kybos.scopes", "default"_a = nb::none());
  getVariable = nb::getattr(variable, "get").release();
  setVariable = nb::getattr(variable, "set").release();
  nb::class_<Frame> frame(module, "_Frame");
  setScopeRefresher(refreshForOtherExtensions);

  module.def("enter_scope", enter, "owner"_a, "where"_a, "factories"_a,
             nb::sig("def enter_scope(owner: object, where: object, factories: "
                     "tuple[object, ...]) -> Queue"));
  module.def("exit_scope", leave, "owner"_a, "error"_a.none());
  module.def(
      "get_current_queue", [] { return callRuntime(getCurrentQueue); },
      "The innermost scope's queue, else the global one.");
  module.def(
      "get_num_activated_queues",
      [] {
        TaskScopes scopes;
        return getNumActivatedQueues();
      },
      "How many device scopes this thread or task is in.");
  module.def(
      "set_global_queue",
      [](const Where &device) { setGlobalQueue(toPlacement(device)); },
      "device"_a,
      R"(Sets the queue that every thread uses outside any scope. It starts on
`KYBOS_DEVICE`, or else on `native:cpu:0`.

Args:
    device: A selector, a `Device` or a `Queue`.

Example:
    >>> kb.set_global_queue("native"))");
}

} // namespace kybos::python

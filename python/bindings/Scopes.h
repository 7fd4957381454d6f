// The runtime keeps a stack of scopes for each thread, and Python needs one for
// each asyncio task. A context variable holds it, and calls copy it over.

#ifndef KYBOS_PYTHON_SCOPES_H
#define KYBOS_PYTHON_SCOPES_H

namespace kybos::python {

/// While it lives, the thread is in the scopes of the task that is running.
/// Make one with the GIL.
class TaskScopes {
public:
  TaskScopes();
  TaskScopes(const TaskScopes &) = delete;
  TaskScopes &operator=(const TaskScopes &) = delete;
  ~TaskScopes();
};

} // namespace kybos::python

#endif // KYBOS_PYTHON_SCOPES_H

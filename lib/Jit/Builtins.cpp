#include "Builtins.h"

#include "kybos/Jit/Jit.h"

#include <atomic>

namespace kybos {

namespace {
struct Builtin {
  std::string name;
  Program program;
  const Builtin *next;
};
} // namespace

Program getBuiltin(const std::string &name,
                   const std::function<std::string()> &makeSource) {
  // A list that only grows needs no lock, which a fork could leave held.
  static std::atomic<const Builtin *> newest;
  for (const Builtin *known = newest; known; known = known->next)
    if (known->name == name)
      return known->program;
  auto *added =
      new Builtin{name, parseProgram(makeSource(), "<" + name + ">"), newest};
  while (!newest.compare_exchange_weak(added->next, added))
    continue;
  return added->program;
}

} // namespace kybos

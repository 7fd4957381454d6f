#include "Builtins.h"

#include "kybos/Jit/Jit.h"
#include "kybos/Runtime/Distribution.h"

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

static std::string withElement(std::string text, DType element) {
  constexpr std::string_view alias = "\n!element = ";
  size_t type = text.find(alias) + alias.size();
  return text.replace(type, text.find('\n', type) - type, mlirType(element));
}

Program getBuiltin(const std::string &name, std::string_view text,
                   std::optional<DType> element) {
  return getBuiltin(name, [&] {
    std::string source(text);
    return element ? withElement(std::move(source), *element) : source;
  });
}

} // namespace kybos

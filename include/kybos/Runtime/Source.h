// The text of a program.

#ifndef KYBOS_RUNTIME_SOURCE_H
#define KYBOS_RUNTIME_SOURCE_H

#include <string>

namespace kybos {

/// What providers may compile. The runtime does not read it.
struct Source {
  std::string name;
  std::string text;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_SOURCE_H

// The text of a program.

#ifndef KYBOS_RUNTIME_SOURCE_H
#define KYBOS_RUNTIME_SOURCE_H

#include "kybos/Runtime/Signature.h"

namespace kybos {

/// What providers may compile. The runtime does not read it.
struct Source {
  std::string name;
  std::string text;
  /// The engine of every fill, and of every kernel that takes a stream,
  /// whatever the text says.
  // The braces spare a warning where a list of initializers ends before this.
  // NOLINTNEXTLINE(readability-redundant-member-init)
  std::optional<Engine> engine{};
};

} // namespace kybos

#endif // KYBOS_RUNTIME_SOURCE_H

// Telling gdb and perf about compiled code: docs/debugging.md.

#ifndef KYBOS_PROCESS_SYMBOLS_H
#define KYBOS_PROCESS_SYMBOLS_H

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace kybos::detail {

/// A function, where it lies in memory.
struct Symbol {
  std::string name;
  std::span<const std::byte> instructions;
  /// Its `.eh_frame` section, or nothing.
  std::span<const std::byte> unwindTable;
};

/// Whether KYBOS_SYMBOLS names a tool. ValueError if it names an unknown one.
bool areSymbolsWanted();

/// Tells those tools. `memory` is kept for ever, as a profile could not tell
/// apart two functions that had one address.
void announce(const Symbol &symbol, std::shared_ptr<void> memory);

/// An ELF file that describes the function, and holds none of its code.
std::string makeSymbolFile(const Symbol &symbol);

} // namespace kybos::detail

#endif // KYBOS_PROCESS_SYMBOLS_H

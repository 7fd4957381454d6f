// gdb's interface for JITs, which is two symbols of fixed names. gdb needs them
// exported, and finds a pair in each library that has one. GPU drivers have
// theirs, and would bind to ours if the runtime exported it. So this is a
// library of its own, which Symbols.cpp opens with RTLD_LOCAL.

#include <cstdint>

namespace {

struct Entry {
  Entry *next;
  Entry *previous;
  const char *file;
  uint64_t size;
};

enum Action : uint32_t { NoAction, Register }; // NOLINT(performance-enum-size)

} // namespace

struct JitDescriptor {
  uint32_t version;
  uint32_t action;
  void *relevant;
  void *first;
};

// Protected, so that this file never binds to a driver's pair either.
#pragma GCC visibility push(protected)
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

JitDescriptor __jit_debug_descriptor{1, NoAction, nullptr, nullptr};

/// gdb keeps a breakpoint here.
[[gnu::noinline]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}

/// `file` is an ELF file that lives for ever. One thread may call at a time.
void kybosTellGdb(const char *file, uint64_t size) {
  auto *first = static_cast<Entry *>(__jit_debug_descriptor.first);
  auto *entry = new Entry{first, nullptr, file, size};
  if (first)
    first->previous = entry;
  __jit_debug_descriptor = {1, Register, entry, entry};
  __jit_debug_register_code();
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#pragma GCC visibility pop

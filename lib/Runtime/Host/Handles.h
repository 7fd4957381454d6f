// The objects that a host program holds by number.

#ifndef KYBOS_LIB_RUNTIME_HOST_HANDLES_H
#define KYBOS_LIB_RUNTIME_HOST_HANDLES_H

#include "kybos/Runtime/Bank.h"
#include "kybos/Runtime/Generator.h"
#include "kybos/Runtime/Tally.h"

#include <unordered_map>
#include <variant>

namespace kybos::detail {

using HostObject =
    std::variant<Device, Queue, Event, Generator, Array, Tally, Bank>;

/// What a failed program still holds goes with the table.
class Handles {
public:
  uint64_t add(HostObject object) {
    entries.emplace(++last, Entry{std::move(object)});
    return last;
  }
  void retain(uint64_t handle) { ++entries.at(handle).count; }
  void release(uint64_t handle) {
    if (--entries.at(handle).count == 0)
      entries.erase(handle);
  }

  const HostObject &at(uint64_t handle) const {
    return entries.at(handle).object;
  }
  template <typename T>
  const T &get(uint64_t handle) const {
    return std::get<T>(at(handle));
  }

private:
  struct Entry {
    HostObject object;
    size_t count = 1;
  };
  std::unordered_map<uint64_t, Entry> entries;
  uint64_t last = 0;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_HOST_HANDLES_H

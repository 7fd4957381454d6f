// The runtime's way into the public handles, each of which points to a state.

#ifndef KYBOS_LIB_RUNTIME_SUPPORT_ACCESS_H
#define KYBOS_LIB_RUNTIME_SUPPORT_ACCESS_H

#include <cstdint>
#include <utility>

namespace kybos::detail {

struct Access {
  template <typename Handle>
  static auto &state(const Handle &handle) {
    return *handle.state;
  }
  template <typename Handle>
  static auto &pointer(Handle &handle) {
    return handle.state;
  }
  template <typename Handle, typename... Parts>
  static Handle make(Parts &&...parts) {
    return Handle(std::forward<Parts>(parts)...);
  }
  /// The layout of `view`, at an offset in the memory of `home`.
  template <typename View>
  static View moveView(View view, const View &home, int64_t offset) {
    view.state = home.state;
    view.start = offset;
    return view;
  }
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SUPPORT_ACCESS_H

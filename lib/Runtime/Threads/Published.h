// A value that threads share and seldom replace.

#ifndef KYBOS_LIB_RUNTIME_THREADS_PUBLISHED_H
#define KYBOS_LIB_RUNTIME_THREADS_PUBLISHED_H

#include "Threads/Locks.h"

#include <memory>

namespace kybos::detail {

/// Values are made and destroyed outside the lock, so they may run any code and
/// a fork never finds one half made.
template <typename T>
class Published {
public:
  using Pointer = std::shared_ptr<const T>;

  Pointer get() const {
    std::lock_guard lock(mutexFor(this));
    return value;
  }

  /// Threads may race to make the value; all get the winner's.
  template <typename Make>
  Pointer getOrMake(Make make) {
    if (Pointer present = get())
      return present;
    Pointer made = std::make_shared<const T>(make());
    std::lock_guard lock(mutexFor(this));
    if (!value)
      value = made;
    return value;
  }

  void set(T replacement) {
    Pointer made = std::make_shared<const T>(std::move(replacement));
    std::lock_guard lock(mutexFor(this));
    value.swap(made);
  }

  /// Applies `edit` to a copy, again if another thread got in between.
  template <typename Edit>
  void update(Edit edit) {
    while (true) {
      Pointer seen = get();
      auto copy = seen ? std::make_shared<T>(*seen) : std::make_shared<T>();
      edit(*copy);
      std::lock_guard lock(mutexFor(this));
      if (value == seen) {
        value = std::move(copy);
        return;
      }
    }
  }

private:
  Pointer value;
};

/// A global that needs no guard to start and is never destroyed, since workers
/// and other libraries' destructors may use it during exit.
template <typename T>
union Immortal {
  constexpr Immortal() : object() {}
  ~Immortal() {}
  T *operator->() { return &object; }

  T object;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_THREADS_PUBLISHED_H

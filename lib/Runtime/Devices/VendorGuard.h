// When a vendor's library may be called. It has threads and locks of its own,
// so it hangs in a forked child, and it is torn down while the process exits.

#ifndef KYBOS_LIB_RUNTIME_DEVICES_VENDORGUARD_H
#define KYBOS_LIB_RUNTIME_DEVICES_VENDORGUARD_H

#include "kybos/Runtime/Selector.h"

#include <memory>

namespace kybos::detail {

/// Call this before the backend's first call to its library. `action` ends the
/// sentence "the parent opened it when it ...".
void claimBackend(Backend backend, std::string_view action);
/// Whether an ancestor of this process has claimed the backend.
bool isInherited(Backend backend);
/// DeviceError if it has.
void refuseIfInherited(Backend backend);

/// Exit handlers run in reverse, so call this after a library may have added
/// its own. Work in flight then stops before they run, and a forked child ends
/// without running them.
void guardExit();

/// Whether the process's exit has reached that handler.
bool isProcessExiting();
/// Adds to the count of waits that were given up while their device went on.
/// With any, an exit ends the process before a library can wait for them.
void countAbandonedWaits(int change);

/// A stretch of calls to a backend's library, which an exit waits for.
class VendorCalls {
public:
  /// Throws if the library may not be called.
  explicit VendorCalls(Backend backend);
  VendorCalls(const VendorCalls &) = delete;
  VendorCalls &operator=(const VendorCalls &) = delete;
  ~VendorCalls();

private:
  Backend backend;
};

/// Calls `destroy(object)` if the library may be called, and else leaks.
void destroyIfCallable(Backend backend, void *object,
                       void (*destroy)(void *)) noexcept;

struct VendorDeleter {
  template <typename T>
  void operator()(T *object) const noexcept {
    destroyIfCallable(backend, object,
                      [](void *erased) { delete static_cast<T *>(erased); });
  }
  Backend backend;
};

/// Owns an object whose destructor calls a backend's library.
template <typename T>
using VendorPointer = std::unique_ptr<T, VendorDeleter>;

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DEVICES_VENDORGUARD_H

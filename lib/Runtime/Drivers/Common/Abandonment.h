// No GPU can stop in the middle of an item. When someone must not wait for one,
// its device is left to itself until the item ends.

#ifndef KYBOS_LIB_RUNTIME_DRIVERS_COMMON_ABANDONMENT_H
#define KYBOS_LIB_RUNTIME_DRIVERS_COMMON_ABANDONMENT_H

#include "Drivers/Common/Gpu.h"

#include <mutex>

namespace kybos::detail {

class Abandonment {
public:
  /// What a stream's watch throws.
  struct GivenUp {};

  /// For what the device may be using. It also obeys VendorDeleter's rules.
  struct Deleter {
    template <typename T>
    void operator()(T *object) const noexcept {
      owner->destroy(object,
                     [](void *erased) { delete static_cast<T *>(erased); });
    }
    Abandonment *owner;
  };

  /// `title` names the device in messages.
  Abandonment(Backend backend, std::string title)
      : backend(backend), title(std::move(title)) {}

  /// Gives up a while after an interrupt or an exit has cancelled the work.
  static std::function<void()> watchOver(const LaunchControl &control);

  /// Takes a stream whose watch has given up, says so, and throws DeviceError.
  [[noreturn]] void abandon(std::unique_ptr<GpuStream> stream);
  /// DeviceError until the work of all such streams is over.
  void refuseUse() const;

private:
  using Destroy = void (*)(void *);

  void destroy(void *object, Destroy function) noexcept;
  void recover();
  std::string explain() const;

  const Backend backend;
  const std::string title;
  std::mutex mutex;
  std::atomic<int> streams{0};
  /// What was dropped meanwhile. Freeing memory would wait for the device.
  std::vector<std::pair<void *, Destroy>> dropped;
};

/// `runInterruptibly` for a vendor's call, which nothing can stop. If it is
/// left behind, an exit does not wait for it.
void callOrAbandon(std::function<void()> call);

template <typename T>
using DevicePointer = std::unique_ptr<T, Abandonment::Deleter>;

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DRIVERS_COMMON_ABANDONMENT_H

// Stands for another library that uses the runtime. Tests load it by ctypes.

#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Scope.h"

using namespace kybos;

namespace {

std::optional<HookRegistration> registration;

class ListedDevice final : public DeviceDriver {
public:
  explicit ListedDevice(DeviceType type) : facts{"listed only", type} {}
  const DeviceProperties &properties() const override { return facts; }
  std::unique_ptr<Memory> allocate(size_t, bool) override {
    throw OutOfMemoryError("it has no memory");
  }
  std::shared_ptr<Executable> load(const Code &) override {
    throw DeviceError("it runs nothing");
  }

private:
  DeviceProperties facts;
};

} // namespace

extern "C" {

/// Tests tell queues apart by their thread counts.
unsigned currentThreads() { return getCurrentQueue().threads(); }

/// Null removes the hook.
void setHook(void (*report)(unsigned threads)) {
  registration.reset();
  if (report)
    registration.emplace([report](const Queue &queue) {
      report(queue.threads());
      return nullptr;
    });
}

void addBackend(const char *name) {
  registerBackend({name, {DeviceType::Gpu, DeviceType::Accelerator}},
                  [] { return Discovery(); });
}

void listDevices(const char *backend, int gpus, int accelerators) {
  registerDriver(*Selector(backend).fixedBackend(), [=] {
    Discovery found;
    for (int i = 0; i < gpus + accelerators; ++i)
      found.devices.push_back(std::make_unique<ListedDevice>(
          i < gpus ? DeviceType::Gpu : DeviceType::Accelerator));
    return found;
  });
}
}

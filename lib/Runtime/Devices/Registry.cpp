#include "Devices/Registry.h"

#include "Contract/Backends.h"
#include "Devices/VendorGuard.h"
#include "Support/Text.h"
#include "Threads/Published.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Exceptions.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

struct Driver {
  Published<std::function<Discovery()>> discover;
  Published<OpenBackend> opened;
  /// Taken only in the process that has claimed the backend.
  std::mutex opening;
};

constinit Immortal<PerBackend<Driver>> drivers;
constinit Immortal<Published<Tiers>> tiers;

/// Lower is better.
auto rankOf(Tier tier) {
  constexpr std::array bestFirst{DeviceType::Gpu, DeviceType::Accelerator,
                                 DeviceType::Cpu};
  return std::tuple(std::ranges::find(bestFirst, tier.type) - bestFirst.begin(),
                    -int64_t{descriptorOf(tier.backend).priority},
                    tier.backend);
}

OpenBackend discover(Backend backend) {
  // Threads that a vendor's library starts inherit the modes.
  DefaultFloatModes modes;
  Discovery found = (*drivers.object[backend].discover.get())();
  OpenBackend opened{{}, std::move(found.unusable)};
  // An outside driver is written before its backend has a value.
  for (UnusableDevice &device : opened.unusable)
    device.backend = backend;
  for (std::unique_ptr<DeviceDriver> &device : found.devices) {
    const DeviceProperties &properties = device->properties();
    if (std::ranges::count(descriptorOf(backend).types, properties.type) != 0)
      opened.drivers.push_back(std::move(device));
    else
      opened.unusable.push_back(
          {backend, properties.name,
           concat("its type is ", toString(properties.type),
                  ", which its backend's descriptor does not list")});
  }
  return opened;
}

void requireCallable(const std::function<Discovery()> &discover) {
  if (!discover)
    throw ValueError("a backend needs a function that discovers its devices");
}

} // namespace

std::shared_ptr<const Tiers> detail::rankedTiers() { return tiers->get(); }

const OpenBackend &detail::openBackend(Backend backend,
                                       std::string (*action)()) {
  Driver &driver = drivers.object[backend];
  if (auto present = driver.opened.get())
    return *present;
  bool hasVendorLibrary = backend != Backend::Native;
  std::unique_lock lock(driver.opening, std::defer_lock);
  if (hasVendorLibrary) {
    claimBackend(backend, action());
    if (!isInherited(backend))
      lock.lock();
  }
  return *driver.opened.getOrMake([&]() -> OpenBackend {
    try {
      // The fork may have come while another thread was in here.
      refuseIfInherited(backend);
      OpenBackend opened = discover(backend);
      if (hasVendorLibrary)
        guardExit();
      return opened;
    } catch (const DeviceError &error) {
      return {{}, {{backend, "", error.what()}}};
    }
  });
}

void kybos::registerDriver(Backend backend,
                           std::function<Discovery()> discover) {
  const BackendDescriptor &descriptor = descriptorOf(backend);
  requireCallable(discover);
  Driver &driver = drivers.object[backend];
  if (driver.opened.get())
    throw ValueError(concat("the ", descriptor.name,
                            " backend is already open; register its driver "
                            "before listing or selecting devices"));
  driver.discover.set(std::move(discover));
  // Last, as another thread may open the backend once it is listed.
  tiers->update([&](Tiers &all) {
    for (DeviceType type : descriptor.types)
      if (Tier tier{backend, type}; std::ranges::count(all, tier) == 0)
        all.push_back(tier);
    std::ranges::sort(all, {}, rankOf);
  });
}

Backend kybos::registerBackend(const BackendDescriptor &descriptor,
                               std::function<Discovery()> discover) {
  requireCallable(discover);
  Backend backend = addBackend(descriptor);
  registerDriver(backend, std::move(discover));
  return backend;
}

// Each backend's driver, and the devices that it finds.

#ifndef KYBOS_LIB_RUNTIME_DEVICES_REGISTRY_H
#define KYBOS_LIB_RUNTIME_DEVICES_REGISTRY_H

#include "kybos/Runtime/Driver.h"

namespace kybos::detail {

/// The devices of one type on one backend.
struct Tier {
  Backend backend;
  DeviceType type;

  bool operator==(const Tier &) const = default;
};
using Tiers = std::vector<Tier>;

/// Of every backend that has a driver, best first. This opens none.
std::shared_ptr<const Tiers> rankedTiers();

struct OpenBackend {
  std::vector<std::shared_ptr<DeviceDriver>> drivers;
  std::vector<UnusableDevice> unusable;
};

/// The first call discovers the devices, and asks `action` why: it ends the
/// sentence "the parent opened it when it ...".
const OpenBackend &openBackend(Backend backend, std::string (*action)());

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_DEVICES_REGISTRY_H

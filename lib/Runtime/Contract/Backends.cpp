#include "Contract/Backends.h"

#include "Support/Text.h"
#include "Threads/Published.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/NativeWidths.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// In the order of the enum.
std::vector<BackendDescriptor> ownBackends() {
  using enum DeviceType;
  return {
      {.name = "native",
       .types = {Cpu},
       .targets = {"x86_64-avx512", "x86_64-avx2", "x86_64-sse",
                   "x86_64-scalar", "aarch64-neon", "aarch64-scalar"},
       .priority = 300,
       .dlpackDeviceType = 1},
      {.name = "vulkan",
       .types = {Gpu, Accelerator, Cpu},
       .targets = {std::string(abi::vulkanTarget)},
       .priority = 200,
       .dlpackDeviceType = 7},
      {.name = "opencl",
       .types = {Gpu, Accelerator, Cpu},
       .targets = {std::string(abi::openClTarget)},
       .priority = 100,
       .dlpackDeviceType = 4},
      {.name = "cuda",
       .types = {Gpu},
       .targets = {std::string(abi::cudaTarget)},
       .priority = 400,
       .dlpackDeviceType = 2},
  };
}

/// A copy shares the descriptors, so none of them ever moves.
struct Registry {
  Registry() {
    for (const BackendDescriptor &descriptor : ownBackends())
      add(descriptor);
  }

  Backend add(const BackendDescriptor &descriptor) {
    descriptors.push_back(std::make_shared<BackendDescriptor>(descriptor));
    return static_cast<Backend>(descriptors.size() - 1);
  }

  std::optional<Backend> find(std::string_view name) const {
    for (size_t i = 0; i < descriptors.size(); ++i)
      if (descriptors[i]->name == name)
        return static_cast<Backend>(i);
    return std::nullopt;
  }

  std::vector<std::shared_ptr<const BackendDescriptor>> descriptors;
};
constinit Immortal<Published<Registry>> registry;

std::shared_ptr<const Registry> registered() {
  return registry->getOrMake([] { return Registry(); });
}

bool isWord(std::string_view name) {
  return name.find_first_of("abcdefghijklmnopqrstuvwxyz") == 0 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
             std::string_view::npos;
}

} // namespace

bool BackendDescriptor::runs(std::string_view target) const {
  return std::ranges::count(targets, fullTargetOf(target)) != 0;
}

std::optional<Backend> detail::findBackend(std::string_view name) {
  return registered()->find(name);
}

Backend detail::addBackend(const BackendDescriptor &descriptor) {
  auto require = [&](bool holds, std::string_view problem) {
    if (!holds)
      throw ValueError(concat("cannot register the backend '", descriptor.name,
                              "': ", problem));
  };
  require(isWord(descriptor.name),
          "a name is a lower-case letter, then those, digits or `_`");
  require(std::ranges::count(typeWords, descriptor.name) == 0,
          "that is the name of a device type");
  require(!descriptor.types.empty(), "it lists no type of device");
  for (DeviceType type : descriptor.types)
    require(static_cast<size_t>(type) < typeCount, "it lists an unknown type");
  Backend added{};
  registry->update([&](Registry &all) {
    require(!all.find(descriptor.name),
            "there is one of that name; `registerDriver` replaces its driver");
    require(all.descriptors.size() < maxBackends,
            concat("there can be at most ", maxBackends));
    added = all.add(descriptor);
  });
  return added;
}

std::vector<Backend> kybos::backends() {
  std::vector<Backend> all(registered()->descriptors.size());
  for (size_t i = 0; i < all.size(); ++i)
    all[i] = static_cast<Backend>(i);
  return all;
}

const BackendDescriptor &kybos::descriptorOf(Backend backend) {
  auto all = registered();
  auto number = static_cast<size_t>(backend);
  if (number >= all->descriptors.size())
    throw ValueError(
        concat("there is no backend number ", number,
               "; `registerBackend` adds one and gives its value"));
  return *all->descriptors[number];
}

std::string_view kybos::toString(Backend backend) {
  return descriptorOf(backend).name;
}

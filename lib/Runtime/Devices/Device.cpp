#include "kybos/Runtime/Device.h"

#include "Devices/ProcessGuard.h"
#include "Drivers/CUDA/CudaDriver.h"
#include "Drivers/Native/NativeDriver.h"
#include "Drivers/OpenCL/OpenCLDriver.h"
#include "Drivers/Vulkan/VulkanDriver.h"
#include "State.h"
#include "Support/FloatModes.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr std::array allBackends{Backend::Cuda, Backend::Native,
                                 Backend::Vulkan, Backend::OpenCL};

/// Devices of one type on one backend.
struct Group {
  Backend backend;
  DeviceType type;
};

/// Best first. Selection walks this list and opens only the backends it needs.
constexpr auto groups = std::to_array<Group>({
    {Backend::Cuda, DeviceType::Gpu},
    {Backend::Vulkan, DeviceType::Gpu},
    {Backend::OpenCL, DeviceType::Gpu},
    {Backend::Vulkan, DeviceType::Accelerator},
    {Backend::OpenCL, DeviceType::Accelerator},
    {Backend::Native, DeviceType::Cpu},
    {Backend::Vulkan, DeviceType::Cpu},
    {Backend::OpenCL, DeviceType::Cpu},
});

struct OpenBackend {
  std::vector<std::shared_ptr<DeviceDriver>> drivers;
  std::vector<UnusableDevice> unusable;
};

using DeviceStates = std::vector<std::unique_ptr<DeviceState>>;

struct Registry {
  std::array<Published<std::function<Discovery()>>, allBackends.size()>
      discover;
  std::array<Published<OpenBackend>, allBackends.size()> opened;
  std::array<Published<DeviceStates>, groups.size()> visible;
  Published<Selector> mask;
  /// Taken only in the process that has claimed the backend.
  std::array<std::mutex, allBackends.size()> opening;
};

constinit Immortal<Registry> registry;

/// The public call that this thread is in, to say why a backend was opened.
class Query {
public:
  explicit Query(const char *action, const Selector *selector = nullptr)
      : action(action), selector(selector) {
    if (!outermost)
      outermost = this;
  }
  Query(const Query &) = delete;
  Query &operator=(const Query &) = delete;
  ~Query() {
    if (outermost == this)
      outermost = nullptr;
  }

  static std::string describe() {
    const Selector *selector = outermost->selector;
    return selector && !selector->str().empty()
               ? concat(outermost->action, " by '", selector->str(), "'")
               : outermost->action;
  }

private:
  static inline thread_local const Query *outermost = nullptr;
  const char *action;
  const Selector *selector;
};

Discovery discover(Backend backend) {
  // Threads that a vendor's library starts inherit the modes.
  DefaultFloatModes modes;
  if (auto registered = registry->discover[size_t(backend)].get())
    return (*registered)();
  switch (backend) {
  case Backend::Native:
    return discoverNativeDevices();
  case Backend::Vulkan:
    return discoverVulkanDevices();
  case Backend::OpenCL:
    return discoverOpenCLDevices();
  case Backend::Cuda:
    break;
  }
  return discoverCudaDevices();
}

const OpenBackend &open(Backend backend) {
  Published<OpenBackend> &opened = registry->opened[size_t(backend)];
  if (auto present = opened.get())
    return *present;
  std::unique_lock lock(registry->opening[size_t(backend)], std::defer_lock);
  if (backend != Backend::Native) {
    claimBackend(backend, Query::describe());
    if (!isInherited(backend))
      lock.lock();
  }
  return *opened.getOrMake([&]() -> OpenBackend {
    try {
      // The fork may have come while another thread was in here.
      refuseIfInherited(backend);
      auto [drivers, unusable] = discover(backend);
      if (backend != Backend::Native)
        guardExit();
      return {{std::make_move_iterator(drivers.begin()),
               std::make_move_iterator(drivers.end())},
              std::move(unusable)};
    } catch (const DeviceError &error) {
      return {{}, {{backend, "", error.what()}}};
    }
  });
}

std::vector<std::shared_ptr<DeviceDriver>> foundIn(size_t group) {
  auto drivers = open(groups[group].backend).drivers;
  std::erase_if(drivers, [&](const auto &driver) {
    return driver->properties().type != groups[group].type;
  });
  return drivers;
}

bool admits(const Selector::Filter &filter, size_t group) {
  return filter.admits(groups[group].backend, groups[group].type);
}

bool admits(const Selector &selector, size_t group) {
  return std::ranges::any_of(selector.filters(), [&](const auto &filter) {
    return admits(filter, group);
  });
}

/// The places in `list(group)` of the devices that `selector` matches.
template <typename List>
std::vector<size_t> match(const Selector &selector, size_t group, List list) {
  if (!admits(selector, group))
    return {};
  auto matches = [&](const Selector::Filter &filter, size_t index) {
    if (!admits(filter, group) || !filter.index)
      return admits(filter, group);
    for (size_t better = 0; better < group; ++better)
      if (admits(filter, better))
        index += list(better).size();
    return index == *filter.index;
  };
  std::vector<size_t> places;
  for (size_t place = 0, count = list(group).size(); place < count; ++place)
    if (std::ranges::any_of(selector.filters(), [&](const auto &filter) {
          return matches(filter, place);
        }))
      places.push_back(place);
  return places;
}

const Selector &mask() {
  return *registry->mask.getOrMake([] {
    std::optional<std::string> text = getEnvironment("KYBOS_VISIBLE_DEVICES");
    try {
      return text ? Selector(*text) : Selector();
    } catch (const ValueError &error) {
      throw ValueError(concat("KYBOS_VISIBLE_DEVICES: ", error.what()));
    }
  });
}

const DeviceStates &visibleIn(size_t group) {
  return *registry->visible[group].getOrMake([&] {
    auto [backend, type] = groups[group];
    DeviceStates states;
    for (size_t place : match(mask(), group, foundIn))
      states.push_back(std::make_unique<DeviceState>(DeviceState{
          backend, foundIn(group)[place],
          concat(toString(backend), ":", toString(type), ":", states.size())}));
    return states;
  });
}

std::string explainNoMatch(const Selector &selector) {
  std::vector<std::string> causes;
  for (const Selector::Filter &filter : selector.filters())
    if (!filter.reservedWord.empty())
      causes.push_back(
          concat("Kybos does not support '", filter.reservedWord, "'"));
  for (const UnusableDevice &device : unusableDevices())
    for (size_t group = 0; group < groups.size(); ++group)
      if (groups[group].backend == device.backend && admits(selector, group)) {
        causes.push_back(device.name.empty()
                             ? device.reason
                             : concat(device.name, ": ", device.reason));
        break;
      }
  if (!mask().str().empty())
    causes.push_back(concat("KYBOS_VISIBLE_DEVICES is '", mask().str(), "'"));

  std::vector<std::string> available;
  for (const Device &device : devices())
    available.push_back(device.filterString());
  return concat("no device matches '", selector.str(), "'",
                causes.empty() ? "" : ": ", join(causes, "; "),
                "\navailable: ", available.empty() ? "none" : join(available));
}

DeviceState &findBest(const Selector &selector) {
  Query query("selected a device", &selector);
  for (size_t group = 0; group < groups.size(); ++group)
    if (auto places = match(selector, group, visibleIn); !places.empty())
      return *visibleIn(group)[places.front()];
  throw DeviceError(explainNoMatch(selector));
}

} // namespace

Device::Device(const Selector &selector) : state(&findBest(selector)) {}

const DeviceProperties &Device::properties() const {
  return state->driver->properties();
}

Backend Device::backend() const { return state->backend; }
const std::string &Device::filterString() const { return state->filterString; }
DeviceDriver &Device::driver() const { return *state->driver; }

Queue Device::defaultQueue() const {
  return *state->defaultQueue.getOrMake([&] { return Queue(*this); });
}

std::vector<Device> kybos::devices(const Selector &selector) {
  Query query("listed devices", &selector);
  std::vector<Device> matching;
  for (size_t group = 0; group < groups.size(); ++group)
    for (size_t place : match(selector, group, visibleIn))
      matching.emplace_back(*visibleIn(group)[place]);
  return matching;
}

std::vector<UnusableDevice> kybos::unusableDevices() {
  Query query("listed unusable devices");
  std::vector<UnusableDevice> unusable;
  for (Backend backend : allBackends) {
    bool isVisible = false;
    for (size_t group = 0; group < groups.size(); ++group)
      isVisible |= groups[group].backend == backend && admits(mask(), group);
    if (isVisible)
      std::ranges::copy(open(backend).unusable, std::back_inserter(unusable));
  }
  return unusable;
}

size_t kybos::getDeviceCount(std::optional<DeviceType> type) {
  Query query("counted devices");
  for (size_t group = 0; group < groups.size(); ++group)
    if ((!type || type == groups[group].type) && !visibleIn(group).empty())
      return visibleIn(group).size();
  return 0;
}

size_t kybos::getDeviceCount(std::string_view type) {
  std::optional<DeviceType> known = parseDeviceType(type);
  return known ? getDeviceCount(known) : 0;
}

void kybos::registerDriver(Backend backend,
                           std::function<Discovery()> discover) {
  if (registry->opened[size_t(backend)].get())
    throw ValueError(concat("the ", toString(backend),
                            " backend is already open; register its driver "
                            "before listing or selecting devices"));
  registry->discover[size_t(backend)].set(std::move(discover));
}

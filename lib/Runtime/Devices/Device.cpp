// Selects devices. It walks the tiers from the best, and opens only the
// backends that a selector needs.

#include "kybos/Runtime/Device.h"

#include "Contract/Backends.h"
#include "Devices/DeviceState.h"
#include "Devices/Registry.h"
#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

using DeviceStates = std::vector<std::unique_ptr<DeviceState>>;

/// By backend and type.
constinit Immortal<PerBackend<std::array<Published<DeviceStates>, typeCount>>>
    visible;
constinit Immortal<Published<Selector>> visibilityMask;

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

std::vector<std::shared_ptr<DeviceDriver>> foundIn(Tier tier) {
  auto drivers = openBackend(tier.backend, Query::describe).drivers;
  std::erase_if(drivers, [&](const auto &driver) {
    return driver->properties().type != tier.type;
  });
  return drivers;
}

bool admits(const Selector::Filter &filter, Tier tier) {
  return filter.admits(tier.backend, tier.type);
}

bool admits(const Selector &selector, Tier tier) {
  return std::ranges::any_of(selector.filters(), [&](const auto &filter) {
    return admits(filter, tier);
  });
}

bool admits(const Selector &selector, Backend backend) {
  return std::ranges::any_of(descriptorOf(backend).types, [&](DeviceType type) {
    return admits(selector, Tier{backend, type});
  });
}

/// The places in `list(tier)` of the devices that `selector` matches.
template <typename List>
std::vector<size_t> match(const Selector &selector, Tier tier, List list) {
  if (!admits(selector, tier))
    return {};
  auto matches = [&](const Selector::Filter &filter, size_t index) {
    if (!admits(filter, tier) || !filter.index)
      return admits(filter, tier);
    auto tiers = rankedTiers();
    for (auto better = tiers->begin(); *better != tier; ++better)
      if (admits(filter, *better))
        index += list(*better).size();
    return index == *filter.index;
  };
  std::vector<size_t> places;
  for (size_t place = 0, count = list(tier).size(); place < count; ++place)
    if (std::ranges::any_of(selector.filters(), [&](const auto &filter) {
          return matches(filter, place);
        }))
      places.push_back(place);
  return places;
}

const Selector &mask() {
  return *visibilityMask->getOrMake([] {
    std::optional<std::string> text = getEnvironment("KYBOS_VISIBLE_DEVICES");
    try {
      return text ? Selector(*text) : Selector();
    } catch (const ValueError &error) {
      throw ValueError(concat("KYBOS_VISIBLE_DEVICES: ", error.what()));
    }
  });
}

const DeviceStates &visibleIn(Tier tier) {
  auto &known = visible.object[tier.backend][static_cast<size_t>(tier.type)];
  return *known.getOrMake([&] {
    DeviceStates states;
    for (size_t place : match(mask(), tier, foundIn))
      states.push_back(std::make_unique<DeviceState>(
          DeviceState{tier.backend, foundIn(tier)[place],
                      concat(toString(tier.backend), ":", toString(tier.type),
                             ":", states.size())}));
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
    if (admits(selector, device.backend))
      causes.push_back(device.name.empty()
                           ? device.reason
                           : concat(device.name, ": ", device.reason));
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
  for (auto tiers = rankedTiers(); Tier tier : *tiers)
    if (auto places = match(selector, tier, visibleIn); !places.empty())
      return *visibleIn(tier)[places.front()];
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

std::vector<Device> kybos::devices(const Selector &selector) {
  Query query("listed devices", &selector);
  std::vector<Device> matching;
  for (auto tiers = rankedTiers(); Tier tier : *tiers)
    for (size_t place : match(selector, tier, visibleIn))
      matching.emplace_back(*visibleIn(tier)[place]);
  return matching;
}

std::vector<UnusableDevice> kybos::unusableDevices() {
  Query query("listed unusable devices");
  std::vector<Backend> listed;
  for (auto tiers = rankedTiers(); Tier tier : *tiers)
    if (admits(mask(), tier) && std::ranges::count(listed, tier.backend) == 0)
      listed.push_back(tier.backend);
  std::ranges::sort(listed, {}, [](Backend backend) {
    return std::pair(-int64_t{descriptorOf(backend).priority}, backend);
  });
  std::vector<UnusableDevice> unusable;
  for (Backend backend : listed)
    std::ranges::copy(openBackend(backend, Query::describe).unusable,
                      std::back_inserter(unusable));
  return unusable;
}

size_t kybos::getDeviceCount(std::optional<DeviceType> type) {
  Query query("counted devices");
  for (auto tiers = rankedTiers(); Tier tier : *tiers)
    if ((!type || type == tier.type) && !visibleIn(tier).empty())
      return visibleIn(tier).size();
  return 0;
}

size_t kybos::getDeviceCount(std::string_view type) {
  std::optional<DeviceType> known = parseDeviceType(type);
  return known ? getDeviceCount(known) : 0;
}

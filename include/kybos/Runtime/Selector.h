// Filter strings that pick devices. Nothing here touches a driver.

#ifndef KYBOS_RUNTIME_SELECTOR_H
#define KYBOS_RUNTIME_SELECTOR_H

#include "kybos/Runtime/Backend.h"

#include <optional>

namespace kybos {

/// Nothing for a known type that no device has ("tpu"); ValueError for any
/// other word.
std::optional<DeviceType> parseDeviceType(std::string_view word);

/// `backend:type:index`, each part optional, with commas for a union.
class Selector {
public:
  struct Filter {
    std::optional<Backend> backend;
    std::optional<DeviceType> type;
    /// Counts the devices that match the other parts.
    std::optional<uint32_t> index;
    /// A word that is known but matches nothing, such as "hip".
    std::string_view reservedWord;

    bool admits(Backend backend, DeviceType type) const;
  };

  /// Matches every device.
  Selector() : alternatives(1) {}
  /// These throw ValueError if the text is malformed.
  Selector(const std::string &text);
  Selector(const char *text) : Selector(std::string(text)) {}
  static Selector parse(std::string_view text) { return std::string(text); }

  const std::vector<Filter> &filters() const { return alternatives; }
  /// The backend of every match on every machine, if the text fixes one.
  std::optional<Backend> fixedBackend() const;
  /// The text in lower case, without spaces.
  const std::string &str() const { return normalized; }

private:
  std::vector<Filter> alternatives;
  std::string normalized;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_SELECTOR_H

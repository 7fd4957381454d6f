#include "CommandLine.h"
#include "kybos/Runtime/Device.h"

#include <array>
#include <iomanip>
#include <iostream>

using namespace kybos;
using namespace kybos::tool;

static std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    std::array<char, 8> escape{c};
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
      std::snprintf(escape.data(), escape.size(), "\\u%04x", c);
    quoted += escape.data();
  }
  return quoted + '"';
}

template <typename Range, typename Show>
static std::string join(const Range &range, Show show) {
  std::string joined;
  for (const auto &element : range)
    joined += (joined.empty() ? "" : ", ") + show(element);
  return joined;
}

using Fields = std::vector<std::pair<std::string, std::string>>;

static std::string toJson(const Fields &fields) {
  return "{" +
         join(fields,
              [](const auto &field) {
                return quote(field.first) + ": " + field.second;
              }) +
         "}";
}

static std::string deviceJson(const Device &device) {
  const DeviceProperties &properties = device.properties();
  Fields details;
  for (const auto &[name, value] : properties.details)
    details.emplace_back(name, quote(value));
  return toJson({{"filter_string", quote(device.filterString())},
                 {"name", quote(device.name())},
                 {"backend", quote(toString(device.backend()))},
                 {"device_type", quote(toString(device.type()))},
                 {"targets", "[" + join(device.targets(), quote) + "]"},
                 {"compute_units", std::to_string(properties.computeUnits)},
                 {"memory_bytes", std::to_string(properties.memoryBytes)},
                 {"supports_f64", properties.supportsF64 ? "true" : "false"},
                 {"details", toJson(details)}});
}

static std::string unusableJson(const UnusableDevice &device) {
  return toJson({{"backend", quote(toString(device.backend))},
                 {"name", quote(device.name)},
                 {"reason", quote(device.reason)}});
}

static std::string summarize(const Device &device) {
  const DeviceProperties &properties = device.properties();
  std::string text;
  if (device.backend() == Backend::Native)
    text += "threads: " + std::to_string(properties.computeUnits) +
            "; Arm Compute Library: " +
            properties.details.at("arm_compute_library") + "; ";
  if (auto driver = properties.details.find("driver");
      driver != properties.details.end())
    text += "driver: " + driver->second + "; ";
  text += "memory: " + std::to_string(properties.memoryBytes >> 20) + " MiB; ";
  if (!properties.supportsF64)
    text += "no f64; ";
  return text + "targets: " + join(device.targets(), std::identity());
}

static void listDevices(const CommandLine &line) {
  if (!line.positionals.empty())
    throw Misuse("unexpected argument '" + line.positionals.front() + "'");
  if (line.has("--json")) {
    std::cout << toJson({{"devices", "[" + join(devices(), deviceJson) + "]"},
                         {"unusable",
                          "[" + join(unusableDevices(), unusableJson) + "]"}})
              << "\n";
    return;
  }
  constexpr int column = 16;
  for (const Device &device : devices())
    std::cout << std::left << std::setw(column) << device.filterString() << " "
              << device.name() << " (" << summarize(device) << ")\n";
  for (const UnusableDevice &device : unusableDevices())
    std::cout << std::left << std::setw(column) << toString(device.backend)
              << " " << device.name << (device.name.empty() ? "" : " ")
              << "cannot be used: " << device.reason << "\n";
}

Command tool::devicesCommand() {
  return {"devices",
          "[--json]",
          "List the usable devices, best first, and why others are not.",
          "  --json  print one JSON object\n",
          {{"--json", Takes::Nothing}},
          listDevices};
}

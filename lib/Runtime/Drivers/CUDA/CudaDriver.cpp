#include "Drivers/CUDA/CudaDriver.h"

#include "Drivers/CUDA/Context.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

using namespace kybos;
using namespace kybos::cuda;
using namespace kybos::detail;

/// That of the target's PTX.
static constexpr int oldestMajor = 6;

static std::string readText(const Library &api,
                            const decltype(Library::getName) &function,
                            DeviceId device) {
  std::array<char, 256> text{};
  api.call(function, text.data(), text.size() - 1, device);
  return text.data();
}

/// DeviceError if it cannot be used.
static GpuDescription describe(const Library &api, DeviceId device, int ordinal,
                               const std::string &name) {
  auto get = [&](Attribute attribute) {
    int value = 0;
    api.call(api.getAttribute, &value, attribute, device);
    return value;
  };
  std::string capability =
      concat(get(Attribute::Major), ".", get(Attribute::Minor));
  if (get(Attribute::Major) < oldestMajor)
    throw DeviceError(concat("its compute capability is ", capability,
                             ", below ", oldestMajor, ".0"));
  if (get(Attribute::ComputeMode) == ProhibitedMode)
    throw DeviceError("its compute mode is 'prohibited' (see nvidia-smi)");

  size_t memoryBytes = 0;
  api.call(api.getMemorySize, &memoryBytes, device);
  unsigned multiprocessors = get(Attribute::Multiprocessors);
  return {.backend = Backend::Cuda,
          .properties = {.name = name,
                         .type = DeviceType::Gpu,
                         .targets = {std::string(abi::cudaTarget)},
                         .computeUnits = multiprocessors,
                         .memoryBytes = memoryBytes,
                         .details = {{"driver", api.version()},
                                     {"compute_capability", capability},
                                     {"ordinal", concat(ordinal)},
                                     {"pci_bus_id",
                                      readText(api, api.getBusId, device)}}},
          .open =
              [=] {
                return std::make_unique<Context>(api, device, multiprocessors);
              },
          .saturatingItems =
              int64_t{multiprocessors} * get(Attribute::ResidentThreads),
          .maxAllocation = memoryBytes,
          .maxAllocationName = "all of its memory",
          .maxArgumentBytes = maxParameterBytes,
          .hostCopiesWait = false};
}

Discovery detail::discoverCudaDevices() {
  Library api;
  int count = 0;
  api.call(api.countDevices, &count);
  Discovery found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    std::string name = concat("CUDA device ", ordinal);
    try {
      DeviceId device = 0;
      api.call(api.getDevice, &device, ordinal);
      name = readText(api, api.getName, device);
      found.devices.push_back(
          makeGpuDriver(describe(api, device, ordinal, name)));
    } catch (const Error &error) {
      found.unusable.push_back({Backend::Cuda, name, error.what()});
    }
  }
  return found;
}

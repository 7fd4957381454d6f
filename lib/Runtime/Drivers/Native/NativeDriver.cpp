#include "Drivers/Native/NativeDriver.h"

#include "Arrays/ArrayMemory.h"
#include "Contract/HostTargets.h"
#include "Devices/DeviceState.h"
#include "Drivers/Native/NativeExecutable.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Matmul.h"
#include "kybos/System/Linux.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

class NativeDriver final : public DeviceDriver {
public:
  explicit NativeDriver(DeviceProperties facts) : facts(std::move(facts)) {}

  const DeviceProperties &properties() const override { return facts; }

  std::unique_ptr<Memory> allocate(size_t bytes, bool zeroed) override {
    return ProcessMemory::allocate(bytes, zeroed);
  }

  std::shared_ptr<Executable> load(const Code &code) override {
    return loadNativeCode(code);
  }

private:
  DeviceProperties facts;
};

std::optional<unsigned> getCountVariable(const char *name) {
  std::optional<std::string> text = getEnvironment(name);
  if (!text)
    return std::nullopt;
  std::optional<uint32_t> count = parseCount(*text);
  if (!count || *count == 0 || *count > maxThreads)
    throw ValueError(concat(name, " must be a number from 1 to ", maxThreads,
                            ", not '", *text, "'"));
  return count;
}

std::vector<std::string> chooseTargets() {
  std::vector<std::string> supported = supportedNativeTargets();
  std::optional<std::string> forced = getEnvironment("KYBOS_SIMD");
  if (!forced)
    return supported;
  std::vector<std::string_view> choices;
  for (const std::string &target : supported) {
    choices.push_back(std::string_view(target).substr(target.find('-') + 1));
    if (choices.back() == *forced)
      return {target};
  }
  throw ValueError(concat("KYBOS_SIMD is '", *forced,
                          "', but this CPU runs only ", join(choices)));
}

/// The ranks that mpirun starts on one machine share it, bound to cores or not.
unsigned countOwnCores() {
  unsigned ranks =
      getCountVariable("MPI_LOCALNRANKS")
          .value_or(getCountVariable("OMPI_COMM_WORLD_LOCAL_SIZE").value_or(1));
  unsigned cores = countUsableCores(0);
  return ranks == 1 ? cores
                    : std::clamp(countUsableCores(1) / ranks, 1U, cores);
}

} // namespace

Discovery detail::discoverNativeDevices() {
  unsigned threads =
      getCountVariable("KYBOS_NUM_THREADS").value_or(countOwnCores());
  unsigned parts = getCountVariable("KYBOS_CPU_DEVICES").value_or(1);
  DeviceProperties properties{
      readProcessorName().value_or(concat(hostArchitecture(), " CPU")),
      DeviceType::Cpu, chooseTargets()};
  properties.memoryBytes = physicalMemoryBytes();
  properties.details["arm_compute_library"] =
      computeLibraryVersion().value_or("off");
  Discovery found;
  for (unsigned part = 0; part < parts; ++part) {
    properties.computeUnits =
        std::max(threads / parts + (part < threads % parts), 1U);
    found.devices.push_back(std::make_unique<NativeDriver>(properties));
  }
  return found;
}

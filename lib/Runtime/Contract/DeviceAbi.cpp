#include "kybos/Runtime/DeviceAbi.h"

namespace kybos::abi {

std::vector<bool> memoryArguments(const Signature &signature) {
  std::vector<bool> isMemory(SlotArguments + (signature.takesRng ? 2 : 0));
  isMemory[ReportArgument] = isMemory[TablesArgument] = true;
  for (const Parameter &parameter : signature.parameters) {
    isMemory.push_back(parameter.isArray);
    if (parameter.isArray)
      isMemory.insert(isMemory.end(), 1 + 2 * parameter.shape.size(), false);
  }
  for (size_t i = 0; i < signature.results.size(); ++i)
    isMemory.insert(isMemory.end(), {true, false});
  return isMemory;
}

static uint64_t joinLowBytes(std::span<const uint32_t> words) {
  uint64_t joined = 0;
  for (size_t i = 0; i < words.size(); ++i)
    joined |= uint64_t{words[i] & 0xFF} << 8 * i;
  return joined;
}

Failure readReport(const Report &report, int64_t first) {
  if (report.site[0] == 0)
    return {};
  return {first + (maxDispatchItems - (report.site[0] >> 8)),
          static_cast<int32_t>(joinLowBytes(report.site)),
          {static_cast<int64_t>(joinLowBytes(report.details[0])),
           static_cast<int64_t>(joinLowBytes(report.details[1]))}};
}

std::string sumEntry(DType dtype) {
  return "kybos_sum_" + std::string(toString(dtype));
}

} // namespace kybos::abi

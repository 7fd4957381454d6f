#include "kybos/Runtime/DeviceAbi.h"

#include "kybos/Runtime/JournalAbi.h"

namespace kybos::abi {

namespace {
enum class Slot : uint8_t { Number, Memory, Journal };
} // namespace

static std::vector<Slot> slotsOf(const Signature &signature) {
  std::vector<Slot> slots(signature.takesRng ? 2 : 0);
  auto add = [&](Slot first, size_t numbers) {
    slots.push_back(first);
    slots.insert(slots.end(), numbers, Slot::Number);
  };
  for (const Parameter &parameter : signature.parameters) {
    if (parameter.isArray)
      add(Slot::Memory, 1 + 2 * parameter.shape.size());
    else if (parameter.collector == Collector::None)
      add(Slot::Number, 0);
    else
      add(Slot::Journal, JournalSlotCount - 1);
    if (parameter.collector == Collector::Tally)
      add(Slot::Memory,
          TallySlotCount - FirstWindowBand + parameter.shape.size());
  }
  if (!signature.prints.empty())
    add(Slot::Journal, JournalSlotCount - 1);
  for (size_t i = 0; i < signature.results.size(); ++i)
    add(Slot::Memory, 1);
  return slots;
}

std::vector<bool> memoryArguments(const Signature &signature) {
  std::vector<bool> isMemory(SlotArguments);
  isMemory[ReportArgument] = isMemory[TablesArgument] = true;
  for (Slot slot : slotsOf(signature))
    isMemory.push_back(slot != Slot::Number);
  return isMemory;
}

std::vector<size_t> journalSlots(const Signature &signature) {
  std::vector<Slot> slots = slotsOf(signature);
  std::vector<size_t> starts;
  for (size_t i = 0; i < slots.size(); ++i)
    if (slots[i] == Slot::Journal)
      starts.push_back(i);
  return starts;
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

bool mentions(const Code &code, std::string_view text) {
  std::string_view image(reinterpret_cast<const char *>(code.image.data()),
                         code.image.size());
  return image.find(text) != std::string_view::npos;
}

std::string sumEntry(DType dtype) {
  return "kybos_sum_" + std::string(toString(dtype));
}

} // namespace kybos::abi

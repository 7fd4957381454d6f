#include "Launches/HostOperands.h"

#include "Arrays/ArrayMemory.h"
#include "Support/Access.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

/// With one element on each axis along which it repeats itself.
static Array withoutRepeats(Array array) {
  for (size_t axis = 0; axis < array.rank(); ++axis)
    if (array.strides()[axis] == 0 && array.shape()[axis] > 1)
      array = array.slice(axis, 0, 1);
  return array;
}

HostOperands::HostOperands(LaunchRequest &request) {
  if (request.queue.device().backend() == Backend::Native)
    return;
  const Signature &signature = request.kernel.signature();
  for (size_t i = 0; i < request.arguments.size(); ++i)
    if (const auto *array = std::get_if<Array>(&request.arguments[i]);
        array && array->isHostOperand()) {
      auto [offset, length] = byteRangeOf(*array);
      uintptr_t begin = array->memory().handle() + offset;
      operands.push_back({i, signature.parameters[i].isWritten, begin,
                          begin + length, withoutRepeats(*array)});
    }

  std::ranges::sort(operands, {}, &Operand::begin);
  for (auto first = operands.begin(); first != operands.end();) {
    uintptr_t end = first->end;
    auto last = first + 1;
    for (; last != operands.end() && last->begin < end; ++last)
      end = std::max(end, last->end);
    place({first, last}, end, request.queue);
    first = last;
  }
  for (const Operand &operand : operands) {
    auto &array = std::get<Array>(request.arguments[operand.position]);
    array = array.shape() == operand.onHost.shape()
                ? *operand.onDevice
                : operand.onDevice->broadcastTo(array.shape());
  }
}

void HostOperands::place(std::span<Operand> overlapping, uintptr_t end,
                         const Queue &queue) {
  if (overlapping.size() == 1 ||
      std::ranges::none_of(overlapping, &Operand::isWritten)) {
    for (Operand &operand : overlapping)
      operand.onDevice =
          Array::empty(operand.onHost.shape(), operand.onHost.dtype(), queue);
    return;
  }
  // Every type keeps its alignment.
  uintptr_t base =
      overlapping.front().begin / sizeof(uint64_t) * sizeof(uint64_t);
  Array shared =
      Array::empty({static_cast<int64_t>(end - base)}, DType::U8, queue);
  for (Operand &operand : overlapping) {
    auto first = reinterpret_cast<uintptr_t>(operand.onHost.data());
    int64_t offset = (first - base) / sizeOf(operand.onHost.dtype());
    operand.onDevice = Access::moveView(
        operand.onHost, shared, operand.onHost.size() == 0 ? 0 : offset);
  }
}

void HostOperands::copyToDevice() const {
  for (const Operand &operand : operands)
    copyElements(*operand.onDevice, operand.onHost);
}

void HostOperands::copyBack() const {
  for (const Operand &operand : operands)
    if (operand.isWritten)
      copyElements(operand.onHost, *operand.onDevice);
}

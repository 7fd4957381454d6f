// Reading, writing and copying arrays, in order with the work on them.

#include "Arrays/ArrayMemory.h"
#include "Arrays/Buffer.h"
#include "Queues/QueueState.h"
#include "Queues/ScopeStack.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

using namespace kybos;
using namespace kybos::detail;

static_assert(std::endian::native == std::endian::little,
              "a scalar's bits are read in place as its element");

namespace {

constexpr int64_t briefCopyElements = 1 << 20;

/// The host has a lane of its own, so it waits only for what it depends on.
Event runOnHost(const TaskPointer &task, std::span<const Use> uses) {
  std::shared_ptr<Lane> lane;
  schedule(lane, task, uses, Start::WhenAwaited, nullptr);
  await(*task);
  return eventOf(task);
}

Use::Kind kindOfWrite(const Array &array) {
  bool isWhole = !isBorrowed(array) && array.isContiguous() &&
                 array.size() * static_cast<int64_t>(sizeOf(array.dtype())) ==
                     Access::state(array).bytes;
  return isWhole ? Use::Replace : Use::Update;
}

/// A host operand over row-major bytes, however they are aligned.
Array viewBytes(const Array &like, const std::byte *bytes) {
  auto buffer = std::make_shared<Buffer>();
  buffer->isBorrowed = true;
  buffer->memory =
      std::make_unique<ProcessMemory>(const_cast<std::byte *>(bytes), nullptr);
  return Access::make<Array>(std::move(buffer), like.dtype(), like.shape());
}

Array selectElement(Array array, const Shape &index) {
  if (index.size() != array.rank())
    throw IndexError(concat("an array of rank ", array.rank(), " needs as ",
                            "many indices, not ", index.size()));
  for (size_t axis = index.size(); axis-- > 0;)
    array = array.select(axis, index[axis]);
  return array;
}

} // namespace

Event Array::copyFrom(const Array &source, const Placement &on) const {
  if (readOnly)
    throw ValueError("cannot write to a read-only array");
  if (source.type != type)
    throw TypeError(concat("cannot copy ", toString(source.type),
                           " elements to an array of ", toString(type)));
  if (source.extents != extents)
    throw ValueError(concat("cannot copy an array of shape ",
                            describe(source.extents), " to one of shape ",
                            describe(extents)));
  auto task = std::make_shared<Task>();
  task->work = [destination = *this, source](LaunchControl &) {
    copyElements(destination, source);
  };
  task->isRepeatable = source.state != state;
  // A GPU may be busy with an item that never ends.
  task->isBrief = size() <= briefCopyElements && memory().hostData() &&
                  source.memory().hostData();
  std::array uses{Use{&source.state->hazards, Use::Read},
                  Use{&state->hazards, kindOfWrite(*this)}};
  if (isBorrowed(*this) || isBorrowed(source))
    return runOnHost(task, uses);
  return enqueue(on.queue() ? *on.queue() : preferredQueue(device()),
                 std::move(task), uses);
}

Array Array::copy(const Placement &on) const {
  Queue queue = on.queue() || isHostOperand() ? on.queueOrCurrent()
                                              : preferredQueue(device());
  Array result = empty(extents, type, queue);
  result.copyFrom(*this, queue);
  return result;
}

Array Array::to(const Placement &on) const {
  Queue queue = on.queueOrCurrent();
  return state->device == queue.device() ? *this : copy(queue);
}

void Array::read(std::span<std::byte> rowMajor) const {
  checkByteCount(rowMajor.size());
  viewBytes(*this, rowMajor.data()).copyFrom(*this);
}

void Array::write(std::span<const std::byte> rowMajor) const {
  checkByteCount(rowMajor.size());
  copyFrom(viewBytes(*this, rowMajor.data()));
}

Scalar Array::get(const Shape &index) const {
  uint64_t bits = 0;
  selectElement(*this, index)
      .read(std::as_writable_bytes(std::span(&bits, 1)).first(sizeOf(type)));
  return Scalar::fromBits(type, bits);
}

void Array::set(const Shape &index, Scalar value) const {
  uint64_t bits = value.convertTo(type).bits();
  selectElement(*this, index)
      .write(std::as_bytes(std::span(&bits, 1)).first(sizeOf(type)));
}

void Array::wait() const {
  runOnHost(std::make_shared<Task>(),
            std::array{Use{&state->hazards, Use::Update}});
}

void Array::checkReadableAs(DType dtype) const {
  if (dtype != (type == DType::Bool ? DType::U8 : type))
    throw TypeError(concat("cannot read an array of ", toString(type), " as ",
                           toString(dtype)));
}

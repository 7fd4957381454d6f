// N-dimensional views of memory on a device.

#ifndef KYBOS_RUNTIME_ARRAY_H
#define KYBOS_RUNTIME_ARRAY_H

#include "kybos/Runtime/Queue.h"
#include "kybos/Runtime/Scalar.h"

namespace kybos {

class Memory;
namespace detail {
struct Buffer;
} // namespace detail

using Shape = std::vector<int64_t>;
inline constexpr size_t maxRank = 32;

/// Copies and views share their memory, which outlives all work that uses it.
/// Readers and writers run in the order of their calls, on whatever queues.
class Array {
public:
  static Array empty(Shape shape, DType dtype, const Placement &on = {});
  static Array zeros(Shape shape, DType dtype, const Placement &on = {});
  /// Copies row-major elements.
  static Array fromHost(std::span<const std::byte> elements, Shape shape,
                        DType dtype, const Placement &on = {});
  template <Element T>
  static Array from(const std::vector<T> &values, const Placement &on = {}) {
    return fromHost(std::as_bytes(std::span(values)),
                    {static_cast<int64_t>(values.size())}, dtypeOf<T>, on);
  }
  /// A host operand over the caller's memory, which `owner` keeps alive. It
  /// goes where the work is, and a call that takes one returns when it is done.
  /// `data` is the first element; no strides means row-major.
  static Array wrap(void *data, Shape shape, DType dtype, Shape strides = {},
                    std::shared_ptr<void> owner = nullptr,
                    bool readOnly = false);
  /// A host operand's memory as an array on a native device. The caller can see
  /// it, so a call that takes it still returns only when it is done.
  Array shareWith(const Device &device) const;

  /// For a host operand, the first native device.
  Device device() const;
  DType dtype() const { return type; }
  const Shape &shape() const { return extents; }
  /// Strides and the offset count elements.
  const Shape &strides() const { return steps; }
  int64_t offset() const { return start; }
  size_t rank() const { return extents.size(); }
  int64_t size() const;
  bool isContiguous() const;
  bool isReadOnly() const { return readOnly; }
  bool isHostOperand() const;

  /// Python's `begin:end:step` along one axis.
  Array slice(size_t axis, std::optional<int64_t> begin,
              std::optional<int64_t> end, int64_t step = 1) const;
  /// Drops an axis. A negative index counts from the end, here and below.
  Array select(size_t axis, int64_t index) const;
  /// A new axis of extent 1.
  Array insertAxis(size_t axis) const;
  Array swapAxes(size_t first, size_t second) const;
  /// The array must be contiguous.
  Array reshape(Shape shape) const;
  /// The same bits as another type of the same size.
  Array reinterpret(DType dtype) const;
  /// A read-only view, by NumPy's rules.
  Array broadcastTo(Shape shape) const;

  /// This array if it is there already, else a copy.
  Array to(const Placement &on) const;
  /// A contiguous copy, by default on the same device.
  Array copy(const Placement &on = {}) const;
  /// Shapes and types must be equal; the two may overlap.
  Event copyFrom(const Array &source, const Placement &on = {}) const;

  /// These wait for the work that they depend on, and throw its failure.
  void read(std::span<std::byte> rowMajor) const;
  void write(std::span<const std::byte> rowMajor) const;
  Scalar get(const Shape &index) const;
  void set(const Shape &index, Scalar value) const;
  /// Read a Bool array as uint8_t.
  template <Element T>
  std::vector<T> toVector() const {
    checkReadableAs(dtypeOf<T>);
    std::vector<T> values(size());
    read(std::as_writable_bytes(std::span(values)));
    return values;
  }
  /// Waits for all work that reads or writes the memory.
  void wait() const;

  /// These wait for nothing: use them after `wait`, or from queued work.
  Memory &memory() const;
  /// The first element; DeviceError if the host cannot address it.
  void *data() const;

private:
  friend struct detail::Access;
  Array(std::shared_ptr<detail::Buffer> state, DType dtype, Shape shape);
  void checkReadableAs(DType dtype) const;
  void checkByteCount(size_t bytes) const;

  std::shared_ptr<detail::Buffer> state;
  Shape extents;
  Shape steps;
  int64_t start = 0;
  DType type;
  bool readOnly = false;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_ARRAY_H

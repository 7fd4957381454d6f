// Collectives on bytes, numbers and arrays.

#include "Arrays/ArrayMemory.h"
#include "Queues/ScopeStack.h"
#include "Ranks/Group.h"
#include "Ranks/Reduce.h"
#include "Support/Text.h"

#include <algorithm>
#include <cstring>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr std::array<std::string_view, 4> opNames{"sum", "prod", "min", "max"};

/// A number or an array, on the host.
struct Tensor {
  DType dtype;
  Shape shape;
  Bytes elements;

  static Tensor of(Scalar value) {
    uint64_t bits = value.bits();
    auto bytes =
        std::as_bytes(std::span(&bits, 1)).first(sizeOf(value.dtype()));
    return {value.dtype(), {}, {bytes.begin(), bytes.end()}};
  }

  static Tensor of(const Array &array) {
    Bytes elements(array.size() * sizeOf(array.dtype()));
    array.read(elements);
    return {array.dtype(), array.shape(), std::move(elements)};
  }

  Scalar like(Scalar) const {
    uint64_t bits = 0;
    std::memcpy(&bits, elements.data(), sizeOf(dtype));
    return Scalar::fromBits(dtype, bits);
  }

  Array like(const Array &model) const {
    return Array::fromHost(elements, shape, dtype,
                           preferredQueue(model.device()));
  }

  /// The elements, the extents, and a byte each for the rank and the type.
  Bytes encode() && {
    auto extents = std::as_bytes(std::span(shape));
    elements.insert(elements.end(), extents.begin(), extents.end());
    elements.insert(elements.end(),
                    {std::byte(shape.size()), std::byte(dtype)});
    return std::move(elements);
  }

  static Tensor decode(Bytes bytes) {
    auto dtype = static_cast<DType>(bytes.back());
    Shape shape(std::to_integer<size_t>(bytes[bytes.size() - 2]));
    size_t length = bytes.size() - 2 - shape.size() * sizeof(int64_t);
    std::ranges::copy_n(bytes.begin() + length, shape.size() * sizeof(int64_t),
                        std::as_writable_bytes(std::span(shape)).begin());
    bytes.resize(length);
    return {dtype, std::move(shape), std::move(bytes)};
  }
};

const char *noun(const Bytes &) { return ""; }
const char *noun(Scalar) { return " of a number"; }
const char *noun(const Array &) { return " of an array"; }

Bytes encode(Bytes &value) { return std::move(value); }
Bytes encode(const auto &value) { return Tensor::of(value).encode(); }

Bytes decode(Bytes &received, const Bytes &) { return std::move(received); }
auto decode(Bytes &received, const auto &model) {
  return Tensor::decode(std::move(received)).like(model);
}

auto broadcastFrom(Group &group, int root, auto &value) {
  std::vector<Bytes> received = group.round([&] {
    if (root < 0 || root >= group.size)
      throw ValueError(concat("the root must be a rank from 0 to ",
                              group.size - 1, ", not ", root));
    Offering offering{concat("broadcast", noun(value), " from rank ", root)};
    if (group.rank == root)
      offering.contents.front() = encode(value);
    return offering;
  });
  return decode(received[root], value);
}

template <typename Value>
std::vector<Value> gatherAll(Group &group, const Value &value) {
  std::vector<Value> values;
  for (Bytes &received : group.round([&] {
         Offering offering{concat("all_gather", noun(value))};
         offering.contents.front() = encode(value);
         return offering;
       }))
    values.push_back(decode(received, value));
  return values;
}

std::vector<Bytes> slice(const Tensor &tensor, size_t parts) {
  size_t width = sizeOf(tensor.dtype);
  size_t count = tensor.elements.size() / width;
  auto boundary = [&](size_t part) {
    return tensor.elements.begin() + count * part / parts * width;
  };
  std::vector<Bytes> slices;
  for (size_t part = 0; part < parts; ++part)
    slices.emplace_back(boundary(part), boundary(part + 1));
  return slices;
}

/// Each rank combines one slice, so neither its traffic nor its arithmetic
/// grows with the number of ranks.
auto reduceAll(Group &group, const auto &value, ReduceOp op) {
  Tensor result{reducedType(value.dtype(), op)};
  std::string title;
  std::vector<Bytes> slices = group.round([&] {
    Tensor own = Tensor::of(value);
    result.shape = own.shape;
    title = concat("all_reduce(", toString(op), ") of ", toString(own.dtype),
                   " with shape ", describe(own.shape));
    return Offering{title, slice(own, group.size)};
  });

  // A last byte says whether the slice is good.
  std::optional<Bytes> reduced = reduceElements(slices, value.dtype(), op);
  std::byte fits{reduced.has_value()};
  Bytes own = std::move(reduced).value_or(Bytes());
  own.push_back(fits);
  for (const Bytes &part : group.gather(title, std::move(own))) {
    if (part.back() == std::byte{false})
      throw OverflowError(concat("the ", toString(op),
                                 " over the ranks does not fit in ",
                                 toString(result.dtype)));
    result.elements.insert(result.elements.end(), part.begin(), part.end() - 1);
  }
  return result.like(value);
}

} // namespace

std::string_view kybos::toString(ReduceOp op) {
  return opNames.at(static_cast<size_t>(op));
}

ReduceOp kybos::parseReduceOp(std::string_view name) {
  const auto *found = std::ranges::find(opNames, name);
  if (found == opNames.end())
    throw ValueError(
        concat("there is no op '", name, "'; the ops are ", join(opNames)));
  return static_cast<ReduceOp>(found - opNames.begin());
}

void World::barrier() const { group->gather("barrier"); }

Bytes World::broadcast(Bytes value, int root) const {
  return broadcastFrom(*group, root, value);
}

Scalar World::broadcast(Scalar value, int root) const {
  return broadcastFrom(*group, root, value);
}

Array World::broadcast(const Array &value, int root) const {
  return broadcastFrom(*group, root, value);
}

std::vector<Bytes> World::allGather(Bytes value, std::string name) const {
  return group->gather(std::move(name), std::move(value));
}

std::vector<Scalar> World::allGather(Scalar value) const {
  return gatherAll(*group, value);
}

std::vector<Array> World::allGather(const Array &value) const {
  return gatherAll(*group, value);
}

Scalar World::allReduce(Scalar value, ReduceOp op) const {
  return reduceAll(*group, value, op);
}

Array World::allReduce(const Array &value, ReduceOp op) const {
  return reduceAll(*group, value, op);
}

void World::refuse(std::string_view reason) const { group->refuse(reason); }

std::vector<Bytes> World::finish(const Bytes &report) const {
  return group->finish(report);
}

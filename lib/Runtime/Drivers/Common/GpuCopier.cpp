#include "Drivers/Common/GpuCopier.h"

#include "Arrays/ArrayMemory.h"
#include "Drivers/Common/CopyCode.h"
#include "Drivers/Common/GpuDevice.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// One side of a copy.
struct Side {
  uint64_t memory;
  int64_t offset;
  Shape strides;
};

struct Axis {
  int64_t extent = 1;
  int64_t toStride = 0;
  int64_t fromStride = 0;
};

/// The kernel takes the first `copyAxes` axes, and the host steps through the
/// others.
class Plan {
public:
  Plan(const Shape &shape, const Side &to, const Side &from)
      : to(to), from(from) {
    std::vector<Axis> all;
    for (size_t i = 0; i < shape.size(); ++i)
      if (shape[i] > 1)
        all.push_back({shape[i], to.strides[i], from.strides[i]});
    // Neighbouring work items should write neighbouring elements.
    auto writtenStep = [](const Axis &axis) { return std::abs(axis.toStride); };
    std::ranges::sort(all, {}, writtenStep);
    for (const Axis &axis : all)
      if (!axes.empty() && continues(axes.back(), axis))
        axes.back().extent *= axis.extent;
      else
        axes.push_back(axis);
    if (axes.size() > copyAxes) {
      std::ranges::sort(axes, std::greater(), &Axis::extent);
      std::ranges::sort(std::span(axes).first(copyAxes), {}, writtenStep);
    }
    axes.resize(std::max(axes.size(), copyAxes));
  }

  /// Many small dispatches take longer than a trip through the host.
  bool isWorthwhile() const {
    constexpr int64_t fewDispatches = 256, enoughElements = 4096;
    return sizeOf(std::span(axes).subspan(copyAxes)) <= fewDispatches ||
           sizeOf(std::span(axes).first(copyAxes)) >= enoughElements;
  }

  /// `dispatch` takes the kernel's arguments.
  void run(const std::function<void(std::span<const uint64_t>)> &dispatch) {
    auto split = std::ranges::find_if(axes.begin() + copyAxes, axes.end(),
                                      [](Axis a) { return a.extent > 1; });
    if (split == axes.end() && sizeOf(axes) <= abi::maxDispatchItems)
      return dispatch(arguments());
    if (split == axes.end())
      split = std::ranges::max_element(axes, {}, &Axis::extent);

    const Axis whole = *split;
    int64_t half = split->extent = whole.extent / 2;
    run(dispatch);
    split->extent = whole.extent - half;
    advance(whole, half);
    run(dispatch);
    advance(whole, -half);
    *split = whole;
  }

private:
  static bool continues(const Axis &inner, const Axis &outer) {
    return outer.toStride == inner.toStride * inner.extent &&
           outer.fromStride == inner.fromStride * inner.extent;
  }

  static int64_t sizeOf(std::span<const Axis> some) {
    int64_t size = 1;
    for (const Axis &axis : some)
      size *= axis.extent;
    return size;
  }

  void advance(const Axis &axis, int64_t steps) {
    to.offset += steps * axis.toStride;
    from.offset += steps * axis.fromStride;
  }

  std::array<uint64_t, CopyArgumentCount> arguments() const {
    std::array<uint64_t, CopyArgumentCount> all{to.memory, from.memory};
    all[CopyCount] = sizeOf(axes);
    all[CopyToLayout] = to.offset;
    all[CopyFromLayout] = from.offset;
    for (size_t i = 0; i < copyAxes; ++i) {
      if (i + 1 < copyAxes)
        all[CopyExtents + i] = axes[i].extent;
      all[CopyToLayout + 1 + i] = axes[i].toStride;
      all[CopyFromLayout + 1 + i] = axes[i].fromStride;
    }
    return all;
  }

  Side to;
  Side from;
  std::vector<Axis> axes;
};

Side sideOf(const Array &array) {
  return {array.memory().handle(), array.offset(), array.strides()};
}

} // namespace

bool GpuCopier::canAddress(size_t elementBytes) const {
  auto missing = device.description().spirv.value_or(MissingSpirvFeatures());
  if (elementBytes == 1)
    return missing.int8.empty() && missing.storage8.empty();
  return elementBytes > 2 ||
         (missing.int16.empty() && missing.storage16.empty());
}

GpuEntry &GpuCopier::entryFor(size_t elementBytes) {
  std::lock_guard lock(mutex);
  Loaded &known = loaded[elementBytes];
  if (!known.entry)
    device.trimmingIfNeeded([&] {
      known.module = device.context().load(
          makeCopyCode(device.properties().targets.front(), elementBytes),
          Precision::Fast);
      known.entry = known.module->makeEntry(std::string(copyEntry));
    });
  return *known.entry;
}

bool GpuCopier::copy(const Array &destination, const Array &source,
                     bool overlaps) {
  size_t elementBytes = sizeOf(source.dtype());
  if (!canAddress(elementBytes))
    return false;
  const Shape &shape = source.shape();
  std::vector<Side> stops{sideOf(source), sideOf(destination)};
  std::unique_ptr<GpuMemory> between;
  if (overlaps) {
    try {
      between = device.allocate(source.size() * elementBytes);
    } catch (const OutOfMemoryError &) {
      return false;
    }
    stops.insert(stops.begin() + 1,
                 {between->handle(), 0, rowMajorStrides(shape)});
  }
  std::vector<Plan> plans;
  for (size_t i = 1; i < stops.size(); ++i)
    if (!plans.emplace_back(shape, stops[i], stops[i - 1]).isWorthwhile())
      return false;

  VendorCalls calls(device.backend());
  // Loading the kernel may wait for others too.
  LoopGate::Pass pass = device.betweenLoops();
  GpuEntry &entry = entryFor(elementBytes);
  device.execute([&](GpuStream &stream) {
    for (Plan &plan : plans)
      plan.run([&](std::span<const uint64_t> arguments) {
        device.dispatch(stream, entry, arguments,
                        static_cast<int64_t>(arguments[CopyCount]));
      });
  });
  return true;
}

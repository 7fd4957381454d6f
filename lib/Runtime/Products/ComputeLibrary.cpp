// All that knows of Arm Compute Library. KYBOS_ACL_VERSION is defined in a
// build with it.

#include "Products/Convolution.h"
#include "Products/Product.h"
#include "kybos/Runtime/Matmul.h"

using namespace kybos;
using namespace kybos::detail;

#ifdef KYBOS_ACL_VERSION

#include "Threads/Locks.h"

#include <arm_compute/core/CPP/ICPPKernel.h>
#include <arm_compute/runtime/NEON/functions/NEGEMM.h>
#include <arm_compute/runtime/NEON/functions/NEGEMMConvolutionLayer.h>
#include <arm_compute/runtime/Scheduler.h>
#include <arm_compute/runtime/Tensor.h>

namespace acl = arm_compute;

/// Below this many multiplications, setting the library up is most of the work.
static constexpr int64_t minWork = 1 << 12;
/// The library counts a tensor's bytes in 32 bits.
static constexpr int64_t maxElements = 1 << 28;

namespace {
/// Runs each kernel whole. The library's SingleThreadScheduler would do, but in
/// release 20.08 it throws on a kernel that can be split along several axes.
class CallingThread final : public acl::IScheduler {
public:
  void set_num_threads(unsigned) override {}
  unsigned num_threads() const override { return 1; }

  void schedule(acl::ICPPKernel *kernel, const Hints &) override {
    kernel->run(kernel->window(), thread());
  }
  // Each release has one of these two.
  void schedule_op(acl::ICPPKernel *kernel, const Hints &hints,
                   acl::ITensorPack &tensors) {
    schedule_op(kernel, hints, kernel->window(), tensors);
  }
  void schedule_op(acl::ICPPKernel *kernel, const Hints &,
                   const acl::Window &window, acl::ITensorPack &tensors) {
    kernel->run_op(tensors, window, thread());
  }

private:
  void run_workloads(std::vector<Workload> &workloads) override {
    for (Workload &workload : workloads)
      workload(thread());
  }

  acl::ThreadInfo thread() {
    acl::ThreadInfo info;
    info.cpu_info = &cpu_info();
    return info;
  }
};
} // namespace

/// Our threads share the work. The library's own pool would hang a forked
/// child, and merely naming one of its schedulers by type starts that pool.
static void keepOnCallingThread() {
  static constinit bool isSet = false;
  std::lock_guard lock(mutexFor(&isSet));
  if (!isSet)
    acl::Scheduler::set(std::make_shared<CallingThread>());
  isSet = true;
}

/// Releases with "fast math" round their operands to bf16 under it.
template <typename Settings>
static Settings keepingF32(Settings settings) {
  if constexpr (requires { settings.set_fast_math(false); })
    settings.set_fast_math(false);
  return settings;
}

static void shapeLike(acl::Tensor &tensor, const Matrix<float> &matrix) {
  tensor.allocator()->init(acl::TensorInfo(
      acl::TensorShape(matrix.columns, matrix.rows), 1, acl::DataType::F32));
}

/// Only now is it known how the library pads the rows.
static Matrix<float> allocate(acl::Tensor &tensor, const Matrix<float> &like) {
  tensor.allocator()->allocate();
  const acl::ITensorInfo &info = *tensor.info();
  return {reinterpret_cast<float *>(tensor.buffer() +
                                    info.offset_first_element_in_bytes()),
          like.rows, like.columns,
          static_cast<int64_t>(info.strides_in_bytes()[1] / sizeof(float))};
}

bool detail::multiplyWithComputeLibrary(const Product<float> &product) {
  const auto &[a, b, out, accumulate] = product;
  if (std::max(a.rows, b.columns) * b.rows > maxElements ||
      a.rows * b.rows * b.columns < minWork)
    return false;
  keepOnCallingThread();

  acl::Tensor left, right, result;
  shapeLike(left, a);
  shapeLike(right, b);
  shapeLike(result, out);
  acl::GEMMInfo settings = keepingF32(acl::GEMMInfo());
  if (!acl::NEGEMM::validate(left.info(), right.info(), nullptr, result.info(),
                             1, 0, settings))
    return false;

  // A new one each time: one that has run keeps its packed copy of `b`.
  acl::NEGEMM gemm;
  gemm.configure(&left, &right, nullptr, &result, 1, 0, settings);
  allocate(left, a).copyFrom(a);
  allocate(right, b).copyFrom(b);
  Matrix<float> sums = allocate(result, out);
  gemm.run();

  if (accumulate)
    for (int64_t row = 0; row < out.rows; ++row)
      for (int64_t column = 0; column < out.columns; ++column)
        sums.at(row, column) += out.at(row, column);
  out.copyFrom(sums);
  return true;
}

static acl::TensorInfo describe(const Images &images) {
  const auto &[count, rows, columns, channels] = images.extents;
  acl::TensorInfo info(acl::TensorShape(channels, columns, rows, count), 1,
                       acl::DataType::F32);
  info.set_data_layout(acl::DataLayout::NHWC);
  return info;
}

static acl::PadStrideInfo stridesOf(const Convolution &convolution) {
  return acl::PadStrideInfo(convolution.strides[1], convolution.strides[0]);
}

static acl::Size2D dilationsOf(const Convolution &convolution) {
  return acl::Size2D(convolution.dilations[1], convolution.dilations[0]);
}

/// Calls `visit` with each element, and with its twin in the tensor.
template <typename Visit>
static void pairUp(const Images &images, acl::Tensor &tensor, Visit visit) {
  const auto &[extents, strides] = std::tie(images.extents, images.strides);
  for (int number = 0; number < extents[0]; ++number)
    for (int row = 0; row < extents[1]; ++row)
      for (int column = 0; column < extents[2]; ++column) {
        float *ours = images.first + number * strides[0] + row * strides[1] +
                      column * strides[2];
        auto *theirs = reinterpret_cast<float *>(
            tensor.ptr_to_element(acl::Coordinates(0, column, row, number)));
        for (int64_t channel = 0; channel < extents[3]; ++channel)
          visit(ours[channel * strides[3]], theirs[channel]);
      }
}

bool detail::canConvolveWithComputeLibrary(const Convolution &convolution) {
  const auto &[image, filter, out, strides, dilations] = convolution;
  int64_t windows = out.size() / out.extents[3];
  int64_t windowElements = windows * (filter.size() / filter.extents[0]);
  if (std::max({image.size(), filter.size(), out.size(), windowElements}) >
      maxElements)
    return false;
  keepOnCallingThread();
  acl::TensorInfo input = describe(image), weights = describe(filter),
                  result = describe(out);
  return static_cast<bool>(acl::NEGEMMConvolutionLayer::validate(
      &input, &weights, nullptr, &result, stridesOf(convolution),
      acl::WeightsInfo(), dilationsOf(convolution)));
}

/// NEConvolutionLayer might choose Winograd's or Fourier's method, and those do
/// more than reorder the terms.
void detail::convolveWithComputeLibrary(const Convolution &convolution) {
  acl::Tensor input, weights, result;
  input.allocator()->init(describe(convolution.image));
  weights.allocator()->init(describe(convolution.filter));
  result.allocator()->init(describe(convolution.out));
  acl::NEGEMMConvolutionLayer layer;
  layer.configure(&input, &weights, nullptr, &result, stridesOf(convolution),
                  acl::WeightsInfo(), dilationsOf(convolution));
  for (acl::Tensor *tensor : {&input, &weights, &result})
    tensor->allocator()->allocate();
  auto give = [](float ours, float &theirs) { theirs = ours; };
  pairUp(convolution.image, input, give);
  pairUp(convolution.filter, weights, give);
  layer.run();
  pairUp(convolution.out, result,
         [](float &ours, float theirs) { ours += theirs; });
}

std::optional<std::string> kybos::computeLibraryVersion() {
  return KYBOS_ACL_VERSION;
}

#else

bool detail::multiplyWithComputeLibrary(const Product<float> &) {
  return false;
}

bool detail::canConvolveWithComputeLibrary(const Convolution &) {
  return false;
}

void detail::convolveWithComputeLibrary(const Convolution &) {}

std::optional<std::string> kybos::computeLibraryVersion() {
  return std::nullopt;
}

#endif

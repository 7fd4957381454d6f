// The offloader that gives the kernels of fast f32 convolutions to Arm Compute
// Library. What it declines runs as the kernel's own code.

#include "Launches/Request.h"
#include "Products/Convolution.h"
#include "Products/Sharing.h"
#include "kybos/Runtime/Matmul.h"
#include "kybos/Runtime/Offloader.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// The library copies each window, so this bounds a piece's memory.
constexpr int64_t windowElementsPerPiece = 1 << 20;

/// Which axis of an array is each of those of Images, or -1 if none is.
using Axes = std::array<int, 4>;
constexpr Axes plane{-1, 0, 1, -1};
constexpr Axes channelsLast{0, 1, 2, 3};
constexpr Axes channelsFirst{0, 2, 3, 1};

struct Form {
  std::string_view kernel;
  Axes image;
  Axes filter;
};

constexpr std::array forms{
    Form{"linalg.conv_2d.f32.fast", plane, plane},
    Form{"linalg.conv_2d_nchw_fchw.f32.fast", channelsFirst, channelsFirst},
    Form{"linalg.conv_2d_nhwc_fhwc.f32.fast", channelsLast, channelsLast},
    Form{"linalg.conv_2d_nhwc_hwcf.f32.fast", channelsLast, {3, 0, 1, 2}}};

std::optional<Images> readImages(const Argument &argument, const Axes &axes) {
  const auto *array = std::get_if<Array>(&argument);
  if (!array || array->dtype() != DType::F32 || array->size() == 0 ||
      array->rank() != (axes == plane ? 2 : 4))
    return std::nullopt;
  Images images{static_cast<float *>(array->data()), {1, 1, 1, 1}, {}};
  for (size_t axis = 0; axis < axes.size(); ++axis)
    if (axes[axis] >= 0) {
      images.extents[axis] = array->shape()[axes[axis]];
      images.strides[axis] = array->strides()[axes[axis]];
    }
  return images;
}

/// How many rows (axis 0) or columns (axis 1) of the image the windows reach.
int64_t reach(const Convolution &all, size_t axis) {
  return (all.out.extents[axis + 1] - 1) * all.strides[axis] +
         (all.filter.extents[axis + 1] - 1) * all.dilations[axis] + 1;
}

/// Anyone can launch the kernel. Its compiled code checks each index, and is
/// left to run whatever is not one whole convolution.
std::optional<Convolution> readConvolution(const LaunchRequest &request) {
  const auto *form =
      std::ranges::find(forms, request.kernel.name(), &Form::kernel);
  const Arguments &arguments = request.arguments;
  if (form == forms.end() || arguments.size() != 7 ||
      request.mode != LaunchMode::Launch ||
      request.queue.device().backend() != Backend::Native)
    return std::nullopt;
  auto image = readImages(arguments[0], form->image);
  auto filter = readImages(arguments[1], form->filter);
  auto out = readImages(arguments[2], form->image);
  std::array<int64_t, 4> steps{};
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto *step = std::get_if<Scalar>(&arguments[3 + i]);
    if (!step || step->bits() == 0 || step->bits() > INT16_MAX)
      return std::nullopt;
    steps[i] = static_cast<int64_t>(step->bits());
  }
  if (!image || !filter || !out || request.items.first != 0 ||
      request.items.count != out->size() ||
      !request.kernel.signature().parameters[2].isWritten ||
      std::max(out->size(), filter->size()) > INT32_MAX ||
      image->extents[0] != out->extents[0] ||
      image->extents[3] != filter->extents[3] ||
      filter->extents[0] != out->extents[3])
    return std::nullopt;
  Convolution all{
      *image, *filter, *out, {steps[0], steps[1]}, {steps[2], steps[3]}};
  if (reach(all, 0) > image->extents[1] || reach(all, 1) > image->extents[2])
    return std::nullopt;
  return all;
}

/// A piece is some rows of one image of the output. The cut does not depend on
/// the threads, so their number changes no bit.
class Pieces {
public:
  explicit Pieces(const Convolution &all)
      : all(all),
        rows(std::max<int64_t>(windowElementsPerPiece / all.out.extents[2] /
                                   (all.filter.size() / all.filter.extents[0]),
                               1)),
        bands((all.out.extents[1] + rows - 1) / rows) {}

  int64_t size() const { return all.out.extents[0] * bands; }

  Convolution operator[](int64_t number) const {
    int64_t batch = number / bands, row = number % bands * rows;
    Convolution piece = all;
    auto &[image, filter, out, strides, dilations] = piece;
    out.first += batch * out.strides[0] + row * out.strides[1];
    out.extents[0] = 1;
    out.extents[1] = std::min(rows, out.extents[1] - row);
    image.first +=
        batch * image.strides[0] + row * strides[0] * image.strides[1];
    image.extents = {1, reach(piece, 0), reach(piece, 1), image.extents[3]};
    return piece;
  }

private:
  Convolution all;
  int64_t rows;
  int64_t bands;
};

class NativeConvolution final : public Executable {
public:
  explicit NativeConvolution(const Pieces &pieces) : pieces(pieces) {}

  void run(const Launch &launch) override {
    LaunchControl &control = *launch.control;
    std::atomic<int64_t> next{0};
    int64_t threads = std::min<int64_t>(launch.queue.threads(), pieces.size());
    runOnThreads(threads, control, [&] {
      for (int64_t number = next++;
           number < pieces.size() && control.stopAt != 0; number = next++) {
        Convolution piece = pieces[number];
        convolveWithComputeLibrary(piece);
        control.itemsDone += piece.out.size();
      }
    });
  }

private:
  Pieces pieces;
};

class ConvolutionProvider final : public Provider {
public:
  static constexpr const char *label = "convolutions";

  std::string name() const override { return label; }

  Offer offer(const LaunchRequest &request) override {
    std::optional<Convolution> convolution = readConvolution(request);
    if (!convolution)
      return Decline{};
    // Only an image's last piece may have another shape than its first.
    Pieces pieces(*convolution);
    if (!canConvolveWithComputeLibrary(pieces[0]) ||
        !canConvolveWithComputeLibrary(pieces[pieces.size() - 1]))
      return Decline{};
    return std::make_shared<NativeConvolution>(pieces);
  }
};

[[gnu::constructor]] void addConvolutionOffloader() {
  if (computeLibraryVersion())
    addOwnOffloader(ConvolutionProvider::label, [](const Queue &) {
      return std::make_shared<ConvolutionProvider>();
    });
}

} // namespace

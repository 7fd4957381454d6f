// Which products and convolutions reach Arm Compute Library: none, in a build
// without it.

#include "Runtime/Products.h"

#include <dlfcn.h>

using namespace kybos;
using namespace kybos::test;

#define NEGEMM_RUN "_ZN11arm_compute6NEGEMM3runEv"

static std::atomic<int> libraryRuns;

/// The loader binds the runtime's calls of arm_compute::NEGEMM::run to this,
/// which passes them on. So the runtime is not its own witness.
void countRun(void *gemm) __asm__(NEGEMM_RUN);
void countRun(void *gemm) {
  reinterpret_cast<void (*)(void *)>(dlsym(RTLD_NEXT, NEGEMM_RUN))(gemm);
  ++libraryRuns;
}

static int countRunsIn(const std::function<void()> &work) {
  int before = libraryRuns;
  work();
  return libraryRuns - before;
}

TEST(ComputeLibrary, IsLoadedExactlyIfItIsReported) {
  EXPECT_EQ(dlsym(RTLD_NEXT, NEGEMM_RUN) != nullptr,
            computeLibraryVersion().has_value());
  EXPECT_EQ(Device("native").properties().details.at("arm_compute_library"),
            computeLibraryVersion().value_or("off"));
}

TEST(ComputeLibrary, RunsFastF32Products) {
  if (!computeLibraryVersion())
    GTEST_SKIP() << "built without KYBOS_CPU_USE_ACL; test/aarch64 runs this";
  Array a = fractions<float>({33, 17}, 1), b = fractions<float>({17, 29}, 2);
  EXPECT_EQ(countRunsIn([&] { EXPECT_TRUE(isFastProductRight(a, b)); }), 1);
  a = a.swapAxes(0, 1);
  b = fractions<float>({29, 33}, 3).swapAxes(0, 1);
  EXPECT_EQ(countRunsIn([&] { EXPECT_TRUE(isFastProductRight(a, b)); }), 1);
}

TEST(ComputeLibrary, RunsNothingElse) {
  Array single = fractions<float>({32, 32}, 1);
  Array twice = fractions<double>({32, 32}, 1);
  Array tiny = fractions<float>({3, 3}, 1);
  EXPECT_EQ(countRunsIn([&] {
              multiply(single, single).wait();
              multiply(twice, twice, fast).wait();
              EXPECT_TRUE(isFastProductRight(tiny, tiny));
            }),
            0);
}

#define CONVOLUTION_RUN "_ZN11arm_compute22NEGEMMConvolutionLayer3runEv"

static std::atomic<int> convolutionRuns;

void countConvolution(void *layer) __asm__(CONVOLUTION_RUN);
void countConvolution(void *layer) {
  reinterpret_cast<void (*)(void *)>(dlsym(RTLD_NEXT, CONVOLUTION_RUN))(layer);
  ++convolutionRuns;
}

namespace {
/// A launch of the kernel for NHWC images and FHWC filters, which has no code.
struct ConvolutionCase {
  void launch(int64_t items) const {
    Shape any(4, dynamicExtent);
    kernelOf({.name = "linalg.conv_2d_nhwc_fhwc.f32.fast",
              .precision = Precision::Fast,
              .parameters = {{"image", DType::F32, true, any},
                             {"filter", DType::F32, true, any},
                             {"out", DType::F32, true, any, true},
                             {"row_stride", DType::I64},
                             {"column_stride", DType::I64},
                             {"row_dilation", DType::I64},
                             {"column_dilation", DType::I64}}})
        .launch(items,
                {image, filter, out, steps[0], steps[1], steps[2], steps[3]})
        .wait();
  }

  std::vector<float> byPlainLoops() const {
    std::vector<float> x = image.toVector<float>(),
                       w = filter.toVector<float>();
    std::vector<float> sums = out.toVector<float>();
    const Shape &in = image.shape(), &taps = filter.shape(), &to = out.shape();
    for (int64_t i = 0; i < out.size(); ++i) {
      int64_t column = i / to[3] % to[2], row = i / to[3] / to[2] % to[1];
      int64_t batch = i / to[3] / to[2] / to[1];
      const float *weight = &w[i % to[3] * (filter.size() / to[3])];
      for (int64_t tap = 0; tap < taps[1] * taps[2]; ++tap) {
        int64_t h = row * steps[0] + tap / taps[2] * steps[2];
        int64_t v = column * steps[1] + tap % taps[2] * steps[3];
        for (int64_t c = 0; c < in[3]; ++c)
          sums[i] +=
              x[((batch * in[1] + h) * in[2] + v) * in[3] + c] * *weight++;
      }
    }
    return sums;
  }

  Array image, filter, out;
  std::array<int64_t, 4> steps{1, 1, 1, 1};
};
} // namespace

TEST(ComputeLibrary, RunsFastF32Convolutions) {
  if (!computeLibraryVersion())
    GTEST_SKIP() << "built without KYBOS_CPU_USE_ACL; test/aarch64 runs this";
  auto countPieces = [](const Shape &image, const Shape &filter,
                        const Shape &out, std::array<int64_t, 4> steps) {
    // No axis of the image is contiguous but its first.
    Shape turned{image[3], image[1], image[2], image[0]};
    ConvolutionCase test{fractions<float>(turned, 1).swapAxes(0, 3),
                         fractions<float>(filter, 2), fractions<float>(out, 3),
                         steps};
    std::vector<float> expected = test.byPlainLoops();
    int before = convolutionRuns;
    test.launch(test.out.size());
    EXPECT_THAT(test.out.toVector<float>(),
                testing::Pointwise(testing::FloatNear(1e-4), expected));
    return convolutionRuns - before;
  };
  EXPECT_EQ(
      countPieces({2, 13, 17, 3}, {5, 2, 3, 3}, {2, 5, 4, 5}, {2, 3, 3, 2}), 2);
  EXPECT_EQ(countPieces({1, 4, 6, 8}, {3, 1, 1, 8}, {1, 4, 6, 3}, {1, 1, 1, 1}),
            1);
  EXPECT_EQ(countPieces({1, 3, 3, 1}, {1, 3, 3, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}),
            1);
  EXPECT_EQ(countPieces({1, 204, 104, 5}, {1, 5, 5, 5}, {1, 100, 100, 1},
                        {2, 1, 1, 1}),
            2);
}

TEST(ComputeLibrary, LeavesAWrongConvolutionToTheKernel) {
  ConvolutionCase test{fractions<float>({1, 4, 4, 2}, 1),
                       fractions<float>({3, 2, 2, 2}, 2),
                       fractions<float>({1, 3, 3, 3}, 3)};
  EXPECT_THROW(test.launch(test.out.size() - 1), NoCodeError);
  test.steps[2] = 2;
  EXPECT_THROW(test.launch(test.out.size()), NoCodeError);
}

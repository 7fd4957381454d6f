#include "Support.h"
#include "kybos/Jit/Gradients.h"

#include <gmock/gmock.h>

using namespace kybos;
using testing::ElementsAre;

namespace {

/// Item i gives scale * table[i]^2, and then the scale.
constexpr std::string_view source = R"(
kybos.kernel @squares(%item: i64, %scale: f64, %table: memref<?xf64>) -> (f64, f64) {
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %table[%i] : memref<?xf64>
  %square = arith.mulf %x, %x : f64
  %scaled = arith.mulf %scale, %square : f64
  kybos.return %scaled, %scale : f64, f64
}
)";

Arguments arguments() { return {0.5, Array::from<double>({1, 3})}; }

Kernel squares(const std::string &more = "") {
  return parseProgram(std::string(source) + more).kernel("squares");
}

TEST(Gradient, HasEachColumnByEachElementInBothModes) {
  Sample sample(squares(), 2, arguments());
  for (GradientMode mode : {GradientMode::Forward, GradientMode::Reverse}) {
    auto [value, gradient] = sample.valueAndGrad(
        differentiate(sample, {"table", "scale"}, {.mode = mode}));
    EXPECT_EQ(value, sample.mean());
    EXPECT_EQ(gradient[0].name, "table");
    EXPECT_THAT(gradient[0].shape, ElementsAre(2, 2));
    EXPECT_THAT(gradient[0].value(), ElementsAre(0.5, 1.5, 0, 0));
    EXPECT_THAT(gradient[0].standardError(), ElementsAre(0.5, 1.5, 0, 0));
    EXPECT_THAT(gradient[0].columns(1).value(), ElementsAre(0, 0));
    EXPECT_THAT(gradient[1].value(), ElementsAre(5, 1));
    EXPECT_THAT(gradient[1].standardError(), ElementsAre(4, 0));
  }
}

TEST(Gradient, RefusesTheKernelOfAnotherSample) {
  Sample sample(squares(), 2, arguments());
  GradientKernel ofFirst = differentiate(sample.results(0), {"scale"});
  EXPECT_THAT(sample.results(0).grad(ofFirst)[0].value(), ElementsAre(5));
  EXPECT_THROW(sample.results(1).grad(ofFirst), ValueError);
  EXPECT_THROW(sample.grad({sample.kernel(), sample.kernel(), {0}}), TypeError);
}

TEST(Gradient, RunsFromAnArtifact) {
  Kernel parsed = squares("kybos.gradient @slopes of @squares wrt [0] mode "
                          "forward method pathwise");
  Program program(compile(parsed.program().source(),
                          {Device("native").defaultQueue().targets().front()}));
  Sample sample(program.kernel("squares"), 2, arguments(), {.on = "native"});
  EXPECT_THAT(
      sample.grad({sample.kernel(), program.kernel("slopes"), {0}})[0].value(),
      ElementsAre(5, 1));
  EXPECT_THROW(differentiate(sample, {"scale"}), NoCodeError);
}

TEST(Gradient, OfAMapGoesIntoTheCallersArray) {
  Kernel product = differentiateMap(squares(), {1}, {0});
  Arguments all = arguments();
  all.emplace_back(Array::from<double>({10, 100}));
  all.emplace_back(Scalar(int64_t{0}));
  std::array<double, 2> gradient{};
  product.mapInto({Array::wrap(gradient.data(), {2}, DType::F64)}, 2, all,
                  {.on = "native"});
  EXPECT_THAT(gradient, ElementsAre(10, 300));
  EXPECT_THROW(product.mapInto({Array::zeros({3}, DType::F64)}, 2, all, {}),
               ValueError);
}

} // namespace

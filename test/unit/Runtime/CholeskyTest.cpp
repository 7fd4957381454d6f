#include "Runtime/Fakes.h"
#include "Runtime/FlushingScope.h"

#include <cfenv>
#include <cmath>

using namespace kybos;
using namespace kybos::test;
using Elements = std::vector<double>;

static Array square(const Elements &elements) {
  auto size = static_cast<int64_t>(std::sqrt(elements.size()));
  return Array::from(elements).reshape({size, size});
}

static Elements factorOf(const Elements &cov, double tol = 1e-8) {
  return cholesky(square(cov), tol).toVector<double>();
}

/// A Gaussian process on a grid, whose eigenvalues fall far below rounding.
static Elements smooth(int size) {
  Elements cov;
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j)
      cov.push_back(std::exp(-2.0 * (i - j) * (i - j) / (size * size)));
  return cov;
}

TEST(Cholesky, IsExactForAFactorOfSmallIntegers) {
  EXPECT_EQ(factorOf({4, 12, -16, 12, 37, -43, -16, -43, 98}),
            (Elements{2, 0, 0, 6, 1, 0, -8, 5, 3}));
  EXPECT_EQ(factorOf({1, 2, 3, 2, 4, 6, 3, 6, 13}),
            (Elements{1, 0, 0, 2, 0, 0, 3, 0, 2}));
  EXPECT_EQ(cholesky(square({})).shape(), (Shape{0, 0}));
}

TEST(Cholesky, ReadsTheLowerTriangleOfAView) {
  Array cov = square({4, 2, 2.5, 5});
  EXPECT_EQ(cholesky(cov.swapAxes(0, 1), 0.5).toVector<double>(),
            (Elements{2, 0, 1, 2}));
}

TEST(Cholesky, ReproducesANearlySingularMatrix) {
  constexpr int size = 40;
  Elements cov = smooth(size), factor = factorOf(cov);
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j) {
      double product = 0;
      for (int k = 0; k < size; ++k)
        product += factor[i * size + k] * factor[j * size + k];
      ASSERT_NEAR(product, cov[i * size + j], 1e-11);
    }
}

TEST(Cholesky, AllowsANegativeEigenvalueUpToTheTolerance) {
  // The eigenvalues are 1 + c and 1 - c.
  auto withCovariance = [](double c) { return factorOf({1, c, c, 1}, 1e-4); };
  EXPECT_NEAR(withCovariance(1 + 0.9e-4)[0], std::sqrt(1 + 1e-4), 1e-15);
  EXPECT_ERROR(withCovariance(1 + 1.1e-4), ValueError,
               "not positive semidefinite, from row 1 on");
}

TEST(Cholesky, IgnoresTheCallersFloatModes) {
  Elements cov{0x3p-1060, 0x1p-1060, 0x1p-1060, 0x7p-1060};
  Elements expected = factorOf(cov);
  Array matrix = square(cov);
  Array factor = [&] {
    FlushingScope flushing;
    std::fesetround(FE_UPWARD);
    Array made = cholesky(matrix);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    return made;
  }();
  EXPECT_EQ(factor.toVector<double>(), expected);
  EXPECT_EQ(expected[0], std::sqrt(3.0) * 0x1p-530);
}

TEST(Cholesky, CanBeInterrupted) {
  constexpr int64_t size = 200;
  Elements zeros(size * size);
  Array onHost = Array::wrap(zeros.data(), {size, size}, DType::F64);
  WaitObserver observer([](Progress) { throw CancelledError("enough"); });
  EXPECT_ERROR(cholesky(onHost), CancelledError, "enough");
}

TEST(Cholesky, NamesWhatIsWrong) {
  EXPECT_ERROR(factorOf({1, 0, 0, -1}), ValueError, "a negative variance");
  EXPECT_ERROR(factorOf({1, 0, 0.5, 1}), ValueError, "not symmetric");
  EXPECT_ERROR(factorOf({0, 1, 1, 1}), ValueError, "from row 0 on");
  EXPECT_ERROR(factorOf({NAN}), ValueError, "must be finite");
  EXPECT_ERROR(factorOf({1}, NAN), ValueError, "`tol` must lie in [0, 1)");
  EXPECT_ERROR(cholesky(Array::zeros({2, 3}, DType::F64)), ValueError,
               "square, not of shape (2, 3)");
  EXPECT_ERROR(cholesky(Array::zeros({2, 2}, DType::F32)), TypeError,
               "must be f64, not f32");
}

// Matrices, and a plain loop to check their products with.

#ifndef KYBOS_TEST_UNIT_RUNTIME_PRODUCTS_H
#define KYBOS_TEST_UNIT_RUNTIME_PRODUCTS_H

#include "Runtime/Fakes.h"

#include <random>

namespace kybos::test {

inline const MatmulOptions fast{.precision = Precision::Fast};

/// The CPU needs no compiled code for a product.
inline Program withoutCode(DType dtype, Precision precision) {
  Shape stack(3, dynamicExtent);
  return kernelOf({.name = matmulKernelName(dtype, precision),
                   .precision = precision,
                   .parameters = {{"a", dtype, true, stack},
                                  {"b", dtype, true, stack},
                                  {"out", dtype, true, stack, true},
                                  {"accumulate", DType::Bool}}})
      .program();
}

inline Array multiply(const Array &a, const Array &b,
                      const MatmulOptions &options = {}) {
  return matmul(withoutCode, a, b, options);
}

template <typename T>
Array fractions(const Shape &shape, unsigned seed) {
  std::mt19937 engine(seed);
  Array array = Array::empty(shape, dtypeOf<T>);
  std::generate_n(static_cast<T *>(array.data()), array.size(), [&] {
    return std::uniform_real_distribution<T>(-1, 1)(engine);
  });
  return array;
}

template <typename T>
std::vector<T> plainProduct(const Array &a, const Array &b) {
  int64_t depth = b.shape()[0], columns = b.shape()[1];
  std::vector<T> left = a.toVector<T>(), right = b.toVector<T>(), product;
  const T *x = left.data(), *y = right.data();
  for (int64_t row = 0; row < a.shape()[0]; ++row)
    for (int64_t column = 0; column < columns; ++column) {
      T sum = 0;
      for (int64_t k = 0; k < depth; ++k)
        sum += x[row * depth + k] * y[k * columns + column];
      product.push_back(sum);
    }
  return product;
}

/// Within a unit in the last place of 1 for each term.
inline bool isFastProductRight(const Array &a, const Array &b,
                               const Placement &on = {}) {
  float tolerance = b.shape()[0] * std::numeric_limits<float>::epsilon();
  return std::ranges::equal(
      multiply(a, b, {.precision = Precision::Fast, .on = on})
          .toVector<float>(),
      plainProduct<float>(a, b),
      [&](float x, float y) { return std::abs(x - y) <= tolerance; });
}

} // namespace kybos::test

#endif // KYBOS_TEST_UNIT_RUNTIME_PRODUCTS_H

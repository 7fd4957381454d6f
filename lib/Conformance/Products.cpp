// Matrix products, against a plain loop.

#include "Check.h"
#include "kybos/Runtime/Matmul.h"

namespace kybos::conformance {

// Past the edge of a tile and of a block of terms, with none a multiple.
static constexpr int64_t batches = 2, rows = 13, columns = 71, depth = 261;

/// Numbers in (-1, 1) with every digit in use, so that any other order of the
/// terms, or a fused one, shows.
template <typename T>
static std::vector<T> fractions(int64_t count, uint64_t seed) {
  std::vector<T> values;
  for (int64_t i = 0; i < count; ++i) {
    auto bits = static_cast<int64_t>(Stream{seed, 0}.child(i).seed);
    values.push_back(static_cast<T>(bits) * T{0x1p-63});
  }
  return values;
}

template <typename T>
static void checkProducts(Trial &trial) {
  std::vector<T> left = fractions<T>(batches * rows * depth, 1);
  std::vector<T> right = fractions<T>(columns * depth, 2);
  Array a = Array::from(left).reshape({batches, rows, depth});
  Array b = Array::from(right).reshape({columns, depth}).swapAxes(0, 1);
  auto addTerms = [&](int64_t element, T sum) {
    for (int64_t k = 0; k < depth; ++k)
      sum += left[element / columns * depth + k] *
             right[element % columns * depth + k];
    return sum;
  };

  constexpr int64_t size = batches * rows * columns;
  Array product = matmul(trial.program, a, b);
  expectEach(product, size, "a b", [&](int64_t i) { return addTerms(i, 0); });
  expectDigest("matmul." + typeName<T>(), product);

  std::vector<T> exact = product.toVector<T>();
  matmul(trial.program, a, b, {.out = product, .accumulate = true});
  expectEach(product, size, "a b + a b",
             [&](int64_t i) { return addTerms(i, exact[i]); });

  std::vector<T> fast =
      matmul(trial.program, a, b, {.precision = Precision::Fast}).toVector<T>();
  for (int64_t i = 0; i < size; ++i)
    expect(std::abs(fast[i] - exact[i]) <
               4 * depth * std::numeric_limits<T>::epsilon(),
           "a fast product differs only by rounding");

  matmul(trial.program, a.slice(2, 0, 0), b.slice(0, 0, 0), {.out = product});
  expectEach(product, size, "a sum of no terms", [](int64_t) { return T{0}; });
}

template <typename T>
static Check productCheck() {
  return {"matmul." + typeName<T>(),
          forType<T>("kybos.declare_matmul : $T\n"
                     "kybos.declare_matmul fast : $T\n"),
          checkProducts<T>};
}

void addProductChecks(Checks &checks) {
  checks.push_back(productCheck<float>());
  checks.push_back(productCheck<double>());
}

} // namespace kybos::conformance

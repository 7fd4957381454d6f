// LAPACK chooses its order of summation by the machine. Here every element
// loses its terms one by one, from the first, so vectors change no bit.

#include "kybos/Runtime/Cholesky.h"

#include "Queues/Scheduler.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <cmath>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// A large matrix takes seconds, so Ctrl-C must be able to stop it.
constexpr size_t columnsPerPoll = 64;

void pollWaitObserver() {
  if (const Poll *observer = currentPoll())
    (*observer)({});
}

class Covariance {
public:
  explicit Covariance(const Array &cov)
      : size(cov.shape().front()), elements(cov.toVector<double>()) {
    if (!std::ranges::all_of(elements,
                             [](double x) { return std::isfinite(x); }))
      throw ValueError("`cov` must be finite");
    for (size_t i = 0; i < size; ++i) {
      if (at(i, i) < 0)
        throw ValueError("`cov` has a negative variance");
      deviations.push_back(std::sqrt(at(i, i)));
    }
  }

  double at(size_t i, size_t j) const { return elements[i * size + j]; }

  /// A variance left below this share of its own is rounding error.
  double negligible() const { return 0x1p-48 * static_cast<double>(size); }

  void requireSymmetric(double tol) const {
    for (size_t i = 0; i < size; ++i)
      for (size_t j = 0; j < i; ++j)
        if (std::abs(at(i, j) - at(j, i)) >
            tol * (deviations[i] * deviations[j]))
          throw ValueError("`cov` is not symmetric");
  }

  size_t size;
  std::vector<double> elements;
  std::vector<double> deviations;
};

/// One attempt at a factor, with each variance raised by `raise` of itself.
class Factor {
public:
  Factor(const Covariance &cov, double raise, double tol)
      : cov(cov), columns(cov.elements.size()) {
    for (size_t j = 0; j < cov.size && !failedRow; ++j) {
      if (j % columnsPerPoll == columnsPerPoll - 1)
        pollWaitObserver();
      std::span<double> rest = fromDiagonal(j, j);
      for (size_t i = 0; i < rest.size(); ++i)
        rest[i] = cov.at(j + i, j);
      rest[0] += raise * rest[0];
      subtractEarlierColumns(j, rest);
      if (!finishColumn(j, rest, tol))
        failedRow = j;
    }
  }

  /// Where the matrix showed itself not to be semidefinite.
  std::optional<size_t> failedRow;

  Array toArray() && {
    auto owner = std::make_shared<std::vector<double>>(std::move(columns));
    auto size = static_cast<int64_t>(cov.size);
    return Array::wrap(owner->data(), {size, size}, DType::F64, {1, size},
                       owner);
  }

private:
  /// Column `k`, from the row in which column `j` meets the diagonal.
  std::span<double> fromDiagonal(size_t k, size_t j) {
    return std::span(columns).subspan(k * cov.size + j, cov.size - j);
  }

  void subtractEarlierColumns(size_t j, std::span<double> rest) {
    for (size_t k : nonZeroColumns) {
      std::span<const double> earlier = fromDiagonal(k, j);
      double weight = earlier[0];
      for (size_t i = 0; i < rest.size(); ++i)
        rest[i] -= earlier[i] * weight;
    }
  }

  bool finishColumn(size_t j, std::span<double> rest, double tol) {
    double pivot = rest[0], variance = cov.at(j, j);
    if (!std::isfinite(pivot))
      return false;
    if (pivot > cov.negligible() * variance) {
      double root = rest[0] = std::sqrt(pivot);
      for (double &element : rest.subspan(1))
        element /= root;
      nonZeroColumns.push_back(j);
      return true;
    }
    // Earlier axes determine this one, so it can have no covariance left.
    double slack = tol + cov.negligible();
    double room = std::sqrt(slack) * cov.deviations[j];
    bool fits = pivot >= -slack * variance;
    for (size_t i = 1; i < rest.size(); ++i)
      fits &= std::abs(rest[i]) <= room * cov.deviations[j + i];
    std::ranges::fill(rest, 0);
    return fits;
  }

  const Covariance &cov;
  std::vector<double> columns;
  std::vector<size_t> nonZeroColumns;
};

[[gnu::noinline]] Array factorize(const Array &matrix, double tol) {
  bool isTolValid = tol >= 0 && tol < 1;
  if (!isTolValid)
    throw ValueError(
        concat("`tol` must lie in [0, 1), not ", Scalar(tol).str()));
  Covariance cov(matrix);
  cov.requireSymmetric(tol);
  Factor plain(cov, 0, tol);
  if (!plain.failedRow)
    return std::move(plain).toArray();
  // In a nearly singular matrix, small pivots magnify rounding errors until a
  // later one is negative. Slightly larger variances keep the pivots clear of
  // that. The raise spends the tolerance, so the attempt gets none.
  double raise = 0;
  while (raise < tol) {
    raise = std::min(16 * std::max(raise, cov.negligible()), tol);
    if (Factor raised(cov, raise, 0); !raised.failedRow)
      return std::move(raised).toArray();
  }
  throw ValueError(concat("`cov` is not positive semidefinite, from row ",
                          *plain.failedRow, " on"));
}

} // namespace

Array kybos::cholesky(const Array &cov, double tol) {
  if (cov.dtype() != DType::F64)
    throw TypeError(concat("`cov` must be f64, not ", toString(cov.dtype())));
  if (cov.rank() != 2 || cov.shape()[0] != cov.shape()[1])
    throw ValueError(
        concat("`cov` must be square, not of shape (", join(cov.shape()), ")"));
  DefaultFloatModes modes;
  return factorize(cov, tol);
}

// Sums, means and covariances.

#include "Reductions/Moments.h"
#include "Samples/Products.h"
#include "Support/Text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// The prefixes double from here, which keeps Sobol points in balance.
constexpr int64_t firstPrefix = 4096;
constexpr int64_t firstPrefixOfReplicate = 256;
/// A shorter prefix of equal values may just have missed a rare event.
constexpr int64_t convincingPrefix = 1 << 24;
/// Each thread keeps a kilobyte for each pair of columns.
constexpr size_t maxCovarianceColumns = 512;

void check(const MeanOptions &options, size_t columns) {
  if (options.standardError && !(*options.standardError > 0))
    throw ValueError(concat("the standard error to reach must be above 0, not ",
                            Scalar(*options.standardError).str()));
  if (!options.control)
    return;
  if (options.control->column >= columns)
    throw IndexError(concat("the control is column ", options.control->column,
                            ", but the sample has ", columns));
  if (columns == 1)
    throw ValueError("a control variate needs another result to control; "
                     "return both from the kernel");
  if (!std::isfinite(options.control->mean))
    throw ValueError(concat("a control's mean must be finite, not ",
                            Scalar(options.control->mean).str()));
}

/// The estimates of a prefix that grows.
class Prefix {
public:
  Prefix(const Sample &sample, const MeanOptions &options)
      : options(options), survey(sample, describe(options)) {
    if (!options.control)
      return;
    std::vector<DType> dtypes = sample.dtypes();
    std::vector<Products::Pair> pairs;
    for (size_t j = 0; j < dtypes.size(); ++j)
      pairs.emplace_back(j, options.control->column);
    empty.emplace(dtypes, survey.replicates(), survey.filledParts(), pairs);
    products = empty;
  }

  int64_t firstLength() const {
    uint32_t replicates = survey.replicates();
    return replicates == 0 ? firstPrefix : firstPrefixOfReplicate * replicates;
  }

  const std::vector<Estimate> &extendTo(int64_t end) {
    Survey::Pass pass = survey.stage(std::exchange(length, end), end);
    if (options.control && empty && products) {
      Products more = *empty;
      survey.run(pass, more);
      products->merge(more);
      const std::vector<Estimate> &plain = products->estimates();
      estimates.clear();
      for (size_t j = 0; j < plain.size(); ++j)
        estimates.push_back(
            Moments::controlled(plain[j], plain[options.control->column],
                                products->sumOf(j), options.control->mean));
      return estimates;
    }
    std::vector<Estimate> more = survey.mean(pass);
    for (size_t j = 0; j < estimates.size(); ++j)
      more[j].merge(estimates[j]);
    return estimates = std::move(more);
  }

  /// An error that is NaN stays so, and is not worth waiting for.
  bool reaches(double wanted) const {
    for (size_t j = 0; j < estimates.size(); ++j) {
      bool isControl = options.control && options.control->column == j;
      double error = estimates[j].standardError();
      if (error > wanted ||
          (error == 0 && length < convincingPrefix && !isControl))
        return false;
    }
    return true;
  }

private:
  static std::string describe(const MeanOptions &options) {
    if (!options.control)
      return "the mean";
    return concat("the mean with the control (", options.control->column, ", ",
                  Scalar(options.control->mean).str(), ")");
  }

  const MeanOptions &options;
  Survey survey;
  int64_t length = 0;
  std::vector<Estimate> estimates;
  /// Both are there if there is a control.
  std::optional<Products> empty;
  std::optional<Products> products;
};

} // namespace

std::vector<ExactSum> Sample::sum() const {
  Survey survey(*this, "the sum");
  return survey.sum(survey.whole());
}

std::vector<Estimate> Sample::mean(const MeanOptions &options) const {
  check(options, dtypes().size());
  Prefix prefix(*this, options);
  if (!options.standardError)
    return prefix.extendTo(size());
  for (int64_t end = std::min(prefix.firstLength(), size());;
       end += std::min(end, size() - end)) {
    const std::vector<Estimate> &estimates = prefix.extendTo(end);
    if (end == size() || prefix.reaches(*options.standardError))
      return estimates;
  }
}

std::vector<double> Sample::covariance(int64_t ddof) const {
  std::vector<DType> types = dtypes();
  size_t width = types.size();
  if (width > maxCovarianceColumns)
    throw ValueError(concat("a covariance matrix has at most ",
                            maxCovarianceColumns,
                            " rows, but the sample's items have ", width,
                            " values; choose fewer with `result`"));
  std::vector<Products::Pair> pairs;
  for (size_t i = 0; i < width; ++i)
    for (size_t j = 0; j < i; ++j)
      pairs.emplace_back(i, j);
  Survey survey(*this, "the covariance");
  Products products(types, 0, survey.filledParts(), pairs);
  survey.run(survey.whole(), products);

  const std::vector<Estimate> &columns = products.estimates();
  std::vector<double> matrix(width * width,
                             std::numeric_limits<double>::quiet_NaN());
  for (size_t i = 0; i < width; ++i)
    matrix[i * width + i] = columns[i].variance(ddof);
  auto n = static_cast<uint64_t>(size());
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    auto [i, j] = pairs[pair];
    if (std::isnan(matrix[i * width + i]) || std::isnan(matrix[j * width + j]))
      continue;
    Dyadic spread =
        products.sumOf(pair) * size() -
        Moments::valueOf(columns[i].sum()) * Moments::valueOf(columns[j].sum());
    matrix[i * width + j] = matrix[j * width + i] = spread.over({n, n - ddof});
  }
  return matrix;
}

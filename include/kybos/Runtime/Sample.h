// The arrays that `map` would give, without storing them: docs/samples.md.

#ifndef KYBOS_RUNTIME_SAMPLE_H
#define KYBOS_RUNTIME_SAMPLE_H

#include "kybos/Runtime/Gradient.h"
#include "kybos/Runtime/World.h"

namespace kybos {

namespace detail {
class Survey;
} // namespace detail

struct SampleOptions {
  /// Its ranks share the items of each question, which all of them must ask.
  World across;
  /// Without copies, array arguments must not change while the sample is used.
  bool copiesArrays = true;
};

/// A column whose mean is known.
struct Control {
  size_t column;
  double mean;
};

struct MeanOptions {
  /// Stops at the first of a fixed series of prefixes in which no error is
  /// above this one. If there is none, the estimates are the whole sample's.
  std::optional<double> standardError;
  /// Each column loses the part of its error that this one's error predicts.
  std::optional<Control> control;
};

/// A column's least or greatest value, and the first position that has it.
struct Extreme {
  Scalar value;
  int64_t position;
};

/// It answers a question by running the items again, so it waits, and throws
/// what a launch would. A WaitObserver sees the progress of all the passes as
/// one. Answers have an entry for each column, as those of `Kernel::sum` do,
/// and positions count from the sample's first item. A NaN in a column gives
/// NaN. Copies share their arguments, and any thread may ask.
class Sample {
public:
  /// Takes the generator's state, as a launch does, and runs nothing. TypeError
  /// for a kernel that writes an argument.
  Sample(const Kernel &kernel, Items items, Arguments arguments = {},
         const LaunchOptions &launch = {}, const SampleOptions &options = {});

  const Kernel &kernel() const;
  /// What a launch needs to repeat the items.
  const Arguments &arguments() const;
  const LaunchOptions &launchOptions() const;
  const World &world() const;
  Items items() const { return range; }
  int64_t size() const { return range.count; }
  /// One for each column.
  std::vector<DType> dtypes() const;
  /// Which of the kernel's results it has.
  std::vector<size_t> resultNumbers() const;

  /// Smaller samples. IndexError for what this one does not have.
  Sample slice(int64_t begin, int64_t end) const;
  Sample results(size_t first, size_t count = 1) const;
  /// Part of a sample's only result, as a row.
  Sample columns(size_t first, size_t count = 1) const;
  /// The same items and draws with all the results of another kernel, which
  /// takes this sample's arguments and then `more`. Each pass adds to a tally
  /// among those.
  Sample withKernel(const Kernel &other, const Arguments &more) const;

  /// These two run on this rank alone.
  std::vector<Scalar> at(int64_t position) const;
  std::vector<Array> toArrays() const;

  std::vector<ExactSum> sum() const;
  /// An estimate also has the variance and the standard deviation.
  std::vector<Estimate> mean(const MeanOptions &options = {}) const;
  /// The square matrix over all columns, by rows, with each entry rounded once.
  std::vector<double> covariance(int64_t ddof = 1) const;

  /// The derivatives of the means, by each input. The kernel comes from
  /// `differentiate`, in Jit/Gradients.h; ValueError if it is another sample's.
  std::vector<Derivative> grad(const GradientKernel &kernel) const;
  ValueAndGradient valueAndGrad(const GradientKernel &kernel) const;

  /// Each column's least and greatest; the two zeros are equal. ValueError if
  /// there are no items, here and in the next two.
  std::vector<std::pair<Extreme, Extreme>> extremes() const;
  /// For each column, and each chance q from 0 to 1, the least value that a
  /// share q of the values do not exceed. -0 comes before +0.
  std::vector<std::vector<Scalar>>
  quantiles(std::span<const double> chances) const;
  /// The mean of the values at or above each quantile, rounded once.
  std::vector<std::vector<double>>
  tailMeans(std::span<const double> chances) const;
  /// The first position with an infinity or a NaN in any column.
  std::optional<int64_t> findNonfinite() const;
  /// For each column, how many values lie from each of its edges up to the
  /// next. The last bin includes its end, and no bin has a NaN.
  std::vector<std::vector<int64_t>>
  histogram(std::span<const std::vector<Scalar>> edges) const;

private:
  friend class detail::Survey;
  struct Call;
  /// The columns that the sample has of one of the kernel's results.
  struct Part {
    size_t result;
    size_t firstColumn;
    size_t columns;
  };

  void takeAllResults();
  /// Keeps the sample's columns of those of all the kernel's results.
  template <typename Column>
  std::vector<Column> select(const std::vector<Column> &all) const;
  /// Its value is the made kernel's own.
  ValueAndGradient differentiate(const GradientKernel &kernel) const;
  void gatherAcross(const std::string &title, Items items,
                    const detail::Gathering &gathering) const;

  std::shared_ptr<const Call> call;
  Items range;
  std::vector<Part> parts;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_SAMPLE_H

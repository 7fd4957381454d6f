// A gradient is the mean of another kernel over the same items, so it goes
// wherever a mean goes. docs/derivatives.md has that kernel's layout.

#include "Samples/Survey.h"
#include "Support/Text.h"

#include <algorithm>
#include <numeric>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Of a tally of independent items. The error is then known to about 18%.
constexpr int64_t defaultBatches = 16;

/// A parameter that is differentiated by, and its derivatives so far.
struct Input {
  Derivative derivative;
  bool isArray;
  int64_t elements;

  /// Whether the made kernel returns its derivatives, one element at a time.
  bool isDirection() const { return !derivative.tally; }
};

class Differentiation {
public:
  Differentiation(const Sample &sample, const GradientKernel &kernel)
      : sample(sample), kernel(kernel) {
    check();
    for (size_t result : sample.resultNumbers())
      lengths.push_back(
          sample.kernel().signature().results[result].length.value_or(1));
    for (size_t place : kernel.inputs)
      inputs.push_back(makeInput(place));
    size_t directions = std::ranges::count_if(inputs, &Input::isDirection);
    if (kernel.made.signature().results.size() !=
        lengths.size() * (1 + directions))
      throw TypeError(concat("kernel `", kernel.made.name(),
                             "` does not have the results of a gradient of `",
                             kernel.original.name(), "` by these inputs"));
  }

  /// It has all the columns of the sample's results.
  ValueAndGradient run() && {
    int64_t passes = 1;
    for (const Input &input : inputs)
      if (input.isDirection())
        passes = std::max(passes, input.elements);

    ValueAndGradient answer;
    Sample derived = sample;
    Survey survey(derived, "the gradient");
    for (int64_t element = 0; element < passes; ++element) {
      derived = sample.withKernel(kernel.made, moreArguments(element));
      std::vector<Estimate> means = survey.mean(survey.whole(
          static_cast<double>(element + 1) / static_cast<double>(passes)));
      keep(std::span(means).subspan(columns()), element);
      if (element == 0)
        answer.value.assign(means.begin(), means.begin() + columns());
    }
    for (Input &input : inputs)
      answer.gradient.push_back(std::move(input.derivative));
    return answer;
  }

private:
  void check() const {
    std::vector<size_t> results = kernel.results;
    if (results.empty()) {
      results.resize(kernel.original.signature().results.size());
      std::iota(results.begin(), results.end(), 0);
    }
    if (kernel.original != sample.kernel() || results != sample.resultNumbers())
      throw ValueError(concat("this gradient of `", kernel.original.name(),
                              "` was made for another kernel or other results "
                              "than the sample has; differentiate the sample"));
    for (size_t place : kernel.inputs)
      if (place >= sample.arguments().size())
        throw IndexError(concat("kernel `", kernel.original.name(),
                                "` has no parameter ", place));
  }

  int64_t columns() const {
    return std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
  }

  /// Errors need whole Sobol replicates in each batch.
  std::optional<int64_t> batches() const {
    uint32_t replicates = Survey(sample, "").replicates();
    if (replicates == 1)
      return std::nullopt;
    return replicates == 0 ? defaultBatches : replicates;
  }

  Input makeInput(size_t place) const {
    const auto *array = std::get_if<Array>(&sample.arguments()[place]);
    Input input{{sample.kernel().signature().parameters[place].name,
                 array ? array->shape() : Shape(),
                 {},
                 {}},
                array != nullptr,
                array ? array->size() : 1};
    Derivative &derivative = input.derivative;
    derivative.shape.insert(derivative.shape.begin(), columns());
    if (array &&
        kernel.made.signature().parameters.back().collector == Collector::Tally)
      derivative.tally = Tally(derivative.shape, {batches()});
    else
      derivative.estimates.resize(columns() * input.elements);
    return input;
  }

  Arguments moreArguments(int64_t element) const {
    Arguments more;
    for (const Input &input : inputs)
      if (input.derivative.tally)
        more.emplace_back(*input.derivative.tally);
      else if (input.isArray)
        more.emplace_back(Scalar(element));
    return more;
  }

  /// `means` goes by result, then by direction, then by column.
  void keep(std::span<const Estimate> means, int64_t element) {
    int64_t firstColumn = 0;
    for (int64_t length : lengths) {
      for (Input &input : inputs) {
        if (!input.isDirection())
          continue;
        for (int64_t j = 0; j < length && element < input.elements; ++j)
          input.derivative
              .estimates[(firstColumn + j) * input.elements + element] =
              means[j];
        means = means.subspan(length);
      }
      firstColumn += length;
    }
  }

  const Sample &sample;
  const GradientKernel &kernel;
  std::vector<int64_t> lengths;
  std::vector<Input> inputs;
};

} // namespace

ValueAndGradient Sample::differentiate(const GradientKernel &kernel) const {
  ValueAndGradient answer = Differentiation(*this, kernel).run();
  // Only a sample of one result can have some of its columns.
  if (parts.size() == 1) {
    const Part &part = parts.front();
    auto first = answer.value.begin() + part.firstColumn;
    answer.value = std::vector(first, first + part.columns);
    for (Derivative &derivative : answer.gradient)
      derivative = derivative.columns(part.firstColumn, part.columns);
  }
  return answer;
}

std::vector<Derivative> Sample::grad(const GradientKernel &kernel) const {
  return differentiate(kernel).gradient;
}

ValueAndGradient Sample::valueAndGrad(const GradientKernel &kernel) const {
  ValueAndGradient answer = differentiate(kernel);
  // A product with more uses may be fused in another way.
  if (kernel.original.signature().precision == Precision::Fast)
    answer.value = mean();
  return answer;
}

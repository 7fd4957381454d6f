// Making a sample, and its parts. Each question has a file of its own.

#include "kybos/Runtime/Sample.h"

#include "Launches/Request.h"
#include "Support/Text.h"

#include <algorithm>
#include <cstring>

using namespace kybos;
using namespace kybos::detail;

struct Sample::Call {
  Kernel kernel;
  Arguments arguments;
  LaunchOptions options;
  World world;
};

static void checkRepeatable(const Signature &signature) {
  for (const Parameter &parameter : signature.parameters)
    if (parameter.isWritten || parameter.collector != Collector::None)
      throw TypeError(concat(
          "kernel `", signature.name, "` writes `", parameter.name,
          "`, so it cannot make a sample, which runs each item several times; "
          "return the values, or use map, sum, mean or launch"));
  for (const Result &result : signature.results)
    if (isHalf(result.dtype))
      throw TypeError(concat("kernel `", signature.name, "` returns ",
                             toString(result.dtype),
                             ", which is only for storage; return f32"));
}

static void checkRange(std::string_view noun, size_t first, size_t count,
                       size_t size) {
  if (first > size || count > size - first)
    throw IndexError(concat("the sample has no ", noun, " ",
                            std::max(first, size), "; it has ", size));
}

Sample::Sample(const Kernel &kernel, Items items, Arguments arguments,
               const LaunchOptions &launch, const SampleOptions &options)
    : range(items) {
  const Signature &signature = kernel.signature();
  bool isAlone = options.across.size() == 1;
  // All that can be refused comes before the generator advances.
  LaunchOptions fixed = launch;
  try {
    checkRepeatable(signature);
    LaunchRequest request = makeRequest(kernel, LaunchMode::Sample, items,
                                        std::move(arguments), launch.on);
    arguments = std::move(request.arguments);
    fixed.on = request.queue;
    for (Argument &argument : arguments)
      if (auto *array = std::get_if<Array>(&argument);
          array && options.copiesArrays)
        *array = array->copy(request.queue);
    // A launch of nothing makes every check, and compiles the kernel.
    LaunchOptions trial = fixed;
    if (const auto *given = std::get_if<Generator>(&launch.generator))
      trial.generator = given->getState();
    else if (std::holds_alternative<std::monostate>(launch.generator))
      trial.generator = defaultGenerator().getState();
    kernel.map(0, arguments, trial);
  } catch (const std::exception &error) {
    if (!isAlone)
      options.across.refuse(error.what());
    throw;
  }
  if (!isAlone)
    fixed = options.across.settle(kernel, items, arguments, fixed);
  else if (signature.takesRng)
    fixed.generator = takeState(launch);
  else
    fixed.generator = {};

  call = std::make_shared<Call>(
      Call{kernel, std::move(arguments), std::move(fixed), options.across});
  takeAllResults();
}

void Sample::takeAllResults() {
  parts.clear();
  for (const Result &result : kernel().signature().results)
    parts.push_back(
        {parts.size(), 0, static_cast<size_t>(result.length.value_or(1))});
}

Sample Sample::withKernel(const Kernel &other, const Arguments &more) const {
  Arguments all = arguments();
  all.insert(all.end(), more.begin(), more.end());
  Sample changed = *this;
  changed.call = std::make_shared<Call>(
      Call{other, std::move(all), launchOptions(), world()});
  changed.takeAllResults();
  return changed;
}

const Kernel &Sample::kernel() const { return call->kernel; }
const Arguments &Sample::arguments() const { return call->arguments; }
const LaunchOptions &Sample::launchOptions() const { return call->options; }
const World &Sample::world() const { return call->world; }

void Sample::gatherAcross(const std::string &title, Items items,
                          const Gathering &gathering) const {
  world().gather(title, kernel(), items, arguments(), launchOptions(),
                 gathering);
}

std::vector<DType> Sample::dtypes() const {
  std::vector<DType> all;
  for (const Part &part : parts)
    all.insert(all.end(), part.columns,
               kernel().signature().results[part.result].dtype);
  return all;
}

std::vector<size_t> Sample::resultNumbers() const {
  std::vector<size_t> numbers(parts.size());
  std::ranges::transform(parts, numbers.begin(), &Part::result);
  return numbers;
}

Sample Sample::slice(int64_t begin, int64_t end) const {
  if (begin < 0 || end < begin || end > size())
    throw IndexError(concat("the positions from ", begin, " up to ", end,
                            " are not in a sample of ", size(), " items"));
  Sample shorter = *this;
  shorter.range = Items::range(range.first + begin, range.first + end);
  return shorter;
}

Sample Sample::results(size_t first, size_t count) const {
  checkRange("result", first, count, parts.size());
  Sample fewer = *this;
  fewer.parts.assign(parts.begin() + first, parts.begin() + first + count);
  return fewer;
}

Sample Sample::columns(size_t first, size_t count) const {
  if (parts.size() != 1)
    throw ValueError(concat("the sample has ", parts.size(),
                            " results; choose one before its columns"));
  checkRange("column", first, count, parts.front().columns);
  Sample narrower = *this;
  narrower.parts.front().firstColumn += first;
  narrower.parts.front().columns = count;
  return narrower;
}

std::vector<Array> Sample::toArrays() const {
  std::vector<Array> all = kernel().map(range, arguments(), launchOptions());
  std::vector<Array> own;
  for (const Part &part : parts) {
    const Array &array = all[part.result];
    int64_t length =
        kernel().signature().results[part.result].length.value_or(1);
    int64_t end = static_cast<int64_t>(part.firstColumn + part.columns);
    own.push_back(static_cast<int64_t>(part.columns) == length
                      ? array
                      : array.reshape({size(), length})
                            .slice(1, part.firstColumn, end)
                            .copy(launchOptions().on));
  }
  return own;
}

std::vector<Scalar> Sample::at(int64_t position) const {
  if (position < 0 || position >= size())
    throw IndexError(concat("position ", position, " is not in a sample of ",
                            size(), " items"));
  std::vector<Scalar> values;
  for (const Array &array : slice(position, position + 1).toArrays()) {
    size_t width = sizeOf(array.dtype());
    std::vector<std::byte> bytes(array.size() * width);
    array.read(bytes);
    for (size_t i = 0; i < bytes.size(); i += width) {
      uint64_t bits = 0;
      std::memcpy(&bits, &bytes[i], width);
      values.push_back(Scalar::fromBits(array.dtype(), bits));
    }
  }
  return values;
}

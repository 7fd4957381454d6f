#include "Speed.h"

#include "kybos/Jit/Jit.h"
#include "kybos/Jit/Random.h"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <ostream>

using namespace kybos;

namespace {

/// Does so many items on the device, and waits for them.
using Work = std::function<void(const Device &device, int64_t items)>;

struct Row {
  std::string name;
  Work work;
  /// If not, the row is the time of one item.
  bool isRate = true;
};

} // namespace

static Work filling(const char *distribution, DType dtype) {
  return [=](const Device &device, int64_t items) {
    Generator generator(1);
    sample(generator, distribution, {}, {items}, dtype, {.on = device}).wait();
  };
}

static Work mapping(const Kernel &kernel) {
  return [=](const Device &device, int64_t items) {
    kernel.map(items, {}, {.on = device})[0].wait();
  };
}

static std::vector<Row> makeRows() {
  Program program = parseProgram(
#include "Speed.mlir.inc"
      , "<speed>");
  Kernel exact = program.kernel("exact"), tally = program.kernel("tally");
  auto mean = [=](const Device &device, int64_t items) {
    exact.mean(items, {}, {.on = device});
  };
  auto add = [=](const Device &device, int64_t items) {
    Tally bins(Shape{1000});
    tally.launch(items, {bins}, {.on = device}).wait();
    bins.total();
  };
  return {{"uniform f32 fill, M/s", filling("uniform", DType::F32)},
          {"normal f32 fill, M/s", filling("normal", DType::F32)},
          {"normal f64 fill, M/s", filling("normal", DType::F64)},
          {"64-step paths, exact, M/s", mapping(exact)},
          {"64-step paths, fast, M/s", mapping(program.kernel("fast"))},
          {"their exact mean, M/s", mean},
          {"adds to 1,000 bins, M/s", add},
          {"a waited launch, us", mapping(program.kernel("item")), false}};
}

static double leastSeconds(const Row &row, const Device &device, int64_t items,
                           int repeats) {
  auto least = std::chrono::duration<double>::max();
  for (int i = 0; i < repeats; ++i) {
    auto start = std::chrono::steady_clock::now();
    row.work(device, items);
    least = std::min<decltype(least)>(least,
                                      std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

static double measure(const Row &row, const Device &device) {
  if (!row.isRate)
    return 1e6 * leastSeconds(row, device, 1, 200);
  // Enough to hide the cost of a launch, on devices a thousandfold apart. Of
  // two calls, the first may compile, or allocate.
  constexpr double enoughSeconds = 0.01;
  constexpr int64_t mostItems = int64_t{1} << 26;
  int64_t items = 1 << 10;
  while (items < mostItems &&
         leastSeconds(row, device, items, 2) < enoughSeconds)
    items *= 4;
  return 1e-6 * static_cast<double>(items) /
         leastSeconds(row, device, items, 5);
}

void tool::printSpeeds(const std::vector<Device> &devices,
                       std::ostream &output) {
  constexpr int nameWidth = 28, cellWidth = 18;
  output << "\n" << std::setw(nameWidth) << "";
  for (const Device &device : devices)
    output << std::setw(cellWidth) << device.filterString();
  output << "\n" << std::fixed << std::setprecision(2);

  std::string causes;
  for (const Row &row : makeRows()) {
    output << std::left << std::setw(nameWidth) << row.name << std::right;
    for (const Device &device : devices) {
      output << std::flush;
      try {
        double figure = measure(row, device);
        output << std::setw(cellWidth) << figure;
      } catch (const Error &error) {
        output << std::setw(cellWidth) << "-";
        causes += row.name + ", on " + device.filterString() + ": " +
                  error.what() + "\n";
      }
    }
    output << "\n";
  }
  output << causes;
}

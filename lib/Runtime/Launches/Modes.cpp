#include "Launches/Modes.h"

#include "Reductions/Columns.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

struct Mode {
  std::string_view name;
  bool stores = false;
  /// Both are null unless the mode reduces.
  Accumulators (*makeEmpty)(const LaunchRequest &) = nullptr;
  Accumulators (*totalsOf)(const Launch &) = nullptr;
};

template <typename Column, std::span<Column> Launch::*Totals>
constexpr Mode inColumns(std::string_view name) {
  return {name, false,
          [](const LaunchRequest &request) {
            Accumulators empty;
            for (const Result &result : request.kernel.signature().results)
              empty.push_back(std::make_shared<Columns<Column>>(
                  result, request.replicates));
            return empty;
          },
          [](const Launch &launch) {
            return Columns<Column>::over(launch.kernel.signature().results,
                                         launch.*Totals);
          }};
}

/// A request that is only checked has no gathering yet.
constexpr Mode gathered(std::string_view name) {
  return {name, false,
          [](const LaunchRequest &request) {
            return request.gathering ? request.gathering->makeEmpty()
                                     : Accumulators();
          },
          [](const Launch &launch) { return launch.gathering->totals; }};
}

const Mode &rowOf(LaunchMode mode) {
  // In the order of the enum.
  static constexpr std::array modes{
      Mode{"launch"},
      Mode{"map", true},
      inColumns<ExactSum, &Launch::sums>("sum"),
      inColumns<Estimate, &Launch::means>("mean"),
      gathered("sample"),
  };
  return modes.at(static_cast<size_t>(mode));
}

} // namespace

std::string_view kybos::toString(LaunchMode mode) { return rowOf(mode).name; }

bool detail::storesResults(LaunchMode mode) { return rowOf(mode).stores; }

bool detail::reducesResults(LaunchMode mode) {
  return rowOf(mode).makeEmpty != nullptr;
}

Accumulators detail::makeAccumulators(const LaunchRequest &request) {
  return reducesResults(request.mode) ? rowOf(request.mode).makeEmpty(request)
                                      : Accumulators();
}

Accumulators detail::totalsOf(const Launch &launch) {
  return reducesResults(launch.mode) ? rowOf(launch.mode).totalsOf(launch)
                                     : Accumulators();
}

void Launch::deliver(size_t result, Items part, const void *rows) const {
  const std::vector<Result> &all = kernel.signature().results;
  if (result >= all.size())
    throw IndexError(
        concat("kernel `", kernel.name(), "` has no result ", result));
  if (part.count < 0 || part.first < items.first ||
      part.count > items.count - (part.first - items.first))
    throw IndexError(concat("the ", part.count, " items from ", part.first,
                            " are not all in this launch"));
  const auto *bytes = static_cast<const std::byte *>(rows);
  if (reducesResults(mode))
    return totalsOf(*this)[result]->add(bytes, part.first, part.count);
  const Array &array = results[result];
  size_t size = sizeOf(array.dtype());
  size_t rowBytes = all[result].length.value_or(1) * size;
  if (part.count != 0 && rowBytes != 0)
    array.memory().write(array.offset() * size +
                             (part.first - items.first) * rowBytes,
                         {bytes, part.count * rowBytes});
}

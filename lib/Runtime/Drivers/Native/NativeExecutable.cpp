// Chooses how wide a launch's code is, and how finely threads share its items.

#include "Drivers/Native/NativeExecutable.h"

#include "Drivers/Native/Chunks.h"
#include "Launches/Request.h"
#include "Threads/Published.h"
#include "kybos/Runtime/Distribution.h"
#include "kybos/Runtime/Narrowing.h"
#include "kybos/Runtime/Native.h"
#include "kybos/Runtime/NativeWidths.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

using Clock = std::chrono::steady_clock;

/// Roughly what it takes to compile narrow code, and what each byte of the wide
/// code adds to that.
constexpr std::chrono::microseconds leastPrice(10'000), priceOfAByte(1);
/// No code could make a shorter launch much faster.
constexpr std::chrono::microseconds leastRent(50);
/// So many trips of a loop take some milliseconds.
constexpr int64_t manyTrips = 1 << 16;

bool isFill(const LaunchRequest &request) {
  return request.kernel.name().starts_with(FillSignature::kernelPrefix);
}

/// What was written to an array cannot be taken back, since other threads and
/// processes may be writing it too.
bool canStartAgain(const Launch &launch) {
  return launch.items.count <= abi::widestVector &&
         std::ranges::none_of(launch.kernel.signature().parameters,
                              [](const Parameter &parameter) {
                                return parameter.isArray && parameter.isWritten;
                              });
}

/// Whether an argument could be the number of trips of a long loop.
bool looksLong(const Launch &launch) {
  return std::ranges::any_of(launch.arguments, [&](const Argument &argument) {
    if (const auto *array = std::get_if<Array>(&argument))
      return array->size() / launch.items.count >= manyTrips;
    const auto *scalar = std::get_if<Scalar>(&argument);
    return scalar && !isFloat(scalar->dtype()) &&
           scalar->dtype() != DType::Bool && scalar->as<double>() >= manyTrips;
  });
}

class NativeExecutable : public NarrowingExecutable {
public:
  NativeExecutable(Entry entry, std::vector<FailureSite> sites, bool hasLoops)
      : entry(std::move(entry)), sites(std::move(sites)), hasLoops(hasLoops) {}

  explicit NativeExecutable(const Code &code)
      : entry([image = NativeImage(code)](abi::NativeFrame *frame) {
          image.entry<abi::NativeEntry>()(frame);
        }),
        sites(code.sites), hasLoops(code.hasLoops), width(widthOf(code.target)),
        price(leastPrice + code.image.size() * priceOfAByte),
        narrowTargets(narrowTargetsOf(code.target)),
        narrowCodes(narrowTargets.size()) {}

  bool isBrief(const LaunchRequest &request) const override {
    // A fill's loops are short, whatever the arguments.
    return (isFill(request) || !hasLoops) &&
           request.items.count <= abi::widestVector;
  }

  bool collects() const override { return true; }

  void narrowWith(NarrowCompiler given) override { compiler = given; }

  void run(const Launch &launch) override {
    if (!hasLoops || !hasFewItems(launch) || isFill(launch))
      return report(launch, runInChunks(entry, launch, abi::widestVector));
    if (rent.load() < price && rentWideCode(launch))
      return;
    int64_t share = shareOf(launch);
    const NativeExecutable *code = this;
    if (std::optional<size_t> narrow = findNarrow(share))
      code = narrowCodes[*narrow]
                 .getOrMake([&] {
                   return std::make_unique<NativeExecutable>(
                       compiler.load()(launch.kernel, narrowTargets[*narrow]));
                 })
                 ->get();
    code->report(
        launch, runInChunks(code->entry, launch, std::min(share, code->width)));
  }

private:
  /// The items for each thread.
  static int64_t shareOf(const Launch &launch) {
    return (launch.items.count - 1) / launch.queue.threads() + 1;
  }

  /// The narrowest code that runs so many items at once.
  std::optional<size_t> findNarrow(int64_t share) const {
    for (size_t i = 0; compiler && i < narrowTargets.size(); ++i)
      if (widthOf(narrowTargets[i]) >= share)
        return i;
    return std::nullopt;
  }

  /// Whether the usual way would leave lanes or threads idle.
  bool hasFewItems(const Launch &launch) const {
    int64_t share = shareOf(launch);
    bool canSpread = share < launch.items.count && width < launch.items.count &&
                     width < abi::widestVector;
    return share < abi::widestVector &&
           (canSpread ||
            (compiler && !narrowTargets.empty() && share <= width / 2));
  }

  /// Runs few items in the usual way, unless they prove long or look it. Once
  /// such launches have taken as long as a compilation, none is run so again.
  bool rentWideCode(const Launch &launch) {
    Clock::time_point start = Clock::now();
    std::optional<abi::Failure> failure;
    if (canStartAgain(launch))
      failure = runUntil(entry, launch, start + price - rent.load());
    else if (!looksLong(launch))
      failure = runInChunks(entry, launch, abi::widestVector);
    // Of two threads that add at once, one may go uncounted.
    if (Clock::duration took = Clock::now() - start; !failure)
      rent = price;
    else if (took >= leastRent)
      rent = rent.load() + took;
    if (failure)
      report(launch, *failure);
    return failure || launch.control->stopAt == 0;
  }

  void report(const Launch &launch, const abi::Failure &failure) const {
    if (failure.item != abi::noFailure)
      raiseFailure(launch, sites, failure);
  }

  Entry entry;
  std::vector<FailureSite> sites;
  bool hasLoops;
  int64_t width = abi::widestVector;

  Clock::duration price{};
  std::atomic<Clock::duration> rent{};
  std::atomic<NarrowCompiler> compiler = nullptr;
  std::vector<std::string> narrowTargets;
  std::vector<Published<std::unique_ptr<NativeExecutable>>> narrowCodes;
};

} // namespace

std::shared_ptr<Executable> detail::loadNativeCode(const Code &code) {
  return std::make_shared<NativeExecutable>(code);
}

std::shared_ptr<Executable>
kybos::makeNativeExecutable(Entry entry, std::vector<FailureSite> sites,
                            bool hasLoops) {
  return std::make_shared<NativeExecutable>(std::move(entry), std::move(sites),
                                            hasLoops);
}

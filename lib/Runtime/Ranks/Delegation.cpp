#include "Ranks/Delegation.h"

#include "Launches/ProgramSiblings.h"
#include "Launches/Request.h"
#include "Launches/Staging.h"
#include "Queues/Scheduler.h"
#include "Ranks/Outcome.h"
#include "Support/Text.h"

#include <iostream>
#include <map>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Merges outcomes as they come, in any order.
class Harvest {
public:
  Harvest(Items items, const Accumulators &totals, CollectorShares collectors)
      : items(items), totals(totals), collectors(std::move(collectors)),
        neededEnd(items.first + items.count) {}

  int64_t add(Items chunk, std::span<const std::byte> outcome) {
    ByteReader reader(outcomeFormat, outcome);
    claim(chunk).printed = reader.getString();
    if (reader.getEnum(Outcome::FailedCheck) == Outcome::Done) {
      collectors.addStored(reader, chunk.first);
      for (const auto &total : totals)
        total->mergeStored(reader);
    } else if (chunk.first < neededEnd) {
      failure = readFailedCheck(reader);
      neededEnd = chunk.first;
    }
    done += chunk.count;
    if (poll)
      (*poll)({done, items.count});
    return neededEnd;
  }

  void finish(const LaunchOptions &options) {
    std::string text;
    int64_t next = items.first;
    for (const auto &[first, chunk] : chunks) {
      if (first != next || first > neededEnd)
        break;
      text += chunk.printed;
      next = chunk.end;
    }
    if (next < neededEnd)
      throw Error(concat("the executor returned without item ", next));
    if (options.print)
      options.print(text);
    else if (!text.empty())
      std::cout << text << std::flush;
    if (failure)
      throw LaunchError(*failure);
    collectors.commit();
  }

private:
  struct Chunk {
    int64_t end;
    std::string printed;
  };

  Chunk &claim(Items chunk) {
    auto after = chunks.upper_bound(chunk.first);
    int64_t begin =
        after == chunks.begin() ? items.first : std::prev(after)->second.end;
    int64_t end =
        after == chunks.end() ? items.first + items.count : after->first;
    if (chunk.first < begin || chunk.count < 1 ||
        chunk.count > end - chunk.first)
      throw ValueError(concat("the executor delivered ", chunk.count,
                              " items from ", chunk.first,
                              ", which are not all outstanding"));
    return chunks[chunk.first] = {chunk.first + chunk.count, {}};
  }

  Items items;
  const Accumulators &totals;
  CollectorShares collectors;
  /// The caller's, as an executor may deliver from inside a wait of its own.
  const Poll *poll = currentPoll();
  /// By their first items.
  std::map<int64_t, Chunk> chunks;
  int64_t done = 0;
  int64_t neededEnd;
  std::optional<LaunchError> failure;
};

void checkNoArrayIsWritten(const Signature &signature) {
  for (const Parameter &parameter : signature.parameters)
    if (parameter.isWritten && parameter.collector == Collector::None)
      throw TypeError(concat(
          "kernel `", signature.name, "` writes the array `", parameter.name,
          "`, but an executor's workers have only copies of it; add to "
          "a tally, append to a bank, or return the values"));
}

} // namespace

void detail::delegate(Executor &executor, Order order,
                      const LaunchOptions &options,
                      const Accumulators &totals) {
  checkNoArrayIsWritten(order.kernel.signature());
  GeneratorState seen = peekState(order.kernel, options);
  LaunchRequest request =
      makeRequest(forState(order.kernel, order.items, seen), order.mode,
                  order.items, std::move(order.arguments), options.on);
  request.replicates = seen.replicates;
  checkBatches(request);
  if (order.kernel.signature().takesRng)
    order.state = takeState(options);
  order.arguments = std::move(request.arguments);

  Harvest harvest(order.items, totals, CollectorShares(order.arguments));
  if (order.items.count != 0)
    executor.run(order.toJob(), order.items,
                 [&](Items chunk, std::span<const std::byte> outcome) {
                   return harvest.add(chunk, outcome);
                 });
  harvest.finish(options);
}

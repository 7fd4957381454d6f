#include "kybos/Runtime/Chunk.h"

#include "Launches/Request.h"
#include "Ranks/Order.h"
#include "Ranks/Outcome.h"
#include "Reductions/Columns.h"
#include "Samples/Question.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

/// The totals may point into it.
struct Results {
  std::vector<ExactSum> sums;
  std::vector<Estimate> means;
  Accumulators totals;
};

void run(Order order, Items chunk, const LaunchOptions &options, Results &out) {
  const Kernel &kernel = order.kernel;
  const std::vector<Result> &results = kernel.signature().results;
  if (order.mode == LaunchMode::Sum) {
    out.sums = kernel.sum(chunk, std::move(order.arguments), options);
    out.totals = Columns<ExactSum>::over(results, out.sums);
  } else if (order.mode == LaunchMode::Mean) {
    out.means = kernel.mean(chunk, std::move(order.arguments), options);
    out.totals = Columns<Estimate>::over(results, out.means);
  } else if (order.mode == LaunchMode::Sample) {
    double share = static_cast<double>(chunk.count) /
                   static_cast<double>(order.items.count);
    Gathering gathering =
        Question::parse(order.question, share).gathering(results);
    gather(kernel, chunk, std::move(order.arguments), options, gathering);
    out.totals = gathering.totals;
  } else {
    kernel.launch(chunk, std::move(order.arguments), options).wait();
  }
}

} // namespace

Bytes kybos::runChunk(const Job &job, Items chunk, const Placement &on) {
  Order order = Order::fromJob(job);
  CollectorShares collectors(order.arguments);
  std::string printed;
  LaunchOptions options{order.state, on,
                        [&](std::string_view text) { printed += text; }};
  Results results;
  ByteWriter writer;
  try {
    run(std::move(order), chunk, options, results);
    writer.putString(printed);
    writeTotals(writer, results.totals, collectors);
  } catch (const LaunchError &error) {
    if (!error.item())
      throw;
    writer.putString(printed);
    writeFailure(writer, error);
  }
  return writer.seal(outcomeFormat);
}

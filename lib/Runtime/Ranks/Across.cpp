// One launch over all ranks: they agree on the call, take rank 0's stream,
// run their shares and merge the exact results.

#include "Arrays/ArrayMemory.h"
#include "Collectors/BankState.h"
#include "Launches/ProgramSiblings.h"
#include "Launches/Request.h"
#include "Ranks/Delegation.h"
#include "Ranks/Group.h"
#include "Ranks/Outcome.h"
#include "Reductions/Columns.h"
#include "Support/Bytes.h"
#include "Support/Text.h"
#include "kybos/Runtime/Sha256.h"

#include <algorithm>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format termsFormat{"\x89KYTRM\r\n", 1, "call of another rank"};

/// Location aliases are left out: a script's path may differ between machines.
std::string fingerprint(const Program &program) {
  Sha256 hash;
  std::string_view text = program.source().text;
  if (text.empty())
    hash.update(serialize(program.artifact()));
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!line.starts_with('#') || line.find(" = loc(") == line.npos)
      hash.update(line).update("\n");
  }
  Digest digest = hash.digest();
  return toHex(std::span(digest).first(16));
}

/// Nothing for the default generator, whose state only rank 0 supplies.
std::optional<GeneratorState> givenState(const LaunchOptions &options) {
  if (const auto *generator = std::get_if<Generator>(&options.generator))
    return generator->getState();
  if (const auto *state = std::get_if<GeneratorState>(&options.generator))
    return *state;
  return std::nullopt;
}

/// It waits for a tally or a bank, so that an earlier launch's failure on one
/// rank stops all of them.
std::string describeArgument(const Argument &argument) {
  if (const auto *array = std::get_if<Array>(&argument))
    return "of shape " + describe(array->shape());
  if (const auto *tally = argument.tally()) {
    tally->count();
    return concat("of shape ", describe(tally->shape()), " with ",
                  tally->batches().value_or(0), " batches");
  }
  if (const auto *bank = argument.bank()) {
    bank->size();
    return "of " + describe(bank->fields());
  }
  return "= " + std::get<Scalar>(argument).str();
}

/// Writes all that the result depends on, except what is in the arrays. Counts
/// have a fixed width, so that a rank sends as much for any number of items.
Bytes writeTerms(const LaunchRequest &request, const LaunchOptions &options) {
  const Signature &signature = request.kernel.signature();
  ByteWriter writer;
  writer.putString(concat("`", signature.name, "` with the digest ",
                          fingerprint(request.kernel.program())));
  writer.put(request.items.first);
  writer.put(request.items.first + request.items.count);
  std::optional<GeneratorState> state =
      signature.takesRng ? givenState(options) : std::nullopt;
  writer.put(state.has_value());
  if (state) {
    for (uint64_t field : {state->seed, state->stream, state->position})
      writer.put(field);
    writer.put(state->engine);
    writer.put(state->replicates);
  }
  for (size_t i = 0; i < request.arguments.size(); ++i)
    writer.putString(concat("`", signature.parameters[i].name, "` ",
                            describeArgument(request.arguments[i])));
  return writer.seal(termsFormat);
}

/// Reads the terms as text, one at a time.
class Terms {
public:
  explicit Terms(const Bytes &bytes) : reader(termsFormat, bytes) {}

  std::string text() { return reader.getString(); }

  std::string items() {
    auto first = reader.get<int64_t>();
    return concat("range(", first, ", ", reader.get<int64_t>(), ")");
  }

  std::string generator() {
    if (!reader.getFlag())
      return "the default";
    auto seed = reader.get<uint64_t>();
    auto stream = reader.get<uint64_t>();
    std::string text = concat("seed ", seed, ", stream ", stream, ", position ",
                              reader.get<uint64_t>());
    if (Engine engine = reader.getEnum(Engine::Sobol); engine != Engine::Philox)
      text += concat(", engine ", toString(engine));
    if (auto replicates = reader.get<uint32_t>())
      text += concat(", ", replicates, " replicates");
    return text;
  }

private:
  ByteReader reader;
};

void checkAgreement(const std::vector<Bytes> &byRank) {
  auto other = std::ranges::find_if(
      byRank, [&](const Bytes &terms) { return terms != byRank.front(); });
  if (other == byRank.end())
    return;
  Terms first(byRank.front());
  Terms second(*other);
  auto compare = [&](std::string_view subject, std::string (Terms::*read)()) {
    std::string expected = (first.*read)();
    if (std::string found = (second.*read)(); found != expected)
      throw CollectiveError(concat("the ranks disagree on ", subject,
                                   ": rank 0 has ", expected, ", but rank ",
                                   other - byRank.begin(), " has ", found));
  };
  compare("the kernel", &Terms::text);
  compare("the items", &Terms::items);
  compare("the generator", &Terms::generator);
  // Nothing else is left to differ.
  while (true)
    compare("an argument", &Terms::text);
}

/// Runs this rank's share, and merges the others' into its accumulators.
void runShare(Group &group, const std::string &title,
              const std::function<Accumulators()> &run,
              CollectorShares collectors = {}) {
  Accumulators totals;
  std::exception_ptr ownError;
  ByteWriter writer;
  try {
    totals = run();
    writeTotals(writer, totals, collectors);
  } catch (const std::exception &error) {
    if (!dynamic_cast<const LaunchError *>(&error))
      ownError = std::current_exception();
    writeFailure(writer = {}, error);
  }
  std::vector<Bytes> outcomes =
      group.gather(title, std::exchange(writer, {}).seal(outcomeFormat));
  if (ownError)
    std::rethrow_exception(ownError);

  // Shares rise with the rank, so the first failure has the lowest item.
  for (int rank = 0; rank < group.size; ++rank) {
    ByteReader reader(outcomeFormat, outcomes[rank]);
    Outcome kind = reader.getEnum(Outcome::Failed);
    if (kind == Outcome::FailedCheck)
      throw readFailedCheck(reader);
    if (kind == Outcome::Failed)
      throw CollectiveError(concat("rank ", rank, " failed in ", title, ": ",
                                   reader.getString()));
    collectors.addStored(reader, rank);
    if (rank != group.rank)
      for (const auto &total : totals)
        total->mergeStored(reader);
  }
  collectors.commit();
}

/// A call that every rank makes.
struct SharedCall {
  LaunchMode mode;
  const Kernel &kernel;
  Items items;
  Arguments arguments;
  const LaunchOptions &options;

  std::string title() const { return concat("a kernel's ", toString(mode)); }
};

/// Checks that the ranks agree, and gives the options that all of them use.
LaunchOptions settle(Group &group, const SharedCall &call, Items share) {
  checkAgreement(group.round([&] {
    // Whatever one rank would refuse must advance no rank's generator.
    Launch launch{makeRequest(call.kernel, call.mode, call.items,
                              call.arguments, call.options.on)};
    Bytes own = writeTerms(launch, call.options);
    launch.items = share;
    findExecutable(launch)->check(launch);
    return Offering{call.title(), {std::move(own)}};
  }));

  LaunchOptions settled{.on = call.options.on, .print = call.options.print};
  if (call.kernel.signature().takesRng) {
    std::vector<Bytes> states = group.round([&] {
      return Offering{call.title(), {takeState(call.options).serialize()}};
    });
    settled.generator = GeneratorState::parse(states.front());
  }
  return settled;
}

template <typename Column>
using Reduce = std::vector<Column> (Kernel::*)(Items, Arguments,
                                               const LaunchOptions &) const;

template <typename Column>
std::vector<Column> reduceAcross(Group &group, Reduce<Column> reduce,
                                 SharedCall call, Items share) {
  if (group.executor) {
    const std::vector<Result> &results = call.kernel.signature().results;
    auto columns = Columns<Column>::zeros(
        results, peekState(call.kernel, call.options).replicates);
    delegate(*group.executor,
             {call.kernel, call.mode, call.items, std::move(call.arguments)},
             call.options, Columns<Column>::over(results, columns));
    return columns;
  }
  if (group.size == 1)
    return (call.kernel.*reduce)(call.items, std::move(call.arguments),
                                 call.options);
  LaunchOptions settled = settle(group, call, share);
  std::vector<Column> columns;
  CollectorShares collectors(call.arguments);
  runShare(
      group, call.title(),
      [&] {
        columns =
            (call.kernel.*reduce)(share, std::move(call.arguments), settled);
        return Columns<Column>::over(call.kernel.signature().results, columns);
      },
      std::move(collectors));
  return columns;
}

} // namespace

Items World::share(Items items) const {
  int64_t each = items.count / size();
  int64_t extra = items.count % size();
  Items own(each + (rank() < extra));
  // Items out of range are refused later, and must not overflow here.
  own.first = static_cast<uint64_t>(items.first) + each * rank() +
              std::min<int64_t>(rank(), extra);
  return own;
}

void World::launch(const Kernel &kernel, Items items, Arguments arguments,
                   const LaunchOptions &options) const {
  if (group->executor)
    return delegate(*group->executor,
                    {kernel, LaunchMode::Launch, items, std::move(arguments)},
                    options, {});
  if (group->size == 1)
    return kernel.launch(items, std::move(arguments), options).wait();
  SharedCall call{LaunchMode::Launch, kernel, items, std::move(arguments),
                  options};
  LaunchOptions settled = ::settle(*group, call, share(items));
  CollectorShares collectors(call.arguments);
  runShare(
      *group, call.title(),
      [&] {
        kernel.launch(share(items), std::move(call.arguments), settled).wait();
        return Accumulators();
      },
      std::move(collectors));
}

std::vector<ExactSum> World::sum(const Kernel &kernel, Items items,
                                 Arguments arguments,
                                 const LaunchOptions &options) const {
  return reduceAcross(
      *group, &Kernel::sum,
      {LaunchMode::Sum, kernel, items, std::move(arguments), options},
      share(items));
}

std::vector<Estimate> World::mean(const Kernel &kernel, Items items,
                                  Arguments arguments,
                                  const LaunchOptions &options) const {
  return reduceAcross(
      *group, &Kernel::mean,
      {LaunchMode::Mean, kernel, items, std::move(arguments), options},
      share(items));
}

LaunchOptions World::settle(const Kernel &kernel, Items items,
                            Arguments arguments,
                            const LaunchOptions &options) const {
  return ::settle(
      *group,
      {LaunchMode::Sample, kernel, items, std::move(arguments), options},
      share(items));
}

void World::gather(const std::string &title, const Kernel &kernel, Items items,
                   Arguments arguments, const LaunchOptions &settled,
                   const Gathering &gathering) const {
  runShare(*group, title, [&] {
    detail::gather(kernel, share(items), std::move(arguments), settled,
                   gathering);
    return gathering.totals;
  });
}

#include "Samples/Survey.h"

#include "Launches/Request.h"
#include "Queues/Scheduler.h"
#include "Support/Text.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Sha256.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Passes one of the kernel's results on to an answer. The first result's also
/// merges and stores it.
class Feed final : public Accumulator {
public:
  Feed(std::shared_ptr<Answer> answer, bool isFirst, const Rows &shape,
       size_t skippedColumns)
      : answer(std::move(answer)), isFirst(isFirst), shape(shape),
        skippedBytes(skippedColumns * sizeOf(shape.dtype)) {}

  DeviceLayout layout() const override {
    return {shape.columns == 0 ? abi::sumEntry(shape.dtype) : ""};
  }
  void add(const std::byte *values, int64_t first, int64_t count) override {
    if (shape.columns == 0 || count == 0)
      return;
    Rows rows = shape;
    rows.values = values + skippedBytes;
    rows.items = Items::range(first, first + count);
    answer->add(rows);
  }
  void merge(const Accumulator &other) override {
    if (isFirst)
      answer->merge(*static_cast<const Feed &>(other).answer);
  }
  /// Its layout has no words.
  void mergeWords(std::span<const int64_t>, int64_t) override {}
  void mergeStored(ByteReader &reader) override {
    if (isFirst)
      answer->mergeStored(reader);
  }
  void store(ByteWriter &writer) const override {
    if (isFirst)
      answer->store(writer);
  }

private:
  std::shared_ptr<Answer> answer;
  bool isFirst;
  Rows shape;
  size_t skippedBytes;
};

} // namespace

template <typename Column>
std::vector<Column> Sample::select(const std::vector<Column> &all) const {
  std::vector<size_t> starts{0};
  for (const Result &result : kernel().signature().results)
    starts.push_back(starts.back() + result.length.value_or(1));
  std::vector<Column> own;
  for (const Part &part : parts) {
    auto first = all.begin() + starts[part.result] + part.firstColumn;
    own.insert(own.end(), first, first + part.columns);
  }
  return own;
}

Survey::Pass Survey::stage(int64_t begin, int64_t end, double of) const {
  auto size = static_cast<double>(std::max<int64_t>(sample.size(), 1));
  return {begin, end, of * static_cast<double>(end) / size};
}

size_t Survey::filledParts() const {
  return std::ranges::count_if(sample.parts, &Sample::Part::columns);
}

uint32_t Survey::replicates() const {
  const auto *state =
      std::get_if<GeneratorState>(&sample.launchOptions().generator);
  return state ? state->replicates : 0;
}

void Survey::observe(Pass pass, const std::function<void(Items)> &body) {
  Items items = sample.slice(pass.begin, pass.end).items();
  int64_t share = sample.world().share(items).count;
  double before = reached;
  std::optional<WaitObserver> observer;
  if (const Poll *outer = currentPoll())
    observer.emplace([&, outer](Progress own) {
      // The launch may still be waiting behind another, or for other ranks.
      if (own.total == share && share != 0)
        reached = before + (pass.reaches - before) *
                               static_cast<double>(own.done) /
                               static_cast<double>(share);
      // Rounding must not take the count past the size.
      double done = std::min(reached, 1 - 0x1p-50) * sample.size();
      (*outer)({static_cast<int64_t>(done), sample.size()});
    });
  body(items);
  reached = pass.reaches;
}

Accumulators
Survey::accumulatorsOf(const std::shared_ptr<Answer> &answer) const {
  Accumulators feeds;
  size_t part = 0;
  size_t column = 0;
  for (const Result &result : sample.kernel().signature().results) {
    Sample::Part own{};
    Rows shape{part, column, 0, result.dtype, nullptr, 0, 0};
    if (part < sample.parts.size() && sample.parts[part].result == feeds.size())
      own = sample.parts[part++];
    shape.columns = own.columns;
    shape.stride = result.length.value_or(1);
    column += own.columns;
    feeds.push_back(
        std::make_shared<Feed>(answer, feeds.empty(), shape, own.firstColumn));
  }
  return feeds;
}

/// The ranks agreed on each sample when they made it. The digest tells whether
/// they now ask about the same one.
std::string Survey::titleOf(Items items) const {
  Sha256 hash;
  hash.update(sample.kernel().name());
  if (const auto *state =
          std::get_if<GeneratorState>(&sample.launchOptions().generator))
    hash.update(state->serialize());
  for (const Argument &argument : sample.arguments())
    if (const auto *scalar = std::get_if<Scalar>(&argument))
      hash.update(scalar->str() + ",");
  for (const Sample::Part &part : sample.parts)
    hash.update(concat(part.result, ":", part.firstColumn, ":", part.columns));
  hash.update(concat(",", sample.size()));
  Digest digest = hash.digest();
  return concat(question, " of sample ", toHex(std::span(digest).first(4)),
                " in range(", items.first, ", ", items.first + items.count,
                ")");
}

void Survey::run(Pass pass, Answer &answer) {
  std::unique_ptr<const Answer> empty = answer.clone();
  Gathering gathering{
      [&] { return accumulatorsOf(empty->clone()); },
      accumulatorsOf(std::shared_ptr<Answer>(&answer, [](Answer *) {}))};
  observe(pass, [&](Items items) {
    if (ranks() == 1)
      gather(sample.kernel(), items, sample.arguments(), sample.launchOptions(),
             gathering);
    else
      sample.gatherAcross(titleOf(items), items, gathering);
  });
}

std::vector<ExactSum> Survey::sum(Pass pass) {
  std::vector<ExactSum> all;
  observe(pass, [&](Items items) {
    all = sample.world().sum(sample.kernel(), items, sample.arguments(),
                             sample.launchOptions());
  });
  return sample.select(all);
}

std::vector<Estimate> Survey::mean(Pass pass) {
  std::vector<Estimate> all;
  observe(pass, [&](Items items) {
    all = sample.world().mean(sample.kernel(), items, sample.arguments(),
                              sample.launchOptions());
  });
  return sample.select(all);
}

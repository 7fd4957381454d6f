// Stored tallies and banks, and the formats of prints.

#include "Fuzzing.h"
#include "kybos/Runtime/Bank.h"
#include "kybos/Runtime/Formatting.h"
#include "kybos/Runtime/Tally.h"

#include <cmath>

using namespace kybos;
using namespace kybos::test;

template <typename Value>
static std::optional<Value> parse(const Bytes &bytes) {
  std::optional<Value> value;
  try {
    value = Value::parse(bytes);
  } catch (const ValueError &) {
    return std::nullopt;
  } catch (const OutOfMemoryError &) {
    return std::nullopt;
  }
  // A value has only one stored form.
  REQUIRE(value->serialize() == bytes);
  return value;
}

static void use(const Tally &tally) {
  double bins = 1;
  for (int64_t extent : tally.shape())
    bins *= static_cast<double>(extent);
  if (bins > 4096)
    return;
  std::vector<double> totals = tally.total();
  REQUIRE(tally.mean().size() == totals.size());
  if (tally.batches())
    for (double error : tally.standardError())
      REQUIRE(!(error < 0));
  auto doubled =
      unlessRefused<OverflowError>([&] { return tally.merge(tally).total(); });
  // Doubling rounds as the total did, unless that lies between subnormals.
  for (size_t bin = 0; doubled && bin < totals.size(); ++bin)
    REQUIRE(!(std::abs(totals[bin]) > 1e-300) ||
            (*doubled)[bin] == 2 * totals[bin]);
}

static void use(const Bank &bank) {
  size_t entryBytes = 0;
  for (const Field &field : bank.fields())
    entryBytes += sizeOf(field.dtype);
  REQUIRE(bank.entries().size() == bank.size() * entryBytes);
}

template <typename Value>
static void check(const Bytes &input, const Bytes &sealed) {
  REQUIRE(sealed == input || !parse<Value>(input));
  if (std::optional<Value> value = parse<Value>(sealed))
    use(*value);
}

static void checkPattern(std::string_view text) {
  auto pattern =
      unlessRefused<ValueError>([&] { return Pattern::parse(text); });
  if (!pattern)
    return;
  REQUIRE(Pattern::parse(pattern->str()).texts == pattern->texts);
  for (uint64_t bits : {uint64_t{0}, uint64_t{0xFFEFFFFFFF7FFFFF}})
    unlessRefused<ValueError>([&] {
      return pattern->fill(std::vector(pattern->fields.size(), bits));
    });
}

void test::fuzz(const Bytes &input) {
  Bytes sealed = input;
  reseal(sealed);
  check<Tally>(input, sealed);
  check<Bank>(input, sealed);
  checkPattern({reinterpret_cast<const char *>(input.data()), input.size()});
}

// Stored generator states, sums and estimates.

#include "Fuzzing.h"
#include "kybos/Runtime/ExactSum.h"
#include "kybos/Runtime/Generator.h"

#include <cmath>

using namespace kybos;
using namespace kybos::test;

template <typename Value>
static std::optional<Value> parse(const Bytes &bytes) {
  std::optional<Value> value =
      unlessRefused<ValueError>([&] { return Value::parse(bytes); });
  // A value has only one stored form.
  REQUIRE(!value || value->serialize() == bytes);
  return value;
}

/// What is merged comes back as it was, or not at all.
template <typename Accumulator>
static void storeDoubled(Accumulator value) {
  value.merge(Accumulator(value));
  std::optional<Accumulator> loaded = parse<Accumulator>(value.serialize());
  REQUIRE(!loaded || loaded == value);
}

static void use(const GeneratorState &state) {
  Generator generator(state);
  auto word = unlessRefused<OverflowError>([&] { return generator(); });
  REQUIRE(word.has_value() == (state.position != UINT64_MAX));
  auto child = unlessRefused<OverflowError>([&] { return generator.spawn(1); });
  REQUIRE(child.has_value() == (state.children != UINT64_MAX));
}

static void use(const ExactSum &sum) {
  double rounded = sum.toDouble();
  if (!isFloat(sum.dtype()))
    if (auto whole =
            unlessRefused<OverflowError>([&] { return sum.toInteger(); }))
      REQUIRE(static_cast<double>(*whole) == rounded);
  storeDoubled(sum);
}

static void use(const Estimate &estimate) {
  use(estimate.sum());
  REQUIRE(estimate.count() > 0 || std::isnan(estimate.value()));
  REQUIRE(!(estimate.standardError() < 0));
  if (estimate.count() <= INT64_MAX / 2)
    storeDoubled(estimate);
}

template <typename Value>
static void check(const Bytes &input, const Bytes &sealed) {
  REQUIRE(sealed == input || !parse<Value>(input));
  if (std::optional<Value> value = parse<Value>(sealed))
    use(*value);
}

void test::fuzz(const Bytes &input) {
  Bytes sealed = input;
  reseal(sealed);
  check<GeneratorState>(input, sealed);
  check<ExactSum>(input, sealed);

  // An estimate starts with a stored sum.
  constexpr size_t sumAt = bodyAt + sizeof(uint64_t);
  static const size_t sumSize = ExactSum().serialize().size();
  if (sealed.size() >= sumAt + sumSize) {
    reseal(std::span(sealed).subspan(sumAt, sumSize));
    reseal(sealed);
  }
  check<Estimate>(input, sealed);
}

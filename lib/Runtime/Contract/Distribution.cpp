#include "kybos/Runtime/Distribution.h"

#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <array>
#include <cfloat>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Domain finite{-DBL_MAX, DBL_MAX, "finite"};
constexpr Domain notNegative{0, DBL_MAX, "finite and not negative"};
constexpr Domain positive{DBL_MIN, DBL_MAX, "finite and positive"};
constexpr Domain probability{0, 1, "from 0 to 1"};
/// A sample around this mean still fits an i64.
constexpr Domain rate{0, 0x1p62, "from 0 to 2^62"};
constexpr Domain count{0, DBL_MAX, "zero or more"};

template <size_t Count>
using Parameters = std::array<DistributionParameter, Count>;

constexpr Parameters<2> bounds{{{"low", finite}, {"high", finite}}};
constexpr Parameters<2> locAndScale{{{"loc", finite}, {"scale", notNegative}}};
constexpr Parameters<1> scale{{{"scale", notNegative}}};
constexpr Parameters<1> chance{{{"p", probability}}};
constexpr Parameters<2> shapeAndScale{
    {{"shape", notNegative}, {"scale", notNegative}}};
constexpr Parameters<2> twoShapes{{{"a", positive}, {"b", positive}}};
constexpr Parameters<1> mean{{{"lam", rate, DType::F64}}};
constexpr Parameters<2> trials{
    {{"n", count, DType::I64}, {"p", probability, DType::F64}}};

using enum SampleKind;
constexpr std::array<Distribution, 10> table{{
    {"bits", 0, Word, {}, true},
    {"uniform", 1, Float, bounds, true, true},
    {"normal", 2, Float, locAndScale, true},
    {"exponential", 3, Float, scale, true},
    {"integers", 4, Word, bounds, false, true},
    {"bernoulli", 5, Truth, chance},
    {"gamma", 6, Float, shapeAndScale, false, false, true},
    {"beta", 7, Float, twoShapes, false, false, true},
    {"poisson", 8, Count, mean, false, false, true},
    {"binomial", 9, Count, trials, false, false, true},
}};

} // namespace

std::string kybos::mlirType(DType dtype) {
  return dtype == DType::Bool ? "i1" : std::string(toString(toSigned(dtype)));
}

std::span<const Distribution> kybos::distributions() { return table; }

const Distribution &kybos::getDistribution(std::string_view name) {
  const auto *found = std::ranges::find(table, name, &Distribution::name);
  if (found != table.end())
    return *found;
  std::vector<std::string_view> names;
  for (const Distribution &distribution : table)
    names.push_back(distribution.name);
  throw ValueError(concat("unknown distribution '", name,
                          "'; the known ones are ", join(names)));
}

std::string FillSignature::kernelName() const {
  std::string name =
      concat(kernelPrefix, distribution->name, ".", toString(dtype));
  for (Operand operand : operands)
    name +=
        concat(".", toString(operand.dtype), operand.isArray ? "_array" : "");
  return name;
}

unsigned FillSignature::samplesPerItem() const {
  if (distribution->usesSubstreamOnly ||
      std::ranges::any_of(operands, &Operand::isArray))
    return 1;
  if (distribution->kind == Truth)
    return 8;
  return sizeOf(dtype) == 4 ? 4 : 2;
}

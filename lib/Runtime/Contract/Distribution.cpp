#include "kybos/Runtime/Distribution.h"

#include "Support/Text.h"
#include "kybos/Runtime/DistributionRules.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

template <uint8_t... Positions>
constexpr std::array<uint8_t, sizeof...(Positions)> positions{Positions...};

#include "Contract/Distributions.inc"

} // namespace

std::string kybos::mlirType(DType dtype) {
  return dtype == DType::Bool ? "i1" : std::string(toString(toSigned(dtype)));
}

std::span<const Distribution> kybos::distributions() {
  return distributionsByNumber;
}

std::span<const ParameterRule>
detail::rulesOf(const Distribution &distribution) {
  return rulesByNumber.at(distribution.number);
}

const Distribution &kybos::getDistribution(std::string_view name) {
  const auto *found =
      std::ranges::find(distributionsByNumber, name, &Distribution::name);
  if (found != distributionsByNumber.end())
    return *found;
  std::vector<std::string_view> names;
  for (const Distribution &distribution : distributionsByNumber)
    names.push_back(distribution.name);
  throw ValueError(concat("unknown distribution '", name,
                          "'; the known ones are ", join(names)));
}

std::string FillSignature::kernelName() const {
  // Every single draw asks for this, so it allocates once.
  std::string name;
  name.reserve(64);
  name.append(kernelPrefix).append(distribution->name);
  name.append(".").append(toString(dtype));
  for (Operand operand : operands)
    name.append(".")
        .append(toString(operand.dtype))
        .append(operand.isArray ? "_array" : "");
  return name;
}

unsigned FillSignature::samplesPerItem() const {
  if (distribution->usesSubstreamOnly ||
      std::ranges::any_of(operands, &Operand::isArray))
    return 1;
  if (distribution->kind == SampleKind::Truth)
    return 8;
  return sizeOf(dtype) == 8 ? 2 : 4;
}

bool kybos::dependsOnEngine(const Signature &kernel) {
  return kernel.takesRng ||
         kernel.name.starts_with(FillSignature::kernelPrefix);
}

// The distributions that draws and fills can name (docs/streams.md).

#ifndef KYBOS_RUNTIME_DISTRIBUTION_H
#define KYBOS_RUNTIME_DISTRIBUTION_H

#include "kybos/Runtime/Signature.h"

#include <span>

namespace kybos {

/// The type of the same width that compiled code, which has no signs, uses.
constexpr DType toSigned(DType dtype) {
  switch (dtype) {
  case DType::U8:
    return DType::I8;
  case DType::U16:
    return DType::I16;
  case DType::U32:
    return DType::I32;
  case DType::U64:
    return DType::I64;
  default:
    return dtype;
  }
}

/// MLIR's name for that type.
std::string mlirType(DType dtype);

/// The values that a parameter may have, once subnormals are flushed to zero.
struct Domain {
  double lowest;
  double highest;
  /// Completes "must be".
  std::string_view description;
};

struct DistributionParameter {
  std::string_view name;
  Domain domain;
  /// Left out where the samples' kind decides.
  std::optional<DType> dtype;
};

enum class SampleKind : uint8_t {
  /// f32 or f64, as are the parameters.
  Float,
  /// Integers of 32 or 64 bits, as are the parameters.
  Word,
  /// A bool from a parameter in f32 or f64. A fill can store it as any type.
  Truth,
  /// i64.
  Count,
};

struct Distribution {
  std::string_view name;
  /// Keys the distribution's fills, so it can never change.
  uint32_t number;
  SampleKind kind;
  std::span<const DistributionParameter> parameters;
  /// Whether leaving out all the parameters gives a standard form.
  bool hasStandardForm = false;
  /// Whether the parameters are the ends of an interval.
  bool isInterval = false;
  /// Whether a sample takes all its words from a stream of its own.
  bool usesSubstreamOnly = false;
};

std::span<const Distribution> distributions();

/// ValueError, listing the known names, if there is none of this name.
const Distribution &getDistribution(std::string_view name);

/// Which of a distribution's fill kernels a fill runs.
struct FillSignature {
  struct Operand {
    DType dtype;
    /// One value for each sample.
    bool isArray;
  };

  const Distribution *distribution;
  /// Integer types are signed here: a kernel serves the unsigned ones too.
  DType dtype;
  std::vector<Operand> operands;

  static constexpr std::string_view kernelPrefix = "fill.";
  /// For example "fill.normal.f32.f32_array.f32".
  std::string kernelName() const;
  /// A whole block's, unless each sample has work of its own to do.
  unsigned samplesPerItem() const;
  /// Whether the kernel takes, after the parameters, a 0 or 1 to add to `high`.
  bool takesEndpoint() const {
    return distribution->kind == SampleKind::Word && distribution->isInterval;
  }
};

} // namespace kybos

#endif // KYBOS_RUNTIME_DISTRIBUTION_H

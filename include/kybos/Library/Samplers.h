// Each distribution, written once for draws and fills.

#ifndef KYBOS_LIBRARY_SAMPLERS_H
#define KYBOS_LIBRARY_SAMPLERS_H

#include "kybos/Dialect/Distribution.h"
#include "kybos/Library/Streams.h"

namespace kybos::ir {

/// What one sample is made from.
struct SampleInputs {
  Expr variate;
  /// Empty for the standard form.
  llvm::ArrayRef<Expr> parameters;
  /// Builds the sample's own stream, for one that has to try again.
  llvm::function_ref<StreamExpr()> substream;
};

struct Sampler {
  llvm::StringLiteral name;
  /// Keys the distribution's fills, so it can never change.
  uint32_t number;
  bool readsNormals;
  void (*checkParameters)(llvm::ArrayRef<Expr> parameters);
  Expr (*sample)(const SampleInputs &inputs);

  Family familyFor(mlir::Type sampleType) const;
  /// The stream whose variates a generator's fills read.
  StreamExpr fillStream(StreamExpr generator, mlir::Type sampleType) const;
};

const Sampler &getSampler(const Distribution &distribution);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_SAMPLERS_H

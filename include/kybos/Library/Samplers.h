// Each distribution, written once for draws and fills.

#ifndef KYBOS_LIBRARY_SAMPLERS_H
#define KYBOS_LIBRARY_SAMPLERS_H

#include "kybos/Library/Streams.h"
#include "kybos/Runtime/Distribution.h"

namespace kybos::ir {

/// What one sample is made from.
struct SampleInputs {
  /// Left out in the family that has none.
  Expr variate;
  /// Empty for the standard form.
  llvm::ArrayRef<Expr> parameters;
  /// Builds the sample's own stream, for one that needs more words.
  llvm::function_ref<StreamExpr()> substream;
};

Expr sample(const Distribution &distribution, const SampleInputs &inputs);

/// Fails the item if a parameter is out of its range.
void checkParameters(const Distribution &distribution,
                     llvm::ArrayRef<Expr> parameters);

Family familyFor(const Distribution &distribution, mlir::Type sampleType);

/// The stream whose variates a generator's fills read.
StreamExpr fillStream(const Distribution &distribution, mlir::Type sampleType,
                      StreamExpr generator);

/// The arithmetic of kybos.permute, for an index that is in range.
Expr permute(Expr index, Expr size, StreamExpr key);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_SAMPLERS_H

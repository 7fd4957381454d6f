// SFC64's words, and the samples that draws and fills make of them
// (docs/sfc64.md).

#ifndef KYBOS_LIBRARY_SFC64_H
#define KYBOS_LIBRARY_SFC64_H

#include "kybos/Library/Samplers.h"

namespace kybos::ir::sfc {

/// SFC64's `a`, `b`, `c` and counter, all i64.
Exprs seedState(StreamExpr stream);

/// Gives the next i64 word, and updates those four values.
Expr nextWord(llvm::MutableArrayRef<Expr> state);

/// The families of the variates that one sample takes, each from a word of its
/// own.
llvm::SmallVector<Family, 3> familiesOf(const Distribution &distribution,
                                        mlir::Type sampleType);

constexpr unsigned variatesPerWord(Family family) {
  return (variatesPerBlock(family) + 1) / 2;
}

/// An f64 normal's variate is still the word, as it may need a substream.
Exprs readWord(Family family, Expr word, bool usesHardwareMath = false);

/// `variates` has one of each of `familiesOf`.
Expr sampleFrom(const Distribution &distribution, mlir::Type sampleType,
                llvm::ArrayRef<Expr> variates, llvm::ArrayRef<Expr> parameters,
                llvm::function_ref<StreamExpr()> substream);

/// An f64 normal. One word in 440 needs the substream too.
Expr zigguratNormal(Expr word, llvm::function_ref<StreamExpr()> substream);

/// An f64 exponential, which is never 0. One word in 340 needs the substream.
Expr zigguratExponential(Expr word, llvm::function_ref<StreamExpr()> substream);

/// A gamma variate. The first attempt takes the normal and `testWord`, later
/// ones the substream, and a shape below 1 `boostWord` too.
Expr squeezedGamma(Expr normal, Expr testWord, Expr boostWord,
                   llvm::ArrayRef<Expr> parameters,
                   llvm::function_ref<StreamExpr()> substream);

} // namespace kybos::ir::sfc

#endif // KYBOS_LIBRARY_SFC64_H

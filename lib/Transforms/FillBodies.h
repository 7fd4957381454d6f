// What an item of a fill computes, under each engine.

#ifndef KYBOS_LIB_TRANSFORMS_FILLBODIES_H
#define KYBOS_LIB_TRANSFORMS_FILLBODIES_H

#include "kybos/Library/Samplers.h"

namespace kybos::ir {

/// The parameters of a fill's kernel.
class FillFrame {
public:
  FillFrame(const FillSignature &signature, mlir::Type sampleType,
            llvm::ArrayRef<Expr> arguments);

  bool hasArrays() const;
  /// The distribution's parameters for the element at an index.
  Exprs parametersAt(Expr index) const;
  /// The size of the buffer.
  Expr size() const;
  /// Stores consecutive samples, except those outside the buffer.
  void store(llvm::ArrayRef<Expr> samples, Expr index) const;

  const FillSignature &signature;
  const Distribution &distribution;
  mlir::Type sampleType;
  Family family;
  Expr item;
  StreamExpr generator;
  Expr position;

private:
  Exprs operands;
  Expr out;
};

/// An item is a block, or one sample if that has work of its own to do.
void buildPhiloxFill(const FillFrame &fill);

/// An item is a run, counted from the first of the position's tile.
void buildSfc64Fill(const FillFrame &fill);

} // namespace kybos::ir

#endif // KYBOS_LIB_TRANSFORMS_FILLBODIES_H

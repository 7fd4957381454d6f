#ifndef KYBOS_LIB_TARGET_CPU_SHAREDDIGITS_H
#define KYBOS_LIB_TARGET_CPU_SHAREDDIGITS_H

#include "VectorPhilox.h"

namespace kybos::ir {

/// kybos.shared_digit for consecutive streams. One vector of blocks holds the
/// digits of several vectors of items, so it is kept from one to the next.
class SharedDigits {
public:
  /// The builder must be in the function's entry block.
  SharedDigits(const Lanes &lanes, const VectorPhilox &philox);

  /// Lane `i` gets the digit of the stream `first + i`.
  Expr read(StreamExpr first) const;

private:
  const Lanes &lanes;
  const VectorPhilox &philox;
  /// The digits of one vector of blocks.
  const uint64_t batch;
  /// Two batches, indexed by a stream's number. Each one's first vector is also
  /// stored two batches on, so that a read may run over the end.
  mlir::Value ring;
  /// The ring holds the digits of this seed's streams from `start` to `end`.
  mlir::Value seed;
  mlir::Value start;
  mlir::Value end;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_SHAREDDIGITS_H

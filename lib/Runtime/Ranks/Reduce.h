// The arithmetic of `allReduce`.

#ifndef KYBOS_LIB_RUNTIME_RANKS_REDUCE_H
#define KYBOS_LIB_RUNTIME_RANKS_REDUCE_H

#include "kybos/Runtime/World.h"

namespace kybos::detail {

/// Combines equally long runs of elements, one from each rank. Nothing if an
/// integer does not fit.
std::optional<Bytes> reduceElements(const std::vector<Bytes> &byRank,
                                    DType dtype, ReduceOp op);

inline DType reducedType(DType dtype, ReduceOp op) {
  return dtype == DType::Bool && op == ReduceOp::Sum ? DType::I64 : dtype;
}

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_REDUCE_H

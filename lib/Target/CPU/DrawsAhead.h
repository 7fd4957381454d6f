// Makes the variates of Philox blocks before an item asks for them.

#ifndef KYBOS_LIB_TARGET_CPU_DRAWSAHEAD_H
#define KYBOS_LIB_TARGET_CPU_DRAWSAHEAD_H

#include "BlockSites.h"
#include "Group.h"
#include "LaneValues.h"
#include "VectorPhilox.h"

namespace kybos::ir {

/// Each family has a store of variates, and remembers which blocks they came
/// from. A wrong guess at an item's next block therefore costs only time.
///
/// Where the lanes ask for the same block, a vector that is wider than they are
/// makes the next few along their streams. Where they ask at different times, a
/// block that some lanes need is also made for the others, as their next.
class DrawsAhead {
public:
  DrawsAhead(const Lanes &lanes, LaneValues &values, const Group &group,
             const VectorPhilox &philox)
      : lanes(lanes), values(values), group(group), philox(philox) {}

  /// The builder must be in the function's entry block. The family's blocks are
  /// the same in all lanes if `wide` is given, and differ if not.
  void add(const BlockFamily &family, const VectorPhilox *wide);

  /// These lanes have new items.
  void forget(Expr set) const;

  bool makes(mlir::Operation *op) const { return owners.contains(op); }

  /// Whether the op is part of a site, and so has been seen to.
  bool lower(mlir::Operation *op);

private:
  struct Store {
    BlockFamily family;
    const VectorPhilox *wide;
    /// The first block that it holds, for all lanes or for each.
    mlir::Value held;
    /// The lanes for which it holds anything, and those that have read it.
    mlir::Value filled, spent;
    llvm::SmallVector<mlir::Value> variates;
  };

  void fill(const Store &store, const BlockSite &site,
            const VectorPhilox &maker, Expr blocks);
  Expr findAlongStreams(const Store &store, const BlockSite &site);
  void findInEachLane(const Store &store, const BlockSite &site);
  Expr loadWord(mlir::Value memory) const;

  const Lanes &lanes;
  LaneValues &values;
  const Group &group;
  const VectorPhilox &philox;
  llvm::SmallVector<Store, 0> stores;
  /// The numbers of each op's store and site.
  llvm::DenseMap<mlir::Operation *, std::pair<size_t, size_t>> owners;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_DRAWSAHEAD_H

// The state of one vector of items as it runs.

#ifndef KYBOS_LIB_TARGET_CPU_GROUP_H
#define KYBOS_LIB_TARGET_CPU_GROUP_H

#include "Lanes.h"

namespace kybos::ir {

/// Two things decide whether a lane counts. The mask says whether control flow
/// has brought it here. And a lane is dead if it is past the last item, if it
/// or a lower item has failed, or if the launch is stopping. Dead lanes stay in
/// the mask and compute garbage, which is safe as no op can trap: only stores,
/// checks and loops look at them, so straight code needs no mask at all.
class Group {
public:
  /// The builder must be in the function's entry block.
  Group(const Lanes &lanes, mlir::Value frame, bool hasMaskRegisters);

  Expr loadSlot(size_t number, mlir::Type type) const;

  /// Runs `body` on each vector of the frame's items, given its first item,
  /// until it returns true. Gives the first item that is left.
  Expr forEachVector(llvm::function_ref<Expr(Expr)> body);

  Expr hasItemsFrom(Expr first) const { return first < end; }

  /// Runs the frame's items from `first` on, in whichever lanes are free.
  /// `sweep` gets each lane's item and the set of the lanes that have just got
  /// theirs. It gives the set of those whose items have ended.
  void refill(Expr first, llvm::function_ref<Expr(Expr, Expr)> sweep);

  /// Nothing where every lane is active.
  std::optional<Expr> mask;

  /// A condition in the form that is cheapest to keep in registers, which is a
  /// vector or a set, and back.
  Expr toMask(Expr condition) const;
  Expr isSet(Expr mask, unsigned elementWidth = 64) const;
  Expr maskOrAll() const;

  /// The lanes that are active and alive.
  Expr liveLanes() const;

  /// Reports the lowest of these lanes' items, and kills it and all above it.
  /// Those below go on, as one of them may yet fail.
  void fail(Expr failing, int64_t site, llvm::ArrayRef<Expr> details) const;

  /// Kills every lane if the runtime no longer wants these items.
  void poll() const;

private:
  Expr loadField(mlir::Type type, size_t offset) const;
  Expr loadAlive() const;
  Expr loadStop() const;
  Expr loadItems() const;
  void keepItemsBelow(Expr limit) const;

  const Lanes &lanes;
  mlir::Value frame;
  unsigned maskWidth;
  mlir::Value alive;
  mlir::Value slots;
  mlir::Value stopAt;
  Expr end;
  /// Lanes hold consecutive items from the first, or else those in memory.
  std::optional<Expr> firstItem;
  mlir::Value items;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_GROUP_H

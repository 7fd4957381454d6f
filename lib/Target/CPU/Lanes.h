// Operations across the lanes of a vector.

#ifndef KYBOS_LIB_TARGET_CPU_LANES_H
#define KYBOS_LIB_TARGET_CPU_LANES_H

#include "kybos/Library/Effects.h"

namespace kybos::ir {

/// Element `i` of the result is element `source(i)` of `first` then `second`.
Expr shuffle(Expr first, Expr second, unsigned count,
             llvm::function_ref<unsigned(unsigned)> source);

/// The first element of each vector, then the second of each, and so on.
Expr interleave(llvm::ArrayRef<Expr> vectors);

/// A vector as shorter ones of `count` elements, and back. The number of them
/// is a power of two.
Exprs split(Expr vector, unsigned count);
Expr concatenate(llvm::ArrayRef<Expr> vectors);

Expr broadcast(Expr scalar, unsigned count);

/// The same bits as a vector of integers of another width.
Expr reinterpret(Expr vector, unsigned elementWidth);

/// The lowest bit that is set, of a word that has one.
Expr lowestSetBit(Expr bits);

Expr countBits(Expr bits);

/// The condition, with a hint that it usually holds.
Expr likely(Expr condition);
Expr unlikely(Expr condition);

/// An idle lane's garbage may be poison to LLVM, which must not reach a branch.
Expr freeze(Expr value);

/// How wide the elements are that a comparison fills, or 0 for any other value.
unsigned widthOfCondition(Expr condition);

/// Integers that are negative where a condition holds, and never poison.
Expr signsOf(Expr condition, unsigned elementWidth);

/// A set of lanes is an i64 with one bit for each.
class Lanes {
public:
  /// The builder must be in the function's entry block.
  Lanes(mlir::ImplicitLocOpBuilder &builder, unsigned width,
        unsigned registerBits);

  mlir::VectorType vectorOf(mlir::Type element) const {
    return mlir::VectorType::get({width}, element);
  }

  /// On the stack. It is set aside once a call, wherever the builder is.
  mlir::Value allocate(mlir::Type element, int64_t count) const;

  /// Leaves a vector as it is.
  Expr splat(Expr value) const;
  /// 0, 1, 2 and so on, as i64.
  Expr numbers() const;

  Expr all() const;
  /// The lanes in which an i1, or a vector of them, is true.
  Expr where(Expr condition) const;
  /// The reverse: a vector of i1, for choosing between elements of that width.
  Expr members(Expr set, unsigned elementWidth = 64) const;

  /// With AVX2, a condition is the signs of elements of some width. Changing
  /// that width takes longer than a trip through a set, and so masks are sets.
  bool usesSigns() const { return registerBits == 256 && width > 1; }
  /// The set that `members` made a condition from, if it did.
  std::optional<Expr> findSet(Expr condition) const;
  /// Such a condition is made again for this width, and any other is kept.
  Expr refit(Expr condition, unsigned elementWidth) const;

  /// One lane's element. Leaves a scalar as it is.
  Expr extract(Expr value, Expr lane) const;

  /// Runs `body` on each lane of a set, lowest first, with that lane's element
  /// of up to two values. A loop is far less code than a branch for each lane.
  void forEach(Expr set, llvm::ArrayRef<Expr> values,
               llvm::function_ref<void(llvm::ArrayRef<Expr>)> body) const;

  /// The same for every lane, in half the time for each.
  void forAll(llvm::ArrayRef<Expr> vectors,
              llvm::function_ref<void(llvm::ArrayRef<Expr>)> body) const;

  /// Applies a scalar function to each lane of two vectors, in a loop.
  Expr map(Expr first, Expr second,
           llvm::function_ref<Expr(Expr, Expr)> function) const;

  mlir::ImplicitLocOpBuilder &builder;
  const unsigned width;
  /// 512 with AVX-512 and 256 with AVX2, whose permutations may then be used.
  const unsigned registerBits;

private:
  mlir::Block *entry;
  std::array<mlir::Value, 2> scratch;
  mutable llvm::DenseMap<mlir::Value, Expr> sets;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_TARGET_CPU_LANES_H

#include "Memory.h"
#include "kybos/Library/Effects.h"
#include "kybos/Runtime/JournalAbi.h"
#include "kybos/Target/Device/Passes.h"

namespace kybos::ir {
#define GEN_PASS_DEF_EXPANDJOURNALS
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos;
using namespace kybos::ir;

static constexpr size_t wordBytes = sizeof(uint32_t);

static Exprs halvesOf(Expr word) {
  return {resizeUnsigned(word, 32), resizeUnsigned(word >> 32, 32)};
}

static void write(FlatMemory journal, Expr capacity, ArrayRef<Expr> words) {
  Expr one = intConstant(capacity.builder(), 32, 1);
  Expr entry = resizeUnsigned(
      journal.atomically(
          arith::AtomicRMWKind::addi,
          capacity.like(offsetof(abi::Journal, count) / wordBytes), one),
      64);
  either(
      unsignedLess(entry, capacity),
      [&] {
        Expr index = (entry << 1) + sizeof(abi::Journal) / wordBytes;
        for (Expr word : words) {
          Exprs halves = halvesOf(word);
          journal.store(index, halves[0]);
          journal.store(index + 1, halves[1]);
          index = index + (capacity << 1);
        }
      },
      [&] {
        journal.store(
            capacity.like(offsetof(abi::Journal, hasOverflowed) / wordBytes),
            one);
      });
}

/// Each word passes on the carries that its own additions cause, so the sum is
/// right in any order once all are done. The high words of a small number come
/// to zero with their carry, whatever its sign, and need no atomic.
static void addWithCarries(FlatMemory window, Expr first, Expr low, Expr high) {
  Exprs words = halvesOf(low);
  words.append(halvesOf(high));
  words.resize(abi::windowWords, shiftRightSigned(words.back(), 31));
  Expr carry = words.front().like(0);
  for (auto word : llvm::enumerate(words)) {
    Expr addend = word.value() + carry;
    carry = branch(
                equal(addend, 0), [&] { return Exprs{carry}; },
                [&] {
                  Expr old = window.atomically(arith::AtomicRMWKind::addi,
                                               first + word.index(), addend);
                  return Exprs{
                      resizeUnsigned(unsignedLess(old + addend, addend), 32)};
                })
                .front();
  }
}

static void expand(JournalAddOp add) {
  ImplicitLocOpBuilder builder(add.getLoc(), add);
  Expr low(builder, add.getLow()), high(builder, add.getHigh());
  Expr cell(builder, add.getCell()), band(builder, add.getBand());
  Expr bands(builder, add.getBandCount());
  Expr place = band - Expr(builder, add.getFirstBand());
  either(
      unsignedLess(place, bands),
      [&] {
        addWithCarries(FlatMemory(add.getWindow()),
                       (cell * bands + place) * abi::windowWords, low, high);
      },
      [&] {
        write(FlatMemory(add.getJournal()), {builder, add.getCapacity()},
              {cell << abi::bandBits | band, low, high});
      });
  add.erase();
}

static void expand(JournalWriteOp entry) {
  ImplicitLocOpBuilder builder(entry.getLoc(), entry);
  write(FlatMemory(entry.getJournal()), {builder, entry.getCapacity()},
        wrap(builder, entry.getWords()));
  entry.erase();
}

namespace {
struct ExpandJournalsPass
    : kybos::ir::impl::ExpandJournalsBase<ExpandJournalsPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (auto add = dyn_cast<JournalAddOp>(op))
        expand(add);
      else if (auto entry = dyn_cast<JournalWriteOp>(op))
        expand(entry);
    });
  }
};
} // namespace

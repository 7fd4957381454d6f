#include "BlockSites.h"

#include "kybos/Transforms/SourceLoops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;

namespace kybos::ir {

/// Equal for two sites only if their variates are the same function of a block.
using Fingerprint = std::vector<std::pair<const void *, uint64_t>>;

bool makesABlock(Operation *op) {
  return isa<PhiloxOp>(op) ||
         (isa<math::SqrtOp>(op) && op->getResult(0).getType().isF32() &&
          isa<scf::IfOp>(op->getParentOp()));
}

static bool hasLoop(Operation *op) {
  return op->walk([](scf::WhileOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Such a stream is known in every lane, wherever its item has got to.
static bool readsItemsStream(PhiloxOp block, func::FuncOp kernel,
                             Operation *firstLoop) {
  auto isSlot = [&](Value value) {
    return llvm::is_contained(kernel.getArguments().drop_front(), value);
  };
  auto sum = block.getStream().getDefiningOp<arith::AddIOp>();
  return isSlot(block.getSeed()) && sum && isSlot(sum.getLhs()) &&
         sum.getRhs() == kernel.getArgument(0) &&
         sum->getParentOp() == kernel && sum->isBeforeInBlock(firstLoop);
}

/// A branch with no loop in it is never cut into steps.
static bool isBranchInALoop(Operation *op) {
  if (!isa<scf::IfOp>(op) || hasLoop(op))
    return false;
  for (auto loop = op->getParentOfType<scf::WhileOp>(); loop;
       loop = loop->getParentOfType<scf::WhileOp>())
    if (isSourceLoop(loop))
      return true;
  return false;
}

static BlockSite findSite(PhiloxOp block, Fingerprint &print) {
  BlockSite site{block, {}, {}};
  llvm::MapVector<Value, uint64_t> numbers;
  auto add = [&](Operation *op) {
    for (Value result : op->getResults()) {
      numbers.try_emplace(result, numbers.size());
      print.emplace_back(result.getType().getAsOpaquePointer(), 0);
    }
  };
  auto isKnown = [&](Value value) { return numbers.contains(value); };
  add(block);
  for (Operation *op = block->getNextNode(); op; op = op->getNextNode()) {
    if (!(isa<arith::ArithDialect>(op->getDialect()) ||
          isa<math::SqrtOp>(op)) ||
        isa<arith::IndexCastOp>(op) ||
        llvm::none_of(op->getOperands(), isKnown) ||
        !llvm::all_of(op->getOperands(), [&](Value operand) {
          return isKnown(operand) || matchPattern(operand, m_Constant());
        }))
      continue;
    print.emplace_back(op->getName().getAsOpaquePointer(), 0);
    print.emplace_back(op->getAttrDictionary().getAsOpaquePointer(), 0);
    for (Value operand : op->getOperands()) {
      Attribute constant;
      matchPattern(operand, m_Constant(&constant));
      print.emplace_back(constant.getAsOpaquePointer(),
                         numbers.lookup(operand));
    }
    site.transform.push_back(op);
    add(op);
  }
  for (auto [value, number] : numbers)
    if (llvm::any_of(value.getUsers(), [&](Operation *user) {
          return user->getNumResults() == 0 || !isKnown(user->getResult(0));
        })) {
      site.variates.push_back(value);
      print.emplace_back(nullptr, number);
    }
  return site;
}

/// A family's number is in the top bits of its blocks'.
static uint64_t guessFirstBlock(PhiloxOp block) {
  auto tagged = block.getBlock().getDefiningOp<arith::OrIOp>();
  APInt tag;
  return tagged && matchPattern(tagged.getRhs(), m_ConstantInt(&tag))
             ? tag.getZExtValue()
             : 0;
}

SmallVector<BlockFamily, 0> findBlockFamilies(func::FuncOp kernel) {
  SmallVector<BlockFamily, 0> families;
  std::map<Fingerprint, size_t> places;
  auto firstLoop =
      llvm::find_if(kernel.front(), [](Operation &op) { return hasLoop(&op); });
  kernel.walk([&](PhiloxOp block) {
    if (!isBranchInALoop(block->getParentOp()) ||
        !readsItemsStream(block, kernel, &*firstLoop))
      return;
    uint64_t first = guessFirstBlock(block);
    Fingerprint print{{block.getSeed().getAsOpaquePointer(), first},
                      {block.getStream().getAsOpaquePointer(), 0}};
    BlockSite site = findSite(block, print);
    // Memory holds a vector of i1 as bits, which a lane cannot address.
    if (llvm::any_of(site.variates,
                     [](Value value) { return value.getType().isInteger(1); }))
      return;
    auto [place, isNew] = places.try_emplace(print, families.size());
    if (isNew)
      families.push_back({first, {}});
    families[place->second].sites.push_back(site);
  });
  return families;
}

BlockFamily BlockFamily::copied(const IRMapping &copies) const {
  BlockFamily copy = *this;
  for (BlockSite &site : copy.sites) {
    site.block = cast<PhiloxOp>(copies.lookup(site.block.getOperation()));
    for (Operation *&op : site.transform)
      op = copies.lookup(op);
    for (Value &variate : site.variates)
      variate = copies.lookup(variate);
  }
  return copy;
}

} // namespace kybos::ir

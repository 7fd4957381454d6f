#include "Memory.h"
#include "kybos/Library/Streams.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/Device/Passes.h"
#include "kybos/Target/LLVM/Memory.h"

namespace kybos::ir {
#define GEN_PASS_DEF_PACKTABLES
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

namespace {

/// An element takes one word, or two if it has 64 bits.
class Tables {
public:
  Expr read(LookupOp lookup, FlatMemory memory, Expr index) {
    auto table = cast<DenseElementsAttr>(lookup.getTable());
    auto [start, isNew] = starts.try_emplace(table, words.size());
    if (isNew)
      append(table);
    index = unsignedMin(index, table.getNumElements() - 1);
    if (lookup.getType().getIntOrFloatBitWidth() < 64)
      return fromSlot(memory.load(index + start->second), lookup.getType());
    Expr place = (index << 1) + start->second;
    Expr low = memory.load(place), high = memory.load(place + 1);
    return fromSlot(joinWords(low, high), lookup.getType());
  }

  SmallVector<int32_t> words;

private:
  void append(DenseElementsAttr table) {
    unsigned width = table.getElementType().getIntOrFloatBitWidth();
    if (isa<FloatType>(table.getElementType()))
      table = table.bitcast(IntegerType::get(table.getContext(), width));
    for (const APInt &element : table.getValues<APInt>())
      for (unsigned low = 0; low < width; low += 32)
        words.push_back(static_cast<int32_t>(element.getZExtValue() >> low));
  }

  DenseMap<Attribute, size_t> starts;
};

struct PackTablesPass : kybos::ir::impl::PackTablesBase<PackTablesPass> {
  void runOnOperation() override {
    auto kernel =
        getOperation().lookupSymbol<func::FuncOp>(kybos::abi::kernelEntry);
    if (!kernel) {
      getOperation().emitError("run kybos-build-device-entry first");
      return signalPassFailure();
    }
    FlatMemory memory(kernel.getArgument(1 + kybos::abi::TablesArgument));
    Tables tables;
    kernel.walk([&](LookupOp lookup) {
      ImplicitLocOpBuilder builder(lookup.getLoc(), lookup);
      lookup.replaceAllUsesWith(
          tables.read(lookup, memory, {builder, lookup.getIndex()}).value());
      lookup.erase();
    });
    if (!tables.words.empty())
      getOperation()->setAttr(
          tablesAttrName, DenseI32ArrayAttr::get(&getContext(), tables.words));
  }
};

} // namespace

#include "Memory.h"
#include "kybos/Dialect/DTypes.h"
#include "kybos/Library/Effects.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Target/Device/Passes.h"

#include <set>

namespace kybos::ir {
#define GEN_PASS_DEF_ADDSUMENTRIES
#include "kybos/Target/Device/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;
using kybos::DType;
namespace deviceAbi = kybos::abi;

static constexpr unsigned digitBits = 32;
static constexpr uint64_t digitMask = 0xFFFFFFFF;

static void forEachStep(Expr begin, Expr end, Expr step,
                        function_ref<void(Expr)> body) {
  repeatWhile(
      begin, [&](ArrayRef<Expr> state) { return state[0] < end; },
      [&](ArrayRef<Expr> state) {
        body(state[0]);
        return Exprs{state[0] + step};
      });
}

/// Digits are i64 values below 2^32, lowest first.
static Exprs toDigits(Expr word) {
  return {word & digitMask, word >> digitBits};
}

static Exprs square(Expr magnitude, bool isWide) {
  Exprs digits = toDigits(magnitude * magnitude);
  if (isWide)
    digits.append(toDigits(multiplyHigh(magnitude, magnitude)));
  return digits;
}

static Exprs shiftLeft(ArrayRef<Expr> digits, Expr amount) {
  Exprs shifted{amount.like(0)};
  for (Expr digit : digits) {
    Exprs parts = toDigits(digit << amount);
    shifted.back() = shifted.back() | parts[0];
    shifted.push_back(parts[1]);
  }
  return shifted;
}

namespace {

/// A work item's own total, laid out as abi::Digits says.
class Total {
public:
  Total(ImplicitLocOpBuilder &builder, DType dtype, Expr withSquares)
      : dtype(dtype), layout(deviceAbi::digitsOf(dtype)),
        withSquares(withSquares),
        words(FlatMemory::local(builder, 64, layout.words())) {}

  void clear() const {
    forEachWord([&](Expr index) { words.store(index, index.like(0)); });
  }

  void add(Expr bits) const {
    if (kybos::isFloat(dtype))
      return addFloat(bits);
    bool isSigned =
        dtype == DType::I8 || dtype == DType::I32 || dtype == DType::I64;
    Expr value = isSigned ? resizeSigned(bits, 64) : resizeUnsigned(bits, 64);
    Expr isNegative = isSigned ? value < 0 : intConstant(bits.builder(), 1, 0);
    addFinite(select(isNegative, -value, value), isNegative, std::nullopt);
  }

  void publish(FlatMemory totals, Expr number) const {
    Expr start = number * layout.words();
    forEachWord([&](Expr index) {
      Expr word = words.load(index);
      when(notEqual(word, 0), [&] {
        totals.atomically(arith::AtomicRMWKind::addi, start + index, word);
      });
    });
  }

private:
  Expr number(uint64_t value) const {
    return intConstant(withSquares.builder(), 64, value);
  }

  void forEachWord(function_ref<void(Expr)> body) const {
    forEachStep(number(0), number(layout.words()), number(1), body);
  }

  void addTo(Expr index, Expr value) const {
    words.store(index, words.load(index) + value);
  }

  void addFloat(Expr bits) const {
    unsigned fractionBits = dtype == DType::F32 ? 23 : 52;
    uint64_t one = uint64_t{1} << fractionBits;
    uint64_t highest = (uint64_t{1} << (bits.width() - 1 - fractionBits)) - 1;
    Expr exponent = resizeUnsigned((bits >> fractionBits) & highest, 64);
    Expr fraction = resizeUnsigned(bits & (one - 1), 64), isNegative = bits < 0;
    either(
        equal(exponent, highest),
        [&] {
          Expr kind = select(equal(fraction, 0), resizeUnsigned(isNegative, 64),
                             number(2));
          addTo(kind + (layout.sum + layout.squares), number(1));
        },
        [&] {
          addFinite(select(equal(exponent, 0), fraction, fraction | one),
                    isNegative, signedMax(exponent, 1) - 1);
        });
  }

  /// Adds magnitude * 2^place, counted from the lowest digit's lowest bit.
  void addFinite(Expr magnitude, Expr isNegative,
                 std::optional<Expr> place) const {
    bool isWide = kybos::sizeOf(dtype) == sizeof(int64_t);
    addDigits(0, isWide ? toDigits(magnitude) : Exprs{magnitude}, place,
              isNegative);
    when(withSquares, [&] {
      addDigits(layout.sum, square(magnitude, isWide),
                place ? std::optional(*place << 1) : std::nullopt,
                std::nullopt);
    });
  }

  void addDigits(unsigned start, Exprs digits, std::optional<Expr> place,
                 std::optional<Expr> isNegative) const {
    Expr index = number(start);
    if (place) {
      digits = shiftLeft(digits, *place & (digitBits - 1));
      index = index + (*place >> llvm::Log2_32(digitBits));
    }
    for (auto [offset, digit] : llvm::enumerate(digits))
      addTo(index + offset,
            isNegative ? select(*isNegative, -digit, digit) : digit);
  }

  DType dtype;
  deviceAbi::Digits layout;
  Expr withSquares;
  FlatMemory words;
};

} // namespace

static void addSumEntry(ImplicitLocOpBuilder &builder, DType dtype) {
  using namespace deviceAbi;
  SmallVector<Type> types(SumArgumentCount, builder.getI64Type());
  types[TotalsArgument] = FlatMemory::type(builder, 64);
  types[ValuesArgument] = FlatMemory::type(builder, 8 * kybos::sizeOf(dtype));
  types.insert(types.begin(), builder.getI32Type());
  auto entry = func::FuncOp::create(builder, sumEntry(dtype),
                                    builder.getFunctionType(types, {}));
  entry->setAttr(entryAttrName, builder.getUnitAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry.addEntryBlock());

  Expr workItem(builder, entry.getArgument(0));
  Exprs in = wrap(builder, entry.getArguments().drop_front());
  Total total(builder, dtype, notEqual(in[SquaresArgument], 0));
  Expr first = resizeUnsigned(workItem, 64);
  when(first < in[WorkItemsArgument], [&] {
    total.clear();
    forEachStep(first, in[ValueCountArgument], in[WorkItemsArgument],
                [&](Expr index) {
                  total.add(FlatMemory(in[ValuesArgument]).load(index));
                });
    Expr totals = resizeUnsigned(in[CopiesArgument] * in[ColumnsArgument], 32);
    Expr own(builder,
             arith::RemUIOp::create(builder, workItem.value(), totals.value()));
    total.publish(FlatMemory(in[TotalsArgument]), resizeUnsigned(own, 64));
  });
  func::ReturnOp::create(builder);
}

namespace {
struct AddSumEntriesPass
    : kybos::ir::impl::AddSumEntriesBase<AddSumEntriesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    std::set<DType> dtypes;
    for (auto kernel : module.getOps<func::FuncOp>())
      if (auto results = kernel->getAttrOfType<ArrayAttr>(resultsAttrName))
        for (Type type : results.getAsValueRange<TypeAttr>())
          dtypes.insert(toDType(type, type.isUnsignedInteger()));
    auto builder =
        ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    for (DType dtype : dtypes)
      addSumEntry(builder, dtype);
  }
};
} // namespace

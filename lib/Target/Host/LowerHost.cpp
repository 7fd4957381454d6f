#include "RuntimeCalls.h"
#include "kybos/Dialect/DTypes.h"
#include "kybos/Dialect/Format.h"
#include "kybos/Target/FailureSites.h"
#include "kybos/Target/Passes.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Collectors.h"
#include "kybos/Transforms/Engines.h"

#include "llvm/ADT/TypeSwitch.h"

namespace kybos::ir {
#define GEN_PASS_DEF_LOWERHOST
#include "kybos/Target/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

using kybos::abi::HostCall;

namespace {

class HostLowering {
public:
  HostLowering(func::FuncOp main, ConstantPool &constants)
      : main(main), constants(constants), builder(main.getLoc(), main),
        runtime(main, builder) {}

  LogicalResult run();

private:
  void lower(Operation *op);
  void lowerAlloc(AllocOp alloc);
  void lowerContext(ContextOp context);
  void lowerLaunch(LaunchOpInterface launch, HostCall call);
  void lowerFill(FillOp fill);
  void lowerTallyCreate(TallyCreateOp create);
  void lowerTallyRead(TallyReadOp read);
  void lowerBankCreate(BankCreateOp create);
  void lowerPrint(PrintOp print);
  void lowerCheck(CheckOp check);

  /// Replaces an op by a call whose results are the op's.
  void replace(Operation *op, HostCall call, ArrayRef<Expr> operands);

  Expr number(uint64_t value) { return intConstant(builder, 64, value); }
  /// 0 for an operand that is left out.
  Expr word(Value value);
  Exprs words(ValueRange values);
  Exprs text(StringRef string);

  func::FuncOp main;
  ConstantPool &constants;
  ImplicitLocOpBuilder builder;
  RuntimeCalls runtime;
};

LogicalResult checkUnlowered(func::FuncOp main) {
  if (llvm::all_of(main.getArgumentTypes(), isScalarType) &&
      main.getNumResults() == 0 && main.getBody().hasOneBlock())
    return success();
  return emitError(main.getLoc(),
                   "@main must take only scalars, return nothing and have one "
                   "block; this one may be lowered already");
}

struct LowerHostPass : kybos::ir::impl::LowerHostBase<LowerHostPass> {
  void runOnOperation() override {
    auto main = getOperation().lookupSymbol<func::FuncOp>(mainName);
    ConstantPool constants(getOperation());
    if (main && !main.isExternal() && !main->hasAttr(entryAttrName) &&
        (failed(checkUnlowered(main)) ||
         failed(HostLowering(main, constants).run())))
      return signalPassFailure();
    for (auto kernel :
         llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>()))
      if (kernel.isExternal() && kernel->hasAttr(entryAttrName))
        kernel.erase();
  }
};

} // namespace

Expr HostLowering::word(Value value) {
  if (!value)
    return number(0);
  if (value.getType().isIndex())
    return fromIndex(builder, value);
  // A handle keeps its type until every op has been lowered, as the ops need
  // it.
  if (isHandle(value.getType()))
    value =
        UnrealizedConversionCastOp::create(builder, builder.getI64Type(), value)
            .getResult(0);
  return {builder, value};
}

Exprs HostLowering::words(ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return word(value); });
}

Exprs HostLowering::text(StringRef string) {
  if (string.empty())
    return {number(0), number(0)};
  Value address = LLVM::PtrToIntOp::create(
      builder, builder.getI64Type(), constants.addressOf(builder, string));
  return {word(address), number(string.size())};
}

void HostLowering::replace(Operation *op, HostCall call,
                           ArrayRef<Expr> operands) {
  SmallVector<Type> types;
  for (Type type : op->getResultTypes())
    types.push_back(type.isIntOrFloat() ? type : builder.getI64Type());
  Exprs results = runtime.call(call, getFailureSite(op), operands, types);
  for (auto [old, result] : llvm::zip(op->getResults(), results)) {
    Value value = result;
    if (old.getType().isIndex())
      value = toIndex(result);
    else if (isHandle(old.getType()))
      value = UnrealizedConversionCastOp::create(builder, old.getType(), value)
                  .getResult(0);
    old.replaceAllUsesWith(value);
  }
  op->erase();
}

void HostLowering::lowerAlloc(AllocOp alloc) {
  MemRefType type = alloc.getType();
  Exprs operands{word(alloc.getQueue()),
                 number(static_cast<uint64_t>(toDType(type))),
                 number(type.getRank())};
  auto size = alloc.getSizes().begin();
  for (int64_t extent : type.getShape())
    operands.push_back(ShapedType::isStatic(extent) ? number(extent)
                                                    : word(*size++));
  replace(alloc, HostCall::Allocate, operands);
}

void HostLowering::lowerContext(ContextOp context) {
  int64_t site = getFailureSite(context);
  runtime.call(HostCall::EnterScope, site, word(context.getTarget()));
  Operation *yield = context.getBody()->getTerminator();
  context->getBlock()->getOperations().splice(
      context->getIterator(), context.getBody()->getOperations());
  runtime.call(HostCall::ExitScope, site, {});
  context.replaceAllUsesWith(yield->getOperands());
  yield->erase();
  context.erase();
}

void HostLowering::lowerLaunch(LaunchOpInterface launch, HostCall call) {
  Exprs operands = text(launch.getKernelAttr().getValue());
  operands.append({word(launch.getQueue()), word(launch.getGenerator()),
                   word(launch.getFirst()), word(launch.getCount())});
  operands.append(words(launch.getArgs()));
  replace(launch, call, operands);
}

void HostLowering::lowerFill(FillOp fill) {
  Exprs operands = text(getFillKernelName(fill));
  operands.append(text(fill.getDistribution()));
  operands.append({word(fill.getQueue()), word(fill.getGenerator()),
                   word(fill.getBuffer()),
                   number(fill.getParameters().size())});
  operands.append(words(fill.getParameters()));
  replace(fill, HostCall::Fill, operands);
}

void HostLowering::lowerTallyCreate(TallyCreateOp create) {
  Exprs operands{number(create.getBatches() ? 1 : 0), word(create.getBatches()),
                 number(create.getSizes().size())};
  operands.append(words(create.getSizes()));
  replace(create, HostCall::CreateTally, operands);
}

void HostLowering::lowerTallyRead(TallyReadOp read) {
  Exprs operands{word(read.getTally()),
                 number(static_cast<uint64_t>(read.getStatistic())),
                 number(read.getType().getRank())};
  for (int64_t extent : read.getType().getShape())
    operands.push_back(
        number(ShapedType::isStatic(extent) ? extent : kybos::dynamicExtent));
  replace(read, HostCall::ReadTally, operands);
}

void HostLowering::lowerBankCreate(BankCreateOp create) {
  Exprs operands{number(create.getType().getFields().size())};
  for (const kybos::Field &field : describeFields(create.getType())) {
    operands.push_back(number(static_cast<uint64_t>(field.dtype)));
    operands.append(text(field.name));
  }
  replace(create, HostCall::CreateBank, operands);
}

void HostLowering::lowerPrint(PrintOp print) {
  int64_t site = getFailureSite(print);
  Format format =
      *parseFormat(print, print.getFormat(), print.getValues().size());
  for (auto [before, field, value] :
       llvm::zip(format.texts, format.fields, print.getValues())) {
    runtime.call(HostCall::PrintText, site, text(before));
    Exprs operands{number(field.style), number(field.decimals)};
    Expr shown = word(value);
    bool isObject = isHandle(value.getType());
    if (!isObject)
      operands.push_back(number(static_cast<uint64_t>(toDType(shown.type()))));
    operands.push_back(shown);
    runtime.call(isObject ? HostCall::PrintObject : HostCall::PrintScalar, site,
                 operands);
  }
  runtime.call(HostCall::PrintText, site, text(format.texts.back()));
  replace(print, HostCall::EndLine, {});
}

void HostLowering::lowerCheck(CheckOp check) {
  scf::IfOp::create(
      builder, ~word(check.getCondition()), [&](OpBuilder &, Location) {
        Exprs details = words(check.getDetails());
        details.resize(2, number(0));
        runtime.call(HostCall::Fail, getFailureSite(check), details);
        scf::YieldOp::create(builder);
      });
  check.erase();
}

void HostLowering::lower(Operation *op) {
  auto plainly = [&](HostCall call) {
    return [=, this](auto) { replace(op, call, words(op->getOperands())); };
  };
  auto launching = [&](HostCall call) {
    return [=, this](auto launch) { lowerLaunch(launch, call); };
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<QueueCreateOp>(plainly(HostCall::CreateQueue))
      .Case<QueueCurrentOp>(plainly(HostCall::CurrentQueue))
      .Case<WaitOp>(plainly(HostCall::Wait))
      .Case<CopyOp>(plainly(HostCall::Copy))
      .Case<memref::DimOp>(plainly(HostCall::Extent))
      .Case<memref::LoadOp>(plainly(HostCall::Load))
      .Case<memref::StoreOp>(plainly(HostCall::Store))
      .Case<LaunchOp>(launching(HostCall::Launch))
      .Case<MapOp>(launching(HostCall::Map))
      .Case<SumOp>(launching(HostCall::Sum))
      .Case<MeanOp>(launching(HostCall::Mean))
      .Case([&](DeviceSelectOp select) {
        replace(op, HostCall::SelectDevice, text(select.getSelector()));
      })
      .Case([&](DeviceCountOp count) {
        replace(op, HostCall::CountDevices,
                text(count.getDeviceType().value_or("")));
      })
      .Case([&](GeneratorCreateOp create) {
        Exprs operands{word(create.getSeed()), word(create.getStream())};
        if (!create.getEngine())
          return replace(op, HostCall::CreateGenerator, operands);
        // kybos-check-support has refused a wrong one.
        auto state = readGenerator(create).value_or(EngineChoice());
        operands.append({number(static_cast<uint64_t>(state.engine)),
                         number(state.replicates)});
        replace(op, HostCall::CreateWithEngine, operands);
      })
      .Case([&](LookupOp lookup) {
        lookup.replaceAllUsesWith(
            constants.read(lookup, word(lookup.getIndex())).value());
        lookup.erase();
      })
      .Case([&](AllocOp alloc) { lowerAlloc(alloc); })
      .Case([&](ContextOp context) { lowerContext(context); })
      .Case([&](FillOp fill) { lowerFill(fill); })
      .Case([&](MatmulOp product) {
        replace(op, HostCall::Matmul,
                {word(product.getQueue()), word(product.getLeft()),
                 word(product.getRight()), word(product.getOut()),
                 number(product.getFast()), number(product.getTransposesLeft()),
                 number(product.getTransposesRight())});
      })
      .Case([&](TallyCreateOp create) { lowerTallyCreate(create); })
      .Case([&](TallyReadOp read) { lowerTallyRead(read); })
      .Case([&](BankCreateOp create) { lowerBankCreate(create); })
      .Case([&](BankReadOp read) {
        replace(op, HostCall::ReadBank,
                {word(read.getBank()), number(read.getField())});
      })
      .Case([&](PrintOp print) { lowerPrint(print); })
      .Case([&](CheckOp check) { lowerCheck(check); });
}

/// Once only control flow passes them on, handles can be plain integers.
static void eraseHandleTypes(func::FuncOp main) {
  auto retype = [](ValueRange values) {
    for (Value value : values)
      if (isHandle(value.getType()))
        value.setType(IntegerType::get(value.getContext(), 64));
  };
  main.getBody().walk([&](Operation *op) {
    if (isa<UnrealizedConversionCastOp, memref::CastOp>(op)) {
      op->replaceAllUsesWith(op->getOperands());
      return op->erase();
    }
    retype(op->getResults());
    for (Region &region : op->getRegions())
      retype(region.getArguments());
  });
}

LogicalResult HostLowering::run() {
  countReferences(
      main, builder,
      [&](Value handle) { runtime.call(HostCall::Retain, 0, word(handle)); },
      [&](Value handle) { runtime.call(HostCall::Release, 0, word(handle)); });
  SmallVector<Operation *> ops;
  main.getBody().walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    builder.setLoc(op->getLoc());
    lower(op);
  }
  eraseHandleTypes(main);
  return runtime.finish();
}

// What the runtime does round a native kernel, as code in the object itself.

#include "CInterface.h"

#include "kybos/Library/Effects.h"
#include "kybos/Library/Streams.h"
#include "kybos/Runtime/KernelAbi.h"
#include "kybos/Runtime/Philox.h"
#include "kybos/Target/LLVM/CodeGen.h"
#include "kybos/Target/LLVM/Memory.h"
#include "kybos/Target/Passes.h"

using namespace mlir;
using namespace kybos;
using namespace kybos::ir;
using kybos::abi::Failure;
using kybos::abi::NativeFrame;
using kybos::abi::noFailure;

namespace {

class CFunction {
public:
  CFunction(ModuleOp part, const Signature &signature,
            std::vector<FailureSite> sites)
      : signature(signature), sites(std::move(sites)), constants(part),
        builder(
            ImplicitLocOpBuilder::atBlockEnd(part.getLoc(), part.getBody())),
        i64(builder.getI64Type()), pointer(pointerType(builder)) {}

  void build(LLVM::LLVMFuncOp kernel, const Machine &machine);

private:
  Expr number(uint64_t value) { return intConstant(builder, 64, value); }
  Expr addArgument(Type type) {
    return {builder, body->addArgument(type, builder.getLoc())};
  }
  Expr toAddress(Value memory) {
    return {builder, LLVM::PtrToIntOp::create(builder, i64, memory)};
  }
  Value store(ArrayRef<Expr> words);

  void refuseIf(Expr isWrong, const std::string &message);
  void addScalar(DType dtype);
  void addArray(const Parameter &parameter);
  void addMemory(Expr memory, Expr isEmpty, const std::string &name);
  void withDefaultFloatModes(const Machine &machine, function_ref<void()> run);
  void report(Value frame, Value failure);

  const Signature &signature;
  std::vector<FailureSite> sites;
  ConstantPool constants;
  ImplicitLocOpBuilder builder;
  Type i64, pointer;
  Block *body = nullptr;
  Exprs slots;
  /// The site of the first wrong argument, or -1.
  Expr refusal;
};

} // namespace

Value CFunction::store(ArrayRef<Expr> words) {
  Value memory = allocateOnStack(builder, i64, std::ssize(words));
  for (auto [place, word] : llvm::enumerate(words))
    storeTo(word, byteAddress(builder, memory, place * sizeof(uint64_t)));
  return memory;
}

void CFunction::refuseIf(Expr isWrong, const std::string &message) {
  refusal = select(isWrong & (refusal < 0), number(sites.size()), refusal);
  sites.push_back({.message = message});
}

void CFunction::addScalar(DType dtype) {
  Type type = builder.getIntegerType(8 * sizeOf(dtype));
  if (dtype == DType::F32 || dtype == DType::F64)
    type =
        dtype == DType::F32 ? Type(builder.getF32Type()) : builder.getF64Type();
  slots.push_back(toSlot(addArgument(type)));
}

/// An empty array may be null, but the kernel needs an element to read.
void CFunction::addMemory(Expr memory, Expr isEmpty, const std::string &name) {
  Expr address = toAddress(memory);
  refuseIf(equal(address, 0) & ~isEmpty, name + " is null");
  slots.push_back(select(isEmpty, toAddress(store(number(0))), address));
}

void CFunction::addArray(const Parameter &parameter) {
  std::string name = "`" + toIdentifierPart(parameter.name) + "`";
  Expr memory = addArgument(pointer);
  Expr isEmpty = intConstant(builder, 1, 0);
  Expr isNegative = isEmpty;
  Exprs extents;
  for (int64_t extent : parameter.shape) {
    extents.push_back(extent == dynamicExtent ? addArgument(i64)
                                              : number(extent));
    isEmpty = isEmpty | equal(extents.back(), 0);
    isNegative = isNegative | (extents.back() < 0);
  }
  refuseIf(isNegative, name + " has a negative extent");
  addMemory(memory, isEmpty, name);
  slots.push_back(number(0));
  slots.append(extents);
  Exprs strides;
  Expr stride = select(isEmpty, number(0), number(1));
  for (Expr extent : llvm::reverse(extents)) {
    strides.push_back(stride);
    stride = stride * extent;
  }
  llvm::append_range(slots, llvm::reverse(strides));
}

/// A caller's rounding mode, traps or flush-to-zero must change no result.
/// <fenv.h> would need the math library.
void CFunction::withDefaultFloatModes(const Machine &machine,
                                      function_ref<void()> run) {
  auto call = [&](StringRef intrinsic, Value operand) {
    LLVM::CallIntrinsicOp::create(builder, builder.getStringAttr(intrinsic),
                                  ValueRange(operand));
  };
  if (machine.architecture == baselineX86.architecture) {
    constexpr uint32_t everyTrapMasked = 0x1F80;
    Value saved = store(number(0));
    call("llvm.x86.sse.stmxcsr", saved);
    call("llvm.x86.sse.ldmxcsr", store(number(everyTrapMasked)));
    run();
    return call("llvm.x86.sse.ldmxcsr", saved);
  }
  Value saved =
      LLVM::CallIntrinsicOp::create(
          builder, i64, builder.getStringAttr("llvm.aarch64.get.fpcr"),
          ValueRange())
          .getResult(0);
  call("llvm.aarch64.set.fpcr", number(0));
  run();
  call("llvm.aarch64.set.fpcr", saved);
}

void CFunction::report(Value frame, Value failure) {
  auto read = [&](size_t offset) {
    return loadFrom(
        builder, i64,
        byteAddress(builder, frame, offsetof(NativeFrame, failure) + offset));
  };
  auto write = [&](size_t offset, Expr value) {
    storeTo(value, byteAddress(builder, failure, offset));
  };
  write(offsetof(CFailure, item), read(offsetof(Failure, item)));
  for (size_t offset : {size_t{0}, sizeof(int64_t)})
    write(offsetof(CFailure, details) + offset,
          read(offsetof(Failure, details) + offset));

  // Offsets into one text, unlike pointers, need no relocation.
  std::string texts;
  llvm::StringMap<int32_t> offsets;
  auto offsetOf = [&](const std::string &text) {
    auto [entry, isNew] =
        offsets.try_emplace(text, static_cast<int32_t>(texts.size()));
    if (isNew)
      texts += text + '\0';
    return entry->second;
  };
  SmallVector<int32_t> table;
  for (const FailureSite &site : sites)
    table.append({offsetOf(site.message), offsetOf(site.location.file),
                  static_cast<int32_t>(site.location.line),
                  static_cast<int32_t>(site.location.column)});
  Expr row = read(offsetof(Failure, site)) * (table.size() / sites.size());
  auto field = [&](unsigned column) {
    Expr index = row + column;
    auto op = lookup(builder.getI32TensorAttr(table), index)
                  .value()
                  .getDefiningOp<LookupOp>();
    Expr value = constants.read(op, index);
    op.erase();
    return value;
  };
  Expr start = toAddress(constants.addressOf(builder, texts));
  write(offsetof(CFailure, message), start + resizeUnsigned(field(0), 64));
  write(offsetof(CFailure, file), start + resizeUnsigned(field(1), 64));
  write(offsetof(CFailure, line), field(2));
  write(offsetof(CFailure, column), field(3));
}

void CFunction::build(LLVM::LLVMFuncOp kernel, const Machine &machine) {
  auto function = func::FuncOp::create(builder, getCName(signature),
                                       builder.getFunctionType({}, {}));
  body = function.addEntryBlock();
  builder.setInsertionPointToStart(body);

  Expr first = addArgument(i64), count = addArgument(i64);
  refusal = number(-1);
  refuseIf(count < 0, "the item count is negative");
  refuseIf(first < 0, "the first item is negative");
  refuseIf(first + count < 0, "items must end below 2^63");
  if (signature.takesRng) {
    StreamExpr generator{addArgument(i64), number(0)};
    StreamExpr launch = generator.derive(streamTag::launch).child(number(0));
    slots.append({launch.seed, launch.stream});
  }
  for (const Parameter &parameter : signature.parameters)
    if (parameter.isArray)
      addArray(parameter);
    else
      addScalar(parameter.dtype);
  for (auto [place, result] : llvm::enumerate(signature.results)) {
    addMemory(addArgument(pointer), equal(count, 0),
              "result " + std::to_string(place));
    slots.push_back(-(first * result.length.value_or(1)));
  }
  Expr failure = addArgument(pointer);

  static_assert(sizeof(NativeFrame) == 9 * sizeof(uint64_t));
  Expr isRefused = refusal >= 0;
  Value frame = store({toAddress(store(slots)), first, count,
                       toAddress(store(number(noFailure))),
                       select(isRefused, number(-1), number(noFailure)),
                       refusal, number(0), number(0), number(0)});
  withDefaultFloatModes(machine, [&] {
    when(~isRefused,
         [&] { LLVM::CallOp::create(builder, kernel, ValueRange(frame)); });
  });
  Value item = byteAddress(builder, frame, offsetof(NativeFrame, failure));
  Expr hasFailed = notEqual(loadFrom(builder, i64, item), noFailure);
  when(hasFailed & notEqual(toAddress(failure), 0),
       [&] { report(frame, failure); });
  func::ReturnOp::create(builder, resizeUnsigned(hasFailed, 32).value());
  function.setType(
      builder.getFunctionType(body->getArgumentTypes(), builder.getI32Type()));
}

LogicalResult kybos::ir::addCFunction(ModuleOp part, const Signature &kernel,
                                      std::vector<FailureSite> sites,
                                      const Machine &machine) {
  auto inner = part.lookupSymbol<LLVM::LLVMFuncOp>(kernel.name);
  inner.setName(getCName(kernel) + ".items");
  inner.setLinkage(LLVM::Linkage::Internal);
  // Once inlined, its arithmetic could move past the change of float modes.
  inner.setNoInline(true);
  CFunction(part, kernel, std::move(sites)).build(inner, machine);

  PassManager passes(part.getContext());
  passes.addPass(createExpandPrimitives());
  passes.addPass(createConvertToLLVM());
  return passes.run(part);
}

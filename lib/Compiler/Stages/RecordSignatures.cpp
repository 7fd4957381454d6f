// A kernel's record is a dictionary:
//
//   kernel       its name
//   draws        whether it takes a stream
//   engine       that of the stream, unless it is philox
//   type         its parameters and results, with unsigned types where marked
//   names        those of the parameters
//   written      whether it writes each parameter
//   ranks        that of each parameter, if any is a tally
//   prints       the format of each print, if there are any

#include "../Signatures.h"
#include "Stages.h"
#include "kybos/Dialect/DTypes.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Target/Stages/Passes.h"
#include "kybos/Transforms/Collectors.h"
#include "kybos/Transforms/Pinning.h"

namespace kybos::ir {
#define GEN_PASS_DEF_RECORDSIGNATURES
#include "kybos/Target/Stages/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos;
using namespace kybos::ir;

static Type withElement(Type type, Type element) {
  auto array = dyn_cast<MemRefType>(type);
  return array ? Type(array.clone(element)) : element;
}

static Type withSign(Type type, IntegerType::SignednessSemantics sign) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!integer)
    return type;
  return withElement(
      type, IntegerType::get(type.getContext(), integer.getWidth(), sign));
}

static Type withSignOf(Type type, DType dtype) {
  return isCollectorType(type) || dtype == toDType(type)
             ? type
             : withSign(type, IntegerType::Unsigned);
}

static Attribute record(KernelOp kernel, const Signature &signature) {
  Builder builder(kernel);
  SmallVector<Type> inputs, results;
  SmallVector<StringRef> names;
  SmallVector<bool> written;
  SmallVector<int8_t> ranks;
  for (auto [argument, parameter] :
       llvm::zip(kernel.getParameters(), signature.parameters)) {
    inputs.push_back(withSignOf(argument.getType(), parameter.dtype));
    names.push_back(parameter.name);
    written.push_back(parameter.isWritten);
    ranks.push_back(static_cast<int8_t>(parameter.shape.size()));
  }
  for (auto [type, result] :
       llvm::zip(kernel.getResultTypes(), signature.results))
    results.push_back(withSignOf(type, result.dtype));
  NamedAttrList fields(ArrayRef<NamedAttribute>{
      {"kernel", kernel.getSymNameAttr()},
      {"draws", builder.getBoolAttr(signature.takesRng)},
      {"type", TypeAttr::get(builder.getFunctionType(inputs, results))},
      {"names", builder.getStrArrayAttr(names)},
      {"written", builder.getDenseBoolArrayAttr(written)}});
  if (signature.engine != Engine::Philox)
    fields.set("engine", kernel.getEngineAttr());
  if (llvm::any_of(inputs, llvm::IsaPred<TallyType>))
    fields.set("ranks", builder.getDenseI8ArrayAttr(ranks));
  if (!signature.prints.empty())
    fields.set("prints", builder.getStrArrayAttr(
                             llvm::to_vector_of<StringRef>(signature.prints)));
  return fields.getDictionary(builder.getContext());
}

namespace {
struct RecordSignaturesPass
    : kybos::ir::impl::RecordSignaturesBase<RecordSignaturesPass> {
  void runOnOperation() override {
    if (failed(unpin(getOperation())))
      return signalPassFailure();
    ModuleOp module = getOperation();
    if (failed(checkSource(module)))
      return signalPassFailure();
    SmallVector<Attribute> records;
    for (auto kernel : module.getOps<KernelOp>())
      records.push_back(record(kernel, readSignature(kernel)));
    module->setAttr(signaturesAttrName, ArrayAttr::get(&getContext(), records));
  }
};
} // namespace

static DType dtypeOf(Type type) {
  return toDType(type, getElementTypeOrSelf(type).isUnsignedInteger());
}

/// Whether a flattened kernel takes the slots that KernelAbi.h gives to a type.
static bool takesSlots(func::FuncOp entry, bool draws, FunctionType type,
                       ArrayRef<int8_t> ranks, bool prints) {
  Builder builder(entry);
  SmallVector<Type> slots(draws ? 3 : 1, builder.getI64Type());
  auto held = [&](Type scalar) {
    return isHalfType(scalar) ? builder.getI16Type() : scalar;
  };
  auto addMemory = [&](Type stored, size_t numbers) {
    Type element = getElementTypeOrSelf(stored);
    slots.push_back(MemRefType::get({ShapedType::kDynamic},
                                    element.isInteger(1) ? builder.getI8Type()
                                                         : held(element)));
    slots.append(numbers, builder.getI64Type());
  };
  for (auto [number, given] : llvm::enumerate(type.getInputs())) {
    Type input = withSign(given, IntegerType::Signless);
    if (isa<TallyType>(input) && number < ranks.size() && ranks[number] >= 0)
      slots.append(getTallySlotTypes(entry.getContext(), ranks[number]));
    else if (isa<BankType>(input))
      slots.append(getJournalSlotTypes(entry.getContext()));
    else if (isArrayType(input))
      addMemory(input, 1 + 2 * cast<MemRefType>(input).getRank());
    else if (isScalarType(input))
      slots.push_back(held(input));
    else
      return false;
  }
  if (prints)
    slots.append(getJournalSlotTypes(entry.getContext()));
  for (Type result : type.getResults()) {
    result = withSign(result, IntegerType::Signless);
    auto row = dyn_cast<MemRefType>(result);
    if (row ? !isArrayType(row) || !row.hasStaticShape()
            : !isScalarType(result))
      return false;
    addMemory(result, 1);
  }
  return entry.getArgumentTypes() == ArrayRef(slots);
}

static std::optional<Signature> read(DictionaryAttr fields,
                                     func::FuncOp entry) {
  auto draws = fields.getAs<BoolAttr>("draws");
  auto typeAttr = fields.getAs<TypeAttr>("type");
  auto type = typeAttr ? dyn_cast<FunctionType>(typeAttr.getValue()) : nullptr;
  auto names = fields.getAs<ArrayAttr>("names");
  auto written = fields.getAs<DenseBoolArrayAttr>("written");
  ArrayRef<int8_t> ranks;
  if (auto list = fields.getAs<DenseI8ArrayAttr>("ranks"))
    ranks = list;
  ArrayRef<Attribute> prints;
  if (auto list = fields.getAs<ArrayAttr>("prints"))
    prints = list.getValue();
  if (!draws || !type || !names || !written ||
      names.size() != type.getNumInputs() ||
      written.size() != type.getNumInputs() ||
      !llvm::all_of(names, llvm::IsaPred<StringAttr>) ||
      !llvm::all_of(prints, llvm::IsaPred<StringAttr>) ||
      !takesSlots(entry, draws.getValue(), type, ranks, !prints.empty()))
    return std::nullopt;

  Signature signature{entry.getName().str(),
                      entry->hasAttr(fastAttrName) ? Precision::Fast
                                                   : Precision::Exact,
                      draws.getValue()};
  if (auto engine = fields.getAs<StringAttr>("engine")) {
    try {
      signature.engine = parseEngine(engine.getValue());
    } catch (const ValueError &) {
      return std::nullopt;
    }
  }
  for (auto [input, name, isWritten] :
       llvm::zip(type.getInputs(), names, written.asArrayRef())) {
    std::string text = cast<StringAttr>(name).str();
    size_t rank =
        isa<TallyType>(input) ? ranks[signature.parameters.size()] : 0;
    Parameter &parameter = signature.parameters.emplace_back(
        isCollectorType(input)
            ? describeCollector(text, input, rank)
            : describeParameter(text, input, dtypeOf(input)));
    parameter.isWritten = isWritten;
  }
  for (Attribute format : prints)
    signature.prints.push_back(cast<StringAttr>(format).str());
  for (Type result : type.getResults())
    signature.results.push_back(describeResult(result, dtypeOf(result)));
  return signature;
}

FailureOr<std::vector<Signature>>
kybos::ir::readRecordedSignatures(ModuleOp module) {
  DenseMap<Attribute, DictionaryAttr> records;
  if (auto list = module->getAttrOfType<ArrayAttr>(signaturesAttrName))
    for (Attribute item : list)
      if (auto fields = dyn_cast<DictionaryAttr>(item))
        records[fields.get("kernel")] = fields;

  std::vector<Signature> signatures;
  for (auto entry : module.getOps<func::FuncOp>()) {
    if (!entry->hasAttr(entryAttrName))
      continue;
    DictionaryAttr fields = records.lookup(entry.getSymNameAttr());
    std::optional<Signature> signature =
        fields ? read(fields, entry) : std::nullopt;
    if (!signature)
      return emitError(entry.getLoc(), "the module's '")
             << signaturesAttrName << "' has no record that fits @"
             << entry.getName()
             << "; change a signature in the source, and run --kybos-prepare "
                "--kybos-portable again";
    signatures.push_back(std::move(*signature));
  }
  return signatures;
}

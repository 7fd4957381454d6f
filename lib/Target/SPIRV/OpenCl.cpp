// Memory is a pointer, which the kernel takes as a parameter.

#include "Environment.h"
#include "mlir/IR/TypeUtilities.h"

#include <spirv/unified1/OpenCL.std.h>

using namespace mlir;
using namespace kybos::ir::spirv;
using enum spv::Op;
using spv::StorageClass;

namespace {

class OpenCl : public Environment {
public:
  explicit OpenCl(Writer &writer)
      : writer(writer), i64(writer.getI64Type()), library(writer.newId()),
        workItemType(writer.declareType(OpTypeVector, {writer.type(i64), 3})),
        workItem(writer.global(StorageClass::Input, workItemType)) {
    writer.require(spv::Capability::Addresses);
    writer.require(spv::Capability::Kernel);
    writer.require(spv::Capability::Linkage);
    writer.write(Section::Preamble, OpExtInstImport,
                 withText({library}, "OpenCL.std"));
    writer.write(Section::Preamble, OpMemoryModel,
                 {spv::AddressingModel::Physical64, spv::MemoryModel::OpenCL});
    writer.decorate(
        {workItem, spv::Decoration::BuiltIn, spv::BuiltIn::GlobalInvocationId});
    writer.decorate({workItem, spv::Decoration::Constant});
    writer.decorate(withText({workItem, spv::Decoration::LinkageAttributes},
                             "__spirv_BuiltInGlobalInvocationId",
                             {spv::LinkageType::Import}));
  }

  uint32_t version() const override { return 0x10000; }

  void openEntry(StringRef name, TypeRange arguments, const Words &) override {
    Words signature{writer.declareType(OpTypeVoid)};
    for (Type type : arguments)
      signature.push_back(isa<MemRefType>(type)
                              ? pointerTo(getElementTypeOrSelf(type))
                              : writer.type(type));
    Id entry = writer.compute(OpFunction, signature.front().bits,
                              {spv::FunctionControlMask::MaskNone,
                               writer.declareType(OpTypeFunction, signature)});
    parameters.clear();
    for (Word type : llvm::drop_begin(signature)) {
      parameters.push_back(writer.compute(OpFunctionParameter, type.bits));
      parameterTypes[parameters.back()] = type.bits;
    }
    writer.write(
        Section::Entries, OpEntryPoint,
        withText({spv::ExecutionModel::Kernel, entry}, name, {workItem}));
    writer.write(Section::Modes, OpExecutionMode,
                 {entry, spv::ExecutionMode::ContractionOff});
  }

  Id readWorkItem() override {
    Id wide =
        writer.compute(OpCompositeExtract, i64,
                       {writer.compute(OpLoad, workItemType, {workItem}), 0});
    return writer.compute(OpUConvert, writer.getI32Type(), {wide});
  }

  Id readArgument(unsigned number) override { return parameters[number]; }

  Id locate(Id memory, Type element, Id index) override {
    Id pointer = pointerTo(element);
    if (parameterTypes.lookup(memory) != pointer)
      memory = writer.compute(OpBitcast, pointer, {memory});
    return writer.compute(OpPtrAccessChain, pointer, {memory, index});
  }

  Id squareRoot(Type type, Id operand) override {
    return writer.compute(OpExtInst, type, {library, OpenCLLIB::Sqrt, operand});
  }

  Id multiplyAdd(Type type, Id a, Id b, Id addend) override {
    return writer.compute(OpExtInst, type,
                          {library, OpenCLLIB::Fma, a, b, addend});
  }

  /// ContractionOff covers the whole entry.
  void keepAsWritten(Id) override {}

private:
  Id pointerTo(Type element) {
    return writer.pointerType(StorageClass::CrossWorkgroup,
                              writer.type(element));
  }

  Writer &writer;
  Type i64;
  Id library, workItemType, workItem;
  SmallVector<Id> parameters;
  DenseMap<Id, Id> parameterTypes;
};

} // namespace

std::unique_ptr<Environment>
kybos::ir::spirv::makeOpenClEnvironment(Writer &writer) {
  return std::make_unique<OpenCl>(writer);
}

// Memory is a 64-bit address, so a module needs no descriptor, and no limit on
// storage buffers applies.

#include "Environment.h"
#include "kybos/Runtime/DeviceAbi.h"

#include <spirv/unified1/GLSL.std.450.h>

using namespace mlir;
using namespace kybos::ir::spirv;
using kybos::abi::PushConstants;
using enum spv::Op;
using spv::StorageClass;

namespace {

class Vulkan : public Environment {
public:
  explicit Vulkan(Writer &writer)
      : writer(writer), i32(writer.getI32Type()), i64(writer.getI64Type()),
        library(writer.newId()),
        workItemType(writer.declareType(OpTypeVector, {writer.type(i32), 3})),
        workItem(writer.global(StorageClass::Input, workItemType)),
        pushed(declarePushConstants()), takesDetours(declareTakesDetours()) {
    writer.require(spv::Capability::Shader);
    writer.require(spv::Capability::PhysicalStorageBufferAddresses);
    writer.write(Section::Preamble, OpExtInstImport,
                 withText({library}, "GLSL.std.450"));
    writer.write(Section::Preamble, OpMemoryModel,
                 {spv::AddressingModel::PhysicalStorageBuffer64,
                  spv::MemoryModel::GLSL450});
    writer.decorate(
        {workItem, spv::Decoration::BuiltIn, spv::BuiltIn::GlobalInvocationId});
  }

  uint32_t version() const override { return 0x10500; }

  void openEntry(StringRef name, TypeRange, const Words &shared) override {
    Words globals{workItem, pushed};
    globals.append(shared);
    Id nothing = writer.declareType(OpTypeVoid);
    Id entry = writer.compute(OpFunction, nothing,
                              {spv::FunctionControlMask::MaskNone,
                               writer.declareType(OpTypeFunction, {nothing})});
    writer.write(
        Section::Entries, OpEntryPoint,
        withText({spv::ExecutionModel::GLCompute, entry}, name, globals));
    writer.write(Section::Modes, OpExecutionMode,
                 {entry, spv::ExecutionMode::LocalSize,
                  kybos::abi::workgroupSize, 1, 1});
  }

  /// Every entry's first argument is an address, whose two low bits are zero.
  void openBody() override {
    Id address = writer.compute(OpUConvert, i32, {readPushed(0)});
    evenWord = writer.compute(OpSelect, i32,
                              {takesDetours, address, writer.constant(32, 0)});
    for (unsigned bit : {0, 1})
      zeros[bit] = writer.compute(OpBitwiseAnd, i32,
                                  {evenWord, writer.constant(32, 1 << bit)});
  }

  Id readWorkItem() override {
    return writer.compute(
        OpCompositeExtract, i32,
        {writer.compute(OpLoad, workItemType, {workItem}), 0});
  }

  Id readArgument(unsigned number) override {
    constexpr unsigned direct = PushConstants().firstArguments.size();
    if (number < direct)
      return readPushed(number);
    Id pointer =
        locate(readPushed(direct), i64, writer.constant(64, number - direct));
    return writer.compute(
        OpLoad, i64,
        {pointer, spv::MemoryAccessMask::Aligned, sizeof(uint64_t)});
  }

  Id locate(Id memory, Type element, Id index) override {
    unsigned size = element.getIntOrFloatBitWidth() / 8;
    if (size == 1)
      writer.require(spv::Capability::StorageBuffer8BitAccess);
    if (size == 2)
      writer.require(spv::Capability::StorageBuffer16BitAccess);
    Id offset = writer.compute(OpIMul, i64, {index, writer.constant(64, size)});
    return writer.compute(
        OpConvertUToPtr,
        writer.pointerType(StorageClass::PhysicalStorageBuffer,
                           writer.type(element)),
        {writer.compute(OpIAdd, i64, {memory, offset})});
  }

  Id squareRoot(Type type, Id operand) override {
    return writer.compute(OpExtInst, type, {library, GLSLstd450Sqrt, operand});
  }

  Id multiplyAdd(Type type, Id a, Id b, Id addend) override {
    return writer.compute(OpExtInst, type,
                          {library, GLSLstd450Fma, a, b, addend});
  }

  void keepAsWritten(Id result) override {
    writer.decorate({result, spv::Decoration::NoContraction});
  }

  /// A device may go on computing a loop's values in lanes that have left it.
  /// Only a phi holds a lane's own, and only a second exit keeps a phi there.
  /// Each loop needs a test of its own: within a loop, that loop's is known.
  std::optional<Id> spareExit() override {
    return writer.compute(OpIEqual, writer.getI1Type(),
                          {evenWord, writer.constant(32, 2 * loops++ + 1)});
  }

  /// A device may take x * 0 for 0 and x + 0 for x, whatever a module asks. It
  /// may also misjudge a sign-extended i32 against any constant, and pick the
  /// zero's sign itself in a choice between a zero and 1 or -1.
  Id disguise(Type type, Id number, unsigned operand) override {
    Type bits = type.isF32() || type == i32 ? i32 : i64;
    Id zero = bits == i32 ? zeros[operand]
                          : writer.compute(OpUConvert, i64, {zeros[operand]});
    if (!isa<FloatType>(type))
      return writer.compute(OpBitwiseXor, bits, {number, zero});
    Id same = writer.compute(OpBitwiseXor, bits,
                             {writer.compute(OpBitcast, bits, {number}), zero});
    return writer.compute(OpBitcast, type, {same});
  }

private:
  Id declareTakesDetours() {
    Id id = writer.newId();
    writer.write(Section::Globals, OpSpecConstantTrue,
                 {writer.type(writer.getI1Type()), id});
    writer.decorate({id, spv::Decoration::SpecId, kybos::abi::detoursConstant});
    return id;
  }

  Id declarePushConstants() {
    constexpr size_t count = sizeof(PushConstants) / sizeof(uint64_t);
    Id block = writer.declareType(OpTypeStruct, Words(count, writer.type(i64)));
    writer.decorate({block, spv::Decoration::Block});
    for (size_t i = 0; i < count; ++i)
      writer.write(Section::Decorations, OpMemberDecorate,
                   {block, i, spv::Decoration::Offset, i * sizeof(uint64_t)});
    return writer.global(StorageClass::PushConstant, block);
  }

  Id readPushed(unsigned number) {
    Id pointer = writer.compute(
        OpAccessChain,
        writer.pointerType(StorageClass::PushConstant, writer.type(i64)),
        {pushed, writer.constant(32, number)});
    return writer.compute(OpLoad, i64, {pointer});
  }

  Writer &writer;
  Type i32, i64;
  Id library, workItemType, workItem, pushed, takesDetours;
  /// With the detours, a device cannot tell that these are zero.
  std::array<Id, 2> zeros{};
  /// An address with the detours, and 0 without.
  Id evenWord = 0;
  uint32_t loops = 0;
};

} // namespace

std::unique_ptr<Environment>
kybos::ir::spirv::makeVulkanEnvironment(Writer &writer) {
  return std::make_unique<Vulkan>(writer);
}

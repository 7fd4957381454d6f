#include "Drivers/Common/CopyCode.h"

#include "Support/Text.h"
#include "kybos/Runtime/DeviceAbi.h"

#include <spirv/unified1/spirv.hpp11>

#include <cstring>

using namespace kybos;
using namespace kybos::detail;

namespace {

std::string writePtx(unsigned elementBytes) {
  std::string parameters, loads, addresses;
  for (unsigned i = 0; i < CopyArgumentCount; ++i) {
    parameters += concat(i == 0 ? "" : ", ", ".param .u64 argument", i);
    loads += concat("ld.param.u64 %a", i, ", [argument", i, "];\n");
  }
  for (auto [memory, layout] : {std::pair<int, int>{CopyTo, CopyToLayout},
                                {CopyFrom, CopyFromLayout}}) {
    for (int axis = 0; axis < int{copyAxes}; ++axis)
      addresses +=
          concat("cvt.u64.u32 %wide, %i", axis, ";\nmad.lo.s64 %a", layout,
                 ", %wide, %a", layout + 1 + axis, ", %a", layout, ";\n");
    addresses += concat("mad.lo.s64 %a", memory, ", %a", layout, ", ",
                        elementBytes, ", %a", memory, ";\n");
  }
  static_assert(CopyTo == 0 && CopyFrom == 1 && CopyCount == 2 &&
                CopyExtents == 3);
  return concat(".version 6.0\n.target sm_60\n.address_size 64\n",
                ".visible .entry ", copyEntry, "(", parameters, R"() {
.reg .pred %past;
.reg .b32 %w, %n, %i<3>;
.reg .b64 %wide, %a<)",
                int{CopyArgumentCount}, ">;\n", loads, R"(
mov.u32 %w, %ctaid.x;
mov.u32 %n, %tid.x;
mad.lo.s32 %w, %w, )",
                abi::workgroupSize, R"(, %n;
cvt.u32.u64 %n, %a2;
setp.ge.u32 %past, %w, %n;
@%past ret;
cvt.u32.u64 %n, %a3;
rem.u32 %i0, %w, %n;
div.u32 %w, %w, %n;
cvt.u32.u64 %n, %a4;
rem.u32 %i1, %w, %n;
div.u32 %i2, %w, %n;
)",
                addresses, "ld.global.u", 8 * elementBytes,
                " %wide, [%a1];\nst.global.u", 8 * elementBytes,
                " [%a0], %wide;\nret;\n}\n");
}

class SpirvCopy {
public:
  SpirvCopy(bool isVulkan, unsigned elementBytes)
      : isVulkan(isVulkan), elementBytes(elementBytes) {
    words = {spv::MagicNumber, isVulkan ? 0x10500U : 0x10000U, 0, 0, 0};
    writePreamble();
    declareTypes();
    openEntry();
    writeBody();
    words[3] = bound;
  }

  std::vector<uint32_t> words;

private:
  using enum spv::Op;
  using Id = uint32_t;
  using Storage = spv::StorageClass;

  template <typename Operand>
  void append(Operand operand) {
    words.push_back(static_cast<uint32_t>(operand));
  }
  void append(std::string_view text) {
    size_t start = words.size();
    words.resize(start + text.size() / sizeof(uint32_t) + 1);
    std::memcpy(&words[start], text.data(), text.size());
  }
  void append(const std::vector<Id> &ids) {
    words.insert(words.end(), ids.begin(), ids.end());
  }

  template <typename... Operands>
  void write(spv::Op op, Operands... operands) {
    size_t start = words.size();
    append(op);
    (append(operands), ...);
    words[start] |= (words.size() - start) << spv::WordCountShift;
  }
  template <typename... Operands>
  Id declare(spv::Op op, Operands... operands) {
    write(op, bound, operands...);
    return bound++;
  }
  template <typename... Operands>
  Id compute(spv::Op op, Id type, Operands... operands) {
    write(op, type, bound, operands...);
    return bound++;
  }

  void writePreamble() {
    using spv::Capability, spv::Decoration;
    write(OpCapability, Capability::Int64);
    if (elementBytes < 4)
      write(OpCapability,
            elementBytes == 1 ? Capability::Int8 : Capability::Int16);
    if (isVulkan) {
      if (elementBytes < 4)
        write(OpCapability, elementBytes == 1
                                ? Capability::StorageBuffer8BitAccess
                                : Capability::StorageBuffer16BitAccess);
      write(OpCapability, Capability::Shader);
      write(OpCapability, Capability::PhysicalStorageBufferAddresses);
      write(OpMemoryModel, spv::AddressingModel::PhysicalStorageBuffer64,
            spv::MemoryModel::GLSL450);
      write(OpEntryPoint, spv::ExecutionModel::GLCompute, entry, copyEntry,
            workItem, pushed);
      write(OpExecutionMode, entry, spv::ExecutionMode::LocalSize,
            abi::workgroupSize, 1, 1);
      write(OpDecorate, block, Decoration::Block);
      for (unsigned i = 0; i < CopyArgumentCount; ++i)
        write(OpMemberDecorate, block, i, Decoration::Offset,
              i * sizeof(uint64_t));
    } else {
      write(OpCapability, Capability::Addresses);
      write(OpCapability, Capability::Kernel);
      write(OpCapability, Capability::Linkage);
      write(OpMemoryModel, spv::AddressingModel::Physical64,
            spv::MemoryModel::OpenCL);
      write(OpEntryPoint, spv::ExecutionModel::Kernel, entry, copyEntry,
            workItem);
      write(OpDecorate, workItem, Decoration::Constant);
      write(OpDecorate, workItem, Decoration::LinkageAttributes,
            std::string_view("__spirv_BuiltInGlobalInvocationId"),
            spv::LinkageType::Import);
    }
    write(OpDecorate, workItem, Decoration::BuiltIn,
          spv::BuiltIn::GlobalInvocationId);
  }

  void declareTypes() {
    boolean = declare(OpTypeBool);
    i32 = declare(OpTypeInt, 32, 0);
    i64 = declare(OpTypeInt, 64, 0);
    element = elementBytes == 8   ? i64
              : elementBytes == 4 ? i32
                                  : declare(OpTypeInt, 8 * elementBytes, 0);
    pointer = declare(OpTypePointer,
                      isVulkan ? Storage::PhysicalStorageBuffer
                               : Storage::CrossWorkgroup,
                      element);
    size = compute(OpConstant, i64, elementBytes, 0);
    position = declare(OpTypeVector, isVulkan ? i32 : i64, 3);
    write(OpVariable, declare(OpTypePointer, Storage::Input, position),
          workItem, Storage::Input);
  }

  void openEntry() {
    std::vector<Id> types(CopyArgumentCount, i64);
    Id nothing = declare(OpTypeVoid);
    if (!isVulkan) {
      types[CopyTo] = types[CopyFrom] = pointer;
      write(OpFunction, nothing, entry, spv::FunctionControlMask::MaskNone,
            declare(OpTypeFunction, nothing, types));
      for (Id type : types)
        in.push_back(compute(OpFunctionParameter, type));
      declare(OpLabel);
      return;
    }
    write(OpTypeStruct, block, types);
    write(OpVariable, declare(OpTypePointer, Storage::PushConstant, block),
          pushed, Storage::PushConstant);
    Id member = declare(OpTypePointer, Storage::PushConstant, i64);
    for (unsigned i = 0; i < CopyArgumentCount; ++i)
      in.push_back(compute(OpConstant, i32, i));
    write(OpFunction, nothing, entry, spv::FunctionControlMask::MaskNone,
          declare(OpTypeFunction, nothing));
    declare(OpLabel);
    for (Id &argument : in)
      argument = compute(OpLoad, i64,
                         compute(OpAccessChain, member, pushed, argument));
  }

  Id locate(Id memory, size_t layout, const std::vector<Id> &indices) {
    Id place = in[layout];
    for (Id index : indices) {
      Id wide = compute(OpUConvert, i64, index);
      place =
          compute(OpIAdd, i64, place, compute(OpIMul, i64, wide, in[++layout]));
    }
    if (!isVulkan)
      return compute(OpPtrAccessChain, pointer, memory, place);
    Id offset = compute(OpIMul, i64, place, size);
    return compute(OpConvertUToPtr, pointer,
                   compute(OpIAdd, i64, memory, offset));
  }

  void writeBody() {
    Id rest = compute(OpCompositeExtract, isVulkan ? i32 : i64,
                      compute(OpLoad, position, workItem), 0);
    if (!isVulkan)
      rest = compute(OpUConvert, i32, rest);
    Id isInside = compute(OpULessThan, boolean, rest,
                          compute(OpUConvert, i32, in[CopyCount]));
    Id inside = bound++, end = bound++;
    write(OpSelectionMerge, end, spv::SelectionControlMask::MaskNone);
    write(OpBranchConditional, isInside, inside, end);

    write(OpLabel, inside);
    std::vector<Id> indices;
    for (size_t axis = 0; axis + 1 < copyAxes; ++axis) {
      Id extent = compute(OpUConvert, i32, in[CopyExtents + axis]);
      indices.push_back(compute(OpUMod, i32, rest, extent));
      rest = compute(OpUDiv, i32, rest, extent);
    }
    indices.push_back(rest);
    Id value =
        compute(OpLoad, element, locate(in[CopyFrom], CopyFromLayout, indices),
                spv::MemoryAccessMask::Aligned, elementBytes);
    write(OpStore, locate(in[CopyTo], CopyToLayout, indices), value,
          spv::MemoryAccessMask::Aligned, elementBytes);
    write(OpBranch, end);

    write(OpLabel, end);
    write(OpReturn);
    write(OpFunctionEnd);
  }

  const bool isVulkan;
  const unsigned elementBytes;
  Id bound = 1;
  const Id entry = bound++, workItem = bound++, pushed = bound++,
           block = bound++;
  Id boolean = 0, i32 = 0, i64 = 0, element = 0, pointer = 0, position = 0;
  Id size = 0;
  std::vector<Id> in;
};

} // namespace

Code detail::makeCopyCode(std::string_view target, unsigned elementBytes) {
  auto codeOf = [&](const auto &image) {
    std::span<const std::byte> bytes = std::as_bytes(std::span(image));
    return Code{std::string(target), {bytes.begin(), bytes.end()}};
  };
  if (target == abi::cudaTarget)
    return codeOf(writePtx(elementBytes));
  return codeOf(SpirvCopy(target == abi::vulkanTarget, elementBytes).words);
}

#include "Writer.h"

using namespace mlir;
using enum spv::Op;

namespace kybos::ir::spirv {

Words withText(Words before, StringRef text, const Words &after) {
  for (size_t i = 0; i <= text.size(); i += sizeof(uint32_t)) {
    uint32_t word = 0;
    for (auto [place, letter] : llvm::enumerate(text.substr(i, sizeof(word))))
      word |= uint32_t{static_cast<uint8_t>(letter)} << 8 * place;
    before.push_back(word);
  }
  before.append(after);
  return before;
}

static Words join(Words first, const Words &second) {
  first.append(second);
  return first;
}

void appendInstruction(std::vector<uint32_t> &words, spv::Op op,
                       const Words &operands) {
  words.push_back((1 + operands.size()) << spv::WordCountShift |
                  static_cast<uint32_t>(op));
  for (Word operand : operands)
    words.push_back(operand.bits);
}

void Writer::write(Section section, spv::Op op, const Words &operands) {
  appendInstruction(words(section), op, operands);
}

Id Writer::declareType(spv::Op op, const Words &operands) {
  Id &id = types[{op, operands}];
  if (id == 0) {
    id = newId();
    write(Section::Globals, op, join({id}, operands));
  }
  return id;
}

Id Writer::type(Type scalar) {
  unsigned width = scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  if (isa<FloatType>(scalar)) {
    if (width == 64)
      require(spv::Capability::Float64);
    return declareType(OpTypeFloat, {width});
  }
  if (width == 1)
    return declareType(OpTypeBool);
  if (width != 32)
    require(width == 8    ? spv::Capability::Int8
            : width == 16 ? spv::Capability::Int16
                          : spv::Capability::Int64);
  return declareType(OpTypeInt, {width, /*signedness=*/0});
}

Id Writer::pointerType(spv::StorageClass storage, Id pointee) {
  return declareType(OpTypePointer, {storage, pointee});
}

Id Writer::arrayType(Type element, int64_t size) {
  return declareType(OpTypeArray, {type(element), constant(32, size)});
}

Id Writer::constant(TypedAttr scalar) {
  if (Id known = constants.lookup(scalar))
    return known;
  APInt bits = isa<FloatAttr>(scalar)
                   ? cast<FloatAttr>(scalar).getValue().bitcastToAPInt()
                   : cast<IntegerAttr>(scalar).getValue();
  Id id = constants[scalar] = newId();
  Words operands{type(scalar.getType()), id};
  if (bits.getBitWidth() == 1) {
    write(Section::Globals, bits.isOne() ? OpConstantTrue : OpConstantFalse,
          operands);
    return id;
  }
  for (unsigned low = 0; low < bits.getBitWidth(); low += 32)
    operands.push_back(bits.getZExtValue() >> low);
  write(Section::Globals, OpConstant, operands);
  return id;
}

Id Writer::constant(unsigned width, uint64_t bits) {
  return constant(getIntegerAttr(getIntegerType(width), APInt(width, bits)));
}

Id Writer::global(spv::StorageClass storage, Id pointee) {
  Id id = newId();
  write(Section::Globals, OpVariable,
        {pointerType(storage, pointee), id, storage});
  return id;
}

Id Writer::compute(spv::Op op, Id resultType, const Words &operands) {
  Id id = newId();
  run(op, join({resultType, id}, operands));
  return id;
}

void Writer::startBlock(Id label) {
  run(OpLabel, {label});
  block = label;
}

std::vector<uint32_t> Writer::finish(uint32_t version) {
  std::vector<uint32_t> module{spv::MagicNumber, version, /*generator=*/0,
                               bound, /*schema=*/0};
  for (spv::Capability capability : capabilities)
    appendInstruction(module, OpCapability, {capability});
  for (const std::vector<uint32_t> &section : sections)
    llvm::append_range(module, section);
  return module;
}

} // namespace kybos::ir::spirv

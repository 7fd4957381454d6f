// The words of a SPIR-V module, collected section by section.

#ifndef KYBOS_LIB_TARGET_SPIRV_WRITER_H
#define KYBOS_LIB_TARGET_SPIRV_WRITER_H

#include "mlir/IR/Builders.h"

#include <spirv/unified1/spirv.hpp11>

#include <map>
#include <set>

namespace kybos::ir::spirv {

using Id = uint32_t;

/// An id, a number or an enumerator.
struct Word {
  template <typename T>
  Word(T value) : bits(static_cast<uint32_t>(value)) {}
  auto operator<=>(const Word &) const = default;

  uint32_t bits;
};

using Words = llvm::SmallVector<Word, 6>;

/// `before`, the text with its terminating zero, and `after`.
Words withText(Words before, llvm::StringRef text, const Words &after = {});

void appendInstruction(std::vector<uint32_t> &words, spv::Op op,
                       const Words &operands);

/// These read an instruction's first word.
inline spv::Op opOf(uint32_t first) {
  return static_cast<spv::Op>(first & spv::OpCodeMask);
}
inline uint32_t lengthOf(uint32_t first) {
  return first >> spv::WordCountShift;
}

/// A module's header, and the place in it of the first unused id.
inline constexpr size_t headerWords = 5;
inline constexpr size_t boundWord = 3;

/// In the order that a module has them, after its capabilities.
enum class Section : uint8_t {
  Preamble,
  Entries,
  Modes,
  Strings,
  Decorations,
  Globals,
  Code
};

class Writer : public mlir::Builder {
public:
  using Builder::Builder;

  Id newId() { return bound++; }
  void require(spv::Capability capability) { capabilities.insert(capability); }
  void write(Section section, spv::Op op, const Words &operands);
  void decorate(const Words &operands) {
    write(Section::Decorations, spv::Op::OpDecorate, operands);
  }

  /// These declare each type and constant once. `index` is i64.
  Id declareType(spv::Op op, const Words &operands = {});
  Id type(mlir::Type scalar);
  Id pointerType(spv::StorageClass storage, Id pointee);
  Id arrayType(mlir::Type element, int64_t size);
  Id constant(mlir::TypedAttr scalar);
  Id constant(unsigned width, uint64_t bits);
  /// Gives a new variable outside any function.
  Id global(spv::StorageClass storage, Id pointee);

  /// An instruction of the current block, without a result and with one.
  void run(spv::Op op, const Words &operands = {}) {
    write(Section::Code, op, operands);
  }
  Id compute(spv::Op op, Id resultType, const Words &operands = {});
  Id compute(spv::Op op, mlir::Type resultType, const Words &operands) {
    return compute(op, type(resultType), operands);
  }

  void startBlock(Id label);
  Id currentBlock() const { return block; }
  /// Where the next instruction will start, to patch a word before it later.
  size_t codeSize() { return words(Section::Code).size(); }
  void patch(size_t place, Id id) { words(Section::Code)[place] = id; }

  std::vector<uint32_t> finish(uint32_t version);

private:
  std::vector<uint32_t> &words(Section section) {
    return sections[static_cast<size_t>(section)];
  }

  std::set<spv::Capability> capabilities;
  std::array<std::vector<uint32_t>, static_cast<size_t>(Section::Code) + 1>
      sections;
  std::map<std::pair<spv::Op, Words>, Id> types;
  llvm::DenseMap<mlir::Attribute, Id> constants;
  Id bound = 1;
  Id block = 0;
};

} // namespace kybos::ir::spirv

#endif // KYBOS_LIB_TARGET_SPIRV_WRITER_H

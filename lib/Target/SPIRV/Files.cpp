// SPIR-V as a file of its own, with no artifact round it.

#include "kybos/Target/SPIRV/SpirvTarget.h"

#include "Writer.h"
#include "llvm/ADT/StringExtras.h"

#include <spirv-tools/libspirv.hpp>

#include <cstring>

using namespace mlir;
using namespace kybos::ir::spirv;

/// As abi::spirvTables reads them.
static std::vector<uint32_t> toStrings(ArrayRef<uint32_t> tables,
                                       uint32_t &bound) {
  // A string may have 65,535 characters.
  constexpr size_t wordsPerString = 4096;
  std::vector<uint32_t> words;
  for (size_t i = 0; i < tables.size(); i += wordsPerString) {
    std::string text;
    for (uint32_t word : tables.drop_front(i).take_front(wordsPerString))
      text += llvm::utohexstr(word, /*LowerCase=*/true, /*Width=*/8);
    appendInstruction(words, spv::Op::OpString, withText({bound++}, text));
  }
  return words;
}

std::vector<uint32_t> kybos::ir::toSpirvFile(const Code &code) {
  std::vector<uint32_t> words(code.image.size() / sizeof(uint32_t));
  std::memcpy(words.data(), code.image.data(), code.image.size());
  if (code.tables.empty())
    return words;
  // The image's one string says that it has tables, and they take its place.
  auto mark = words.begin() + headerWords;
  while (opOf(*mark) != spv::Op::OpString)
    mark += lengthOf(*mark);
  std::vector<uint32_t> strings = toStrings(code.tables, words[boundWord]);
  words.insert(words.erase(mark, mark + lengthOf(*mark)), strings.begin(),
               strings.end());
  return words;
}

LogicalResult kybos::ir::disassembleSpirv(const std::vector<uint32_t> &words,
                                          std::string &text) {
  constexpr uint32_t style = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES |
                             SPV_BINARY_TO_TEXT_OPTION_INDENT;
  return success(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_5)
                     .Disassemble(words, &text, style));
}

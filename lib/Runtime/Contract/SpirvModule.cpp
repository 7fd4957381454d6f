// Reads and adapts SPIR-V, for DeviceAbi.h.

#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Error.h"

#include <spirv/unified1/spirv.hpp11>

#include <charconv>
#include <cstring>

namespace kybos::abi {

using Words = std::span<const uint32_t>;

static constexpr size_t headerWords = 5;

[[noreturn]] static void refuse(const Code &code) {
  throw ArtifactError("the code for " + code.target + " is not SPIR-V");
}

static std::vector<uint32_t> readWords(const Code &code) {
  std::vector<uint32_t> words(code.image.size() / sizeof(uint32_t));
  if (words.size() < headerWords || code.image.size() % sizeof(uint32_t) != 0)
    refuse(code);
  std::memcpy(words.data(), code.image.data(), code.image.size());
  if (words[0] != spv::MagicNumber)
    refuse(code);
  return words;
}

/// Visits the instructions that have operands.
template <typename Visit>
static void forEachInstruction(const Code &code, Words words, Visit visit) {
  for (words = words.subspan(headerWords); !words.empty();) {
    size_t length = words[0] >> spv::WordCountShift;
    if (length == 0 || length > words.size())
      refuse(code);
    if (length > 1)
      visit(static_cast<spv::Op>(words[0] & spv::OpCodeMask),
            words.subspan(1, length - 1));
    words = words.subspan(length);
  }
}

SpirvNeeds spirvNeeds(const Code &code) {
  SpirvNeeds needs;
  // The compiler lays out each construct whole, ahead of its merge block.
  std::vector<uint32_t> merges;
  unsigned functions = 0;
  forEachInstruction(code, readWords(code), [&](spv::Op op, Words operands) {
    if (op == spv::Op::OpCapability) {
      auto capability = static_cast<spv::Capability>(operands[0]);
      needs.f64 |= capability == spv::Capability::Float64;
      needs.int8 |= capability == spv::Capability::Int8;
      needs.storage8 |= capability == spv::Capability::StorageBuffer8BitAccess;
      needs.int16 |= capability == spv::Capability::Int16;
      needs.storage16 |=
          capability == spv::Capability::StorageBuffer16BitAccess;
    } else if (op == spv::Op::OpFunction) {
      ++functions;
    } else if (op == spv::Op::OpSelectionMerge || op == spv::Op::OpLoopMerge) {
      needs.loops |= op == spv::Op::OpLoopMerge && functions == 1;
      merges.push_back(operands[0]);
      needs.nesting = std::max<unsigned>(needs.nesting, merges.size());
    } else if (op == spv::Op::OpLabel && !merges.empty() &&
               merges.back() == operands[0]) {
      merges.pop_back();
    }
  });
  return needs;
}

static std::string_view textOf(Words words) {
  return {reinterpret_cast<const char *>(words.data()), words.size_bytes()};
}

std::vector<uint32_t> spirvTables(const Code &code) {
  if (!code.tables.empty())
    return code.tables;
  std::vector<uint32_t> tables;
  forEachInstruction(code, readWords(code), [&](spv::Op op, Words operands) {
    if (op != spv::Op::OpString)
      return;
    if (textOf(operands.subspan(1)).starts_with(spirvTablesMark))
      throw ArtifactError("the code for " + code.target +
                          " reads tables, but its `tables` is empty");
    // The string's id comes first, and a word of zeros last.
    for (size_t i = 1; i + 2 < operands.size(); i += 2) {
      const char *digits = reinterpret_cast<const char *>(&operands[i]);
      if (std::from_chars(digits, digits + 8, tables.emplace_back(), 16).ptr !=
          digits + 8)
        refuse(code);
    }
  });
  return tables;
}

template <typename... Operands>
static void append(std::vector<uint32_t> &words, spv::Op op,
                   Operands... operands) {
  uint32_t length = 1 + sizeof...(operands);
  words.insert(words.end(),
               {length << spv::WordCountShift | static_cast<uint32_t>(op),
                static_cast<uint32_t>(operands)...});
}

std::vector<uint32_t> withVectorHints(const Code &code) {
  constexpr uint32_t float4 = 4 << 16 | 5;
  std::vector<uint32_t> words = readWords(code), modes;
  ptrdiff_t entriesEnd = 0;
  forEachInstruction(code, words, [&](spv::Op op, Words operands) {
    if (op != spv::Op::OpEntryPoint || operands.size() < 2)
      return;
    append(modes, spv::Op::OpExecutionMode, operands[1],
           spv::ExecutionMode::VecTypeHint, float4);
    entriesEnd = operands.data() + operands.size() - words.data();
  });
  words.insert(words.begin() + entriesEnd, modes.begin(), modes.end());
  return words;
}

std::vector<uint32_t> withFloatControls(const Code &code, FloatControls f32,
                                        FloatControls f64) {
  return withFloatControls(code, {{}, f32, f64});
}

std::vector<uint32_t> withFloatControls(const Code &code,
                                        const FloatControlsByWidth &controls) {
  std::vector<uint32_t> words = readWords(code);
  // Each entry has one execution mode, and more may follow the last.
  std::vector<uint32_t> entries;
  ptrdiff_t modesEnd = 0;
  forEachInstruction(code, words, [&](spv::Op op, Words operands) {
    if (op != spv::Op::OpExecutionMode)
      return;
    entries.push_back(operands[0]);
    modesEnd = operands.data() + operands.size() - words.data();
  });
  if (entries.empty())
    refuse(code);

  std::vector<uint32_t> capabilities, modes;
  auto request = [&](bool FloatControls::*control, spv::Capability capability,
                     spv::ExecutionMode mode) {
    size_t before = modes.size();
    for (auto [width, wanted] :
         {std::pair{16, controls.f16}, {32, controls.f32}, {64, controls.f64}})
      if (wanted.*control)
        for (uint32_t entry : entries)
          append(modes, spv::Op::OpExecutionMode, entry, mode, width);
    if (modes.size() != before)
      append(capabilities, spv::Op::OpCapability, capability);
  };
  request(&FloatControls::roundsToNearest, spv::Capability::RoundingModeRTE,
          spv::ExecutionMode::RoundingModeRTE);
  request(&FloatControls::preservesSpecials,
          spv::Capability::SignedZeroInfNanPreserve,
          spv::ExecutionMode::SignedZeroInfNanPreserve);
  request(&FloatControls::preservesSubnormals, spv::Capability::DenormPreserve,
          spv::ExecutionMode::DenormPreserve);
  words.insert(words.begin() + modesEnd, modes.begin(), modes.end());
  words.insert(words.begin() + headerWords, capabilities.begin(),
               capabilities.end());
  return words;
}

} // namespace kybos::abi

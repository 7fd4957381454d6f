#include "Export.h"

#include "Writer.h"

using namespace mlir;
using namespace kybos::ir::spirv;
using enum spv::Op;

namespace {

using Instruction = ArrayRef<uint32_t>;
using Stream = std::vector<uint32_t>;

constexpr auto local = static_cast<uint32_t>(spv::StorageClass::Function);

class Demotion {
public:
  explicit Demotion(ArrayRef<uint32_t> module)
      : header(module.take_front(headerWords)), bound(module[boundWord]) {
    for (module = module.drop_front(headerWords); !module.empty();) {
      instructions.push_back(module.take_front(lengthOf(module[0])));
      module = module.drop_front(instructions.back().size());
    }
  }

  void plan() {
    uint32_t function = 0;
    for (Instruction words : instructions)
      if (opOf(words[0]) == OpTypePointer && words[2] == local)
        pointerTypes[words[3]] = words[1];
      else if (opOf(words[0]) == OpFunction)
        function = words[2];
      else if (opOf(words[0]) == OpPhi)
        planPhi(function, words);
  }

  Stream rewrite() {
    Stream result(header.begin(), header.end());
    result[boundWord] = bound;
    auto insert = [&](Stream &pending) {
      llvm::append_range(result, std::exchange(pending, {}));
    };
    uint32_t function = 0, block = 0;
    for (Instruction words : instructions) {
      spv::Op op = opOf(words[0]);
      if (op == OpFunction) {
        function = words[2];
        insert(newTypes);
      }
      // A merge instruction must stay next to its branch.
      if (llvm::is_contained(
              {OpLoopMerge, OpSelectionMerge, OpBranch, OpBranchConditional},
              op))
        insert(stores[block]);
      if (op == OpPhi)
        appendInstruction(result, OpLoad,
                          {words[1], words[2], variables[words[2]]});
      else
        llvm::append_range(result, words);
      if (op == OpLabel) {
        block = words[1];
        insert(declarations[function]);
      }
    }
    return result;
  }

private:
  /// A phi has its type, its id, and pairs of a value and a block.
  void planPhi(uint32_t function, Instruction phi) {
    uint32_t &pointer = pointerTypes[phi[1]];
    if (pointer == 0) {
      pointer = bound++;
      appendInstruction(newTypes, OpTypePointer, {pointer, local, phi[1]});
    }
    uint32_t variable = variables[phi[2]] = bound++;
    appendInstruction(declarations[function], OpVariable,
                      {pointer, variable, local});
    for (size_t i = 3; i < phi.size(); i += 2)
      appendInstruction(stores[phi[i + 1]], OpStore, {variable, phi[i]});
  }

  ArrayRef<uint32_t> header;
  uint32_t bound;
  std::vector<Instruction> instructions;
  /// By the id of the pointee, and of the phi.
  DenseMap<uint32_t, uint32_t> pointerTypes, variables;
  Stream newTypes;
  /// By the id of the function, and of the block.
  DenseMap<uint32_t, Stream> declarations, stores;
};

} // namespace

std::vector<uint32_t> kybos::ir::spirv::demotePhis(ArrayRef<uint32_t> module) {
  Demotion demotion(module);
  demotion.plan();
  return demotion.rewrite();
}

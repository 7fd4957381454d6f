// What instructions act on.

#ifndef KYBOS_TEST_UNIT_CUDA_PTX_WARP_H
#define KYBOS_TEST_UNIT_CUDA_PTX_WARP_H

#include "Ptx.h"

#include <bit>

namespace ptx {

inline constexpr unsigned warpSize = 32;
/// What memory and registers hold before they are written.
inline constexpr uint8_t garbage = 0xCD;

class Warp {
public:
  using Register = std::array<uint64_t, warpSize>;

  Warp(const Module &module, const Kernel &kernel, const Grid &grid,
       std::span<std::byte> shared);

  void start(unsigned block, unsigned firstThread);
  /// Says whether it stopped at a barrier, and so has more to do.
  bool run();

  Register &operand(const Instruction &instruction, size_t index) {
    return registers[instruction.operands[index]];
  }

  template <typename Body>
  void forEachLane(Body body) const {
    if (active == UINT32_MAX)
      for (unsigned lane = 0; lane < warpSize; ++lane)
        body(lane);
    else
      for (uint32_t left = active; left; left &= left - 1)
        body(std::countr_zero(left));
  }

  /// Faults unless the bytes are aligned and inside one object of the space.
  std::byte *locate(Space space, uint64_t address, size_t size, unsigned lane,
                    bool isWrite);

private:
  uint32_t passGuard(const Instruction &instruction, uint32_t lanes) const;

  const Module &module;
  const Kernel &kernel;
  const Grid &grid;
  std::vector<Register> registers;
  std::vector<std::byte> local;
  std::span<std::byte> shared;
  /// The lanes that wait at each instruction.
  std::map<size_t, uint32_t> ready;
  Allocation lastUsed;
  uint32_t active = 0;
};

/// An opcode, cut at its dots.
struct Opcode {
  std::string name;
  std::vector<std::string> modifiers;
  /// How many registers the first operand names.
  size_t destinations = 1;

  bool has(std::string_view modifier) const;
};

using Execute = decltype(Instruction::execute);

/// Each gives null for an opcode that is not of its kind.
Execute decodeArithmetic(const Opcode &opcode, Instruction &instruction);
Execute decodeMovement(const Opcode &opcode, Instruction &instruction);

} // namespace ptx

#endif // KYBOS_TEST_UNIT_CUDA_PTX_WARP_H

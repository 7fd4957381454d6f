#include "Warp.h"

#include <algorithm>
#include <numeric>
#include <sstream>

using namespace ptx;

Warp::Warp(const Module &module, const Kernel &kernel, const Grid &grid,
           std::span<std::byte> shared)
    : module(module), kernel(kernel), grid(grid),
      registers(kernel.registers.size()), local(kernel.localBytes * warpSize),
      shared(shared) {
  for (size_t i = 0; i < registers.size(); ++i)
    registers[i].fill(kernel.registers[i]);
  registers[BlockSize].fill(grid.threads);
  registers[GridSize].fill(grid.blocks);
}

uint32_t Warp::passGuard(const Instruction &instruction, uint32_t lanes) const {
  if (!instruction.isGuarded)
    return lanes;
  uint32_t holds = 0;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    holds |= (registers[instruction.guard][lane] & 1) << lane;
  return lanes & (instruction.isGuardNegated ? ~holds : holds);
}

void Warp::start(unsigned block, unsigned firstThread) {
  registers[Block].fill(block);
  std::iota(registers[Thread].begin(), registers[Thread].end(), firstThread);
  std::ranges::fill(local, std::byte{garbage});
  unsigned threads = std::min(grid.threads - firstThread, warpSize);
  ready = {{0, UINT32_MAX >> (warpSize - threads)}};
}

/// The lanes that are furthest behind go first, so that they meet the others.
bool Warp::run() {
  std::map<size_t, uint32_t> atBarrier;
  while (!ready.empty()) {
    auto [place, lanes] = std::pair<size_t, uint32_t>(*ready.begin());
    ready.erase(ready.begin());
    do {
      const Instruction &instruction = kernel.instructions.at(place++);
      active = passGuard(instruction, lanes);
      if (!active)
        continue;
      if (instruction.flow == Instruction::Flow::Next) {
        try {
          instruction.execute(instruction, *this);
        } catch (const Fault &fault) {
          throw Fault("line " + std::to_string(instruction.line) + ": " +
                      fault.what());
        }
        continue;
      }
      lanes &= ~active;
      if (instruction.flow == Instruction::Flow::Branch)
        ready[instruction.target] |= active;
      if (instruction.flow == Instruction::Flow::Barrier)
        atBarrier[place] |= active;
    } while (lanes && (ready.empty() || place < ready.begin()->first));
    if (lanes)
      ready[place] |= lanes;
  }
  if (atBarrier.size() > 1)
    throw Fault("the lanes of a warp are at different barriers");
  ready = std::move(atBarrier);
  return !ready.empty();
}

[[noreturn]] static void refuseAccess(uint64_t address, const char *why) {
  std::ostringstream message;
  message << "the access at 0x" << std::hex << address << " is " << why;
  throw Fault(message.str());
}

std::byte *Warp::locate(Space space, uint64_t address, size_t size,
                        unsigned lane, bool isWrite) {
  auto found = static_cast<Space>(address >> spaceShift);
  uint64_t offset = address & ((uint64_t{1} << spaceShift) - 1);
  std::span<const std::byte> object;
  if (found == Space::Global) {
    if (address - lastUsed.address >= lastUsed.bytes.size())
      lastUsed = grid.findAllocation(address);
    object = lastUsed.bytes;
    offset = address - lastUsed.address;
  } else if (found == Space::Local) {
    object =
        std::span(local).subspan(lane * kernel.localBytes, kernel.localBytes);
  } else if (found == Space::Shared) {
    object = shared;
  } else if (found == Space::Parameter && !isWrite) {
    object = grid.parameters;
  } else if (found == Space::Module && !isWrite) {
    object = module.data;
    found = Space::Global;
  }
  if (space != Space::Any && space != found)
    refuseAccess(address, "in another state space");
  if (offset > object.size() || size > object.size() - offset)
    refuseAccess(address, "out of range");
  if (address & (size - 1))
    refuseAccess(address, "misaligned");
  return const_cast<std::byte *>(object.data()) + offset;
}

void ptx::run(const Module &module, const Kernel &kernel, const Grid &grid) {
  std::vector<std::byte> shared(kernel.sharedBytes);
  unsigned count = (grid.threads - 1) / warpSize + 1;
  // Only a kernel with shared memory has barriers, and needs all warps at once.
  std::vector<Warp> warps(shared.empty() ? 1 : count,
                          Warp(module, kernel, grid, shared));
  for (unsigned block = grid.blocks; block-- > 0;) {
    std::ranges::fill(shared, std::byte{garbage});
    size_t waiting = 0;
    for (unsigned index = count; index-- > 0;) {
      Warp &warp = warps[index % warps.size()];
      warp.start(block, index * warpSize);
      waiting += warp.run();
    }
    while (waiting != 0) {
      if (waiting != warps.size())
        throw Fault("a barrier that only some warps reach");
      waiting = 0;
      for (size_t index = warps.size(); index-- > 0;)
        waiting += warps[index].run();
    }
  }
}

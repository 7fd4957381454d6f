// Instructions that move bits: between registers and memory.

#include "Warp.h"

#include <cstring>

using namespace ptx;

static size_t bytesOf(Type type) { return type.width / 8; }

static void copy(const Instruction &in, Warp &warp) {
  Warp::Register &to = warp.operand(in, 0), &from = warp.operand(in, 1);
  warp.forEachLane([&](unsigned lane) { to[lane] = from[lane]; });
}

static void pack(const Instruction &in, Warp &warp) {
  size_t count = in.operands.size() - 1;
  Type part{static_cast<unsigned>(in.type.width / count)};
  warp.forEachLane([&](unsigned lane) {
    uint64_t whole = 0;
    for (size_t i = 0; i < count; ++i)
      whole |= part.extend(warp.operand(in, i + 1)[lane]) << i * part.width;
    warp.operand(in, 0)[lane] = whole;
  });
}

static void unpack(const Instruction &in, Warp &warp) {
  size_t count = in.operands.size() - 1, width = in.type.width / count;
  warp.forEachLane([&](unsigned lane) {
    uint64_t whole = warp.operand(in, count)[lane];
    for (size_t i = 0; i < count; ++i)
      warp.operand(in, i)[lane] = whole >> i * width;
  });
}

static void load(const Instruction &in, Warp &warp) {
  size_t count = in.operands.size() - 1, size = bytesOf(in.type);
  warp.forEachLane([&](unsigned lane) {
    const std::byte *from =
        warp.locate(in.space, warp.operand(in, count)[lane] + in.offset,
                    count * size, lane, false);
    for (size_t i = 0; i < count; ++i) {
      uint64_t bits = 0;
      std::memcpy(&bits, from + i * size, size);
      warp.operand(in, i)[lane] = in.type.extend(bits);
    }
  });
}

static void store(const Instruction &in, Warp &warp) {
  size_t count = in.operands.size() - 1, size = bytesOf(in.type);
  warp.forEachLane([&](unsigned lane) {
    std::byte *to = warp.locate(in.space, warp.operand(in, 0)[lane] + in.offset,
                                count * size, lane, true);
    for (size_t i = 0; i < count; ++i)
      std::memcpy(to + i * size, &warp.operand(in, i + 1)[lane], size);
  });
}

/// A kernel's threads take turns, so this needs no atomic of the host's.
template <auto Combine>
static void update(const Instruction &in, Warp &warp) {
  size_t value = in.operands.size() - 1, size = bytesOf(in.type);
  warp.forEachLane([&](unsigned lane) {
    std::byte *place =
        warp.locate(in.space, warp.operand(in, value - 1)[lane] + in.offset,
                    size, lane, true);
    uint64_t old = 0;
    std::memcpy(&old, place, size);
    uint64_t combined = Combine(in.type, in.type.extend(old),
                                in.type.extend(warp.operand(in, value)[lane]));
    std::memcpy(place, &combined, size);
    if (value == 2)
      warp.operand(in, 0)[lane] = old;
  });
}

static Execute decodeAtomic(const Opcode &opcode) {
  using Bits = uint64_t;
  if (opcode.has("add"))
    return update<[](Type, Bits a, Bits b) { return a + b; }>;
  // LLVM turns the addition of a constant 0 into this.
  if (opcode.has("or"))
    return update<[](Type, Bits a, Bits b) { return a | b; }>;
  if (opcode.has("max"))
    return update<[](Type type, Bits a, Bits b) {
      return type.isLess(a, b) ? b : a;
    }>;
  return nullptr;
}

static Space spaceOf(const Opcode &opcode) {
  if (opcode.has("global") || opcode.has("const"))
    return Space::Global;
  if (opcode.has("shared"))
    return Space::Shared;
  if (opcode.has("param"))
    return Space::Parameter;
  return opcode.has("local") ? Space::Local : Space::Any;
}

Execute ptx::decodeMovement(const Opcode &opcode, Instruction &instruction) {
  const std::string &name = opcode.name;
  instruction.space = spaceOf(opcode);
  if (name == "mov" && instruction.operands.size() > 2)
    return opcode.destinations > 1 ? unpack : pack;
  if (name == "mov" || name == "cvta")
    return copy;
  if (name == "ld")
    return load;
  if (name == "st")
    return store;
  if ((name == "atom" || name == "red") && !instruction.type.isFloat)
    return decodeAtomic(opcode);
  if (name == "trap")
    return [](const Instruction &, Warp &) { throw Fault("trap"); };
  return nullptr;
}

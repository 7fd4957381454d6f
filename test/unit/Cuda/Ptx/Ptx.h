// Runs PTX on the host, by the rules of NVIDIA's "Parallel Thread Execution
// ISA". It knows the instructions that LLVM emits for kernels, and refuses any
// other.

#ifndef KYBOS_TEST_UNIT_CUDA_PTX_PTX_H
#define KYBOS_TEST_UNIT_CUDA_PTX_PTX_H

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace ptx {

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What would end a kernel on a device, such as a stray access.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An address keeps its state space above `spaceShift`, so generic addresses
/// need no conversion. Allocations lie in `Global`.
enum class Space : uint8_t { Global, Parameter, Local, Shared, Module, Any };
inline constexpr unsigned spaceShift = 56;

/// How to read a register, whose bits above the type's are arbitrary.
struct Type {
  unsigned width = 0;
  bool isSigned = false;
  bool isFloat = false;

  uint64_t extend(uint64_t bits) const {
    unsigned spare = 64 - width;
    return isSigned ? static_cast<int64_t>(bits << spare) >> spare
                    : bits << spare >> spare;
  }
  bool isLess(uint64_t a, uint64_t b) const {
    return isSigned ? static_cast<int64_t>(extend(a)) <
                          static_cast<int64_t>(extend(b))
                    : extend(a) < extend(b);
  }
};

class Warp;

struct Instruction {
  enum class Flow : uint8_t { Next, Branch, Barrier, Exit };

  void (*execute)(const Instruction &, Warp &) = nullptr;
  Flow flow = Flow::Next;
  /// Registers, with vectors flattened. Constants have registers too.
  std::vector<uint32_t> operands;
  /// The opcode's first and last type, which differ only in a conversion.
  Type result;
  Type type;
  /// Of an access or a comparison.
  Space space = Space::Any;
  int64_t offset = 0;
  unsigned outcomes = 0;

  uint32_t guard = 0;
  bool isGuarded = false;
  bool isGuardNegated = false;
  size_t target = 0;
  unsigned line = 0;
};

/// The first registers of every kernel. Launches have one dimension.
enum SpecialRegister : uint8_t { Thread, BlockSize, Block, GridSize, Specials };

struct Kernel {
  struct Parameter {
    size_t offset;
    size_t size;
  };

  std::vector<Instruction> instructions;
  /// What each register holds at the start.
  std::vector<uint64_t> registers;
  std::vector<Parameter> parameters;
  size_t parameterBytes = 0;
  size_t localBytes = 0;
  size_t sharedBytes = 0;
  unsigned maxThreads = 1024;
};

struct Module {
  /// Ten times the major number plus the minor one.
  unsigned version = 0;
  unsigned target = 0;
  std::map<std::string, Kernel> kernels;
  /// The module's variables, which kernels may only read.
  std::vector<std::byte> data;
};

Module parse(std::string_view text);

struct Allocation {
  uint64_t address = 0;
  std::span<std::byte> bytes;
};

struct Grid {
  unsigned blocks;
  unsigned threads;
  std::vector<std::byte> parameters;
  /// The allocation that holds an address, or an empty one.
  std::function<Allocation(uint64_t)> findAllocation;
};

/// Warps run last to first, each as far as its next barrier, since no kernel
/// may count on an order.
void run(const Module &module, const Kernel &kernel, const Grid &grid);

} // namespace ptx

#endif // KYBOS_TEST_UNIT_CUDA_PTX_PTX_H

// All that differs between SPIR-V for Vulkan and for OpenCL.

#ifndef KYBOS_LIB_TARGET_SPIRV_ENVIRONMENT_H
#define KYBOS_LIB_TARGET_SPIRV_ENVIRONMENT_H

#include "Writer.h"

namespace kybos::ir::spirv {

/// Writes its preamble when it is made.
class Environment {
public:
  virtual ~Environment() = default;

  virtual uint32_t version() const = 0;

  /// Writes all that comes before the first block of an entry, which takes the
  /// arguments of DeviceAbi.h. `shared` are its workgroup's variables.
  virtual void openEntry(llvm::StringRef name, mlir::TypeRange arguments,
                         const Words &shared) = 0;
  /// Follows the entry's local variables.
  virtual void openBody() {}
  /// These give an i32, and an i64 or memory.
  virtual Id readWorkItem() = 0;
  virtual Id readArgument(unsigned number) = 0;

  /// A pointer to an element of memory, taken as an array of `element`.
  virtual Id locate(Id memory, mlir::Type element, Id index) = 0;

  virtual Id squareRoot(mlir::Type type, Id operand) = 0;
  virtual Id multiplyAdd(mlir::Type type, Id a, Id b, Id addend) = 0;
  /// Forbids fusing or reordering a float operation.
  virtual void keepAsWritten(Id result) = 0;

  /// If loops need a second exit, its condition: false, but not provably so.
  virtual std::optional<Id> spareExit() { return std::nullopt; }
  /// The same number, for operand 0 or 1 of an operation that a device would
  /// compile wrongly if it knew how that was made, or that both are equal.
  virtual Id disguise(mlir::Type, Id number, unsigned /*operand*/) {
    return number;
  }
};

std::unique_ptr<Environment> makeVulkanEnvironment(Writer &writer);
std::unique_ptr<Environment> makeOpenClEnvironment(Writer &writer);

} // namespace kybos::ir::spirv

#endif // KYBOS_LIB_TARGET_SPIRV_ENVIRONMENT_H

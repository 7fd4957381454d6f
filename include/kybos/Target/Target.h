// What the compiler needs of a target.

#ifndef KYBOS_TARGET_TARGET_H
#define KYBOS_TARGET_TARGET_H

#include "kybos/Runtime/Artifact.h"
#include "kybos/Runtime/Backend.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

#include <map>

namespace kybos::ir {

/// The text of a compilation's stages, by name.
using Listing = std::map<std::string, std::string>;

struct Machine;

/// Takes a module that holds one function, as `kybos-portable` leaves it and
/// with its failure sites numbered.
class Target {
public:
  virtual ~Target() = default;

  virtual std::string name() const = 0;
  /// Whatever else the code depends on, such as a CPU's features.
  virtual std::string options() const = 0;
  /// Whether it takes the f32 `math` ops that `kybos-expand-math` can leave.
  virtual bool hasHardwareMath() const { return false; }
  /// Null if the code is not for a CPU.
  virtual const Machine *machine() const { return nullptr; }

  virtual void addPasses(mlir::OpPassManager &passes) const = 0;
  /// Fills in the image from what those passes left, and any listing.
  virtual llvm::LogicalResult emit(mlir::ModuleOp module, Code &code,
                                   Listing *listing) const = 0;
  /// In place of `emit`, restates what those passes left so that stock tools
  /// can finish the job. `name` is the function's, and the result must be able
  /// to share a module with those of its siblings.
  virtual llvm::LogicalResult exportModule(mlir::ModuleOp module,
                                           llvm::StringRef name,
                                           bool hasSiblings) const = 0;
};

/// The name with each byte that C or PTX would refuse written as `_x` and two
/// hexadecimal digits. Different names stay different.
std::string toIdentifierPart(llvm::StringRef name);

using Targets = std::vector<std::unique_ptr<Target>>;

} // namespace kybos::ir

#endif // KYBOS_TARGET_TARGET_H

// Where the derivatives with respect to a kernel's inputs go.

#ifndef KYBOS_LIB_GRADIENTS_REVERSE_DESTINATIONS_H
#define KYBOS_LIB_GRADIENTS_REVERSE_DESTINATIONS_H

#include "Shelves.h"

#include <map>

namespace kybos::ir {

/// Appends a parameter that callers know by this name.
mlir::Value addParameter(KernelOp kernel, mlir::Type type,
                         const llvm::Twine &name);

/// Takes the adjoints of one input, in the code that a builder is writing.
class Destination {
public:
  enum class Kind : uint8_t {
    /// A new parameter, to which all items add exactly.
    Tally,
    /// A new array parameter, for an input of which an item reads only its row.
    Rows,
    /// The kernel's result, for an input of which an item reads only its
    /// element.
    Result
  };

  /// The cheapest that suits the way in which the kernel reads the input.
  static Kind choose(mlir::BlockArgument input);

  /// `sweep`, if given, is the index on a first axis that a tally then has.
  Destination(mlir::BlockArgument input, Kind kind,
              mlir::ImplicitLocOpBuilder &builder, mlir::Value sweep = {});

  mlir::BlockArgument getInput() const { return input; }

  void add(mlir::ValueRange indices, Expr adjoint);

  /// Ends the sweep. It gives the result, if the kind is `Result`.
  mlir::Value finish();

private:
  void write(llvm::ArrayRef<Expr> indices, Expr adjoint);

  mlir::BlockArgument input;
  Kind kind;
  mlir::ImplicitLocOpBuilder &builder;
  mlir::Block *top;
  mlir::Value sweep;
  mlir::Value parameter;
  /// An element that constants name is summed here, and written only once.
  std::map<std::vector<int64_t>, mlir::Value> sums;
};

} // namespace kybos::ir

#endif // KYBOS_LIB_GRADIENTS_REVERSE_DESTINATIONS_H

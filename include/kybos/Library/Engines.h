// How the streams of one kernel make their draws (docs/streams.md).

#ifndef KYBOS_LIBRARY_ENGINES_H
#define KYBOS_LIBRARY_ENGINES_H

#include "kybos/Library/Samplers.h"

#include <memory>
#include <set>

namespace kybos::ir {

/// One draw in a kernel, whose parameters have been checked.
struct Draw {
  const Distribution &distribution;
  mlir::Type sampleType;
  /// `familyFor` the distribution and that type.
  Family family;
  llvm::ArrayRef<Expr> parameters;
};

/// What an engine knows of the kernel for which it is made.
struct EngineOptions {
  /// Those that the kernel draws from, so that no other needs any state.
  std::set<Family> families;
  /// Whether f32 normals may come from a GPU's approximate functions.
  bool usesHardwareMath = false;
};

/// An engine stands for a `!kybos.rng` by a few scalars, its state. Their types
/// are the same for every stream of a kernel.
class StreamEngine {
public:
  virtual ~StreamEngine() = default;

  /// The first two are the stream's seed and number, which no draw changes.
  virtual llvm::SmallVector<mlir::Type>
  getStateTypes(mlir::Builder &builder) const = 0;

  /// Whether a family's draws depend on this part of the state.
  virtual bool reads(Family, size_t /*part*/) const { return true; }

  /// The state of a stream that the kernel makes, as by `fold_in`.
  virtual Exprs start(StreamExpr stream) const = 0;

  /// The state of the stream that a launch gives an item.
  virtual Exprs startItem(StreamExpr stream) const { return start(stream); }

  /// Gives the sample, and updates the state.
  virtual Expr draw(const Draw &draw,
                    llvm::MutableArrayRef<Expr> state) const = 0;
};

std::unique_ptr<StreamEngine> makePhiloxEngine(const EngineOptions &options);
std::unique_ptr<StreamEngine> makeSfc64Engine(const EngineOptions &options);
std::unique_ptr<StreamEngine> makeSobolEngine(const EngineOptions &options);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_ENGINES_H

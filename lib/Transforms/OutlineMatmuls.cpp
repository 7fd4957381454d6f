#include "kybos/Dialect/DTypes.h"
#include "kybos/Runtime/MatmulKernels.h"
#include "kybos/Transforms/Passes.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace kybos::ir {
#define GEN_PASS_DEF_OUTLINEMATMULS
#include "kybos/Transforms/Passes.h.inc"
} // namespace kybos::ir

using namespace mlir;
using namespace kybos::ir;

/// The definition of a product, which the runtime's tiles follow on the CPU.
/// Neighbouring items read neighbouring columns of `b`. The fields are the
/// name, the element type and the precision.
static constexpr const char *kernelSource = R"(
kybos.kernel @"{0}"(%item: i64, %a: memref<?x?x?x{1}> loc("a"),
                    %b: memref<?x?x?x{1}> loc("b"),
                    %out: memref<?x?x?x{1}> loc("out"),
                    %accumulate: i1 loc("accumulate"))
    attributes {{precision = "{2}"} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = memref.dim %out, %c1 : memref<?x?x?x{1}>
  %columns = memref.dim %out, %c2 : memref<?x?x?x{1}>
  %depth = memref.dim %a, %c2 : memref<?x?x?x{1}>
  %element = arith.index_cast %item : i64 to index
  %line = arith.divui %element, %columns : index
  %column = arith.remui %element, %columns : index
  %batch = arith.divui %line, %rows : index
  %row = arith.remui %line, %rows : index

  %zero = arith.constant 0.0 : {1}
  %old = memref.load %out[%batch, %row, %column] : memref<?x?x?x{1}>
  %start = arith.select %accumulate, %old, %zero : {1}
  %total = scf.for %k = %c0 to %depth step %c1 iter_args(%sum = %start) -> {1} {{
    %x = memref.load %a[%batch, %row, %k] : memref<?x?x?x{1}>
    %y = memref.load %b[%batch, %k, %column] : memref<?x?x?x{1}>
    %term = arith.mulf %x, %y : {1}
    %next = arith.addf %sum, %term : {1}
    scf.yield %next : {1}
  }
  memref.store %total, %out[%batch, %row, %column] : memref<?x?x?x{1}>
  kybos.return
}
)";

namespace {

struct Variant {
  Variant(Type type, bool isFast) : dtype(toDType(type)), isFast(isFast) {}
  explicit Variant(MatmulOp product)
      : Variant(product.getOut().getType(), product.getFast()) {}

  std::string name() const {
    return kybos::matmulKernelName(dtype, isFast ? kybos::Precision::Fast
                                                 : kybos::Precision::Exact);
  }
  std::string source() const {
    return llvm::formatv(kernelSource, name(), StringRef(toString(dtype)),
                         isFast ? "fast" : "exact");
  }

  kybos::DType dtype;
  bool isFast;
};

struct OutlineMatmulsPass
    : kybos::ir::impl::OutlineMatmulsBase<OutlineMatmulsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto symbol : module.getOps<SymbolOpInterface>())
      if (symbol.getName().starts_with(kybos::matmulPrefix)) {
        symbol.emitError("names that start with '")
            << StringRef(kybos::matmulPrefix)
            << "' are kept for the kernels of matrix products";
        return signalPassFailure();
      }

    std::set<std::string> sources;
    module.walk([&](Operation *op) {
      if (auto product = dyn_cast<MatmulOp>(op))
        sources.insert(Variant(product).source());
      if (auto declaration = dyn_cast<DeclareMatmulOp>(op)) {
        sources.insert(
            Variant(declaration.getElementType(), declaration.getFast())
                .source());
        op->erase();
      }
    });
    if (sources.empty())
      return markAllAnalysesPreserved();
    for (const std::string &source : sources) {
      auto parsed =
          parseSourceString<ModuleOp>(source, &getContext(), "<matmul>");
      if (!parsed)
        return signalPassFailure();
      parsed->getBody()->front().moveBefore(module.getBody(),
                                            module.getBody()->end());
    }
  }
};

} // namespace

std::string kybos::ir::getMatmulKernelName(MatmulOp product) {
  return Variant(product).name();
}

#include "Limits.h"

#include "kybos/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>

using namespace mlir;

namespace kybos::ir::rules {
namespace {

/// Evaluates a formula with x at one of the infinities.
struct Evaluator {
  bool isPositive;
  Value x;

  /// NaN if the value is not such a formula.
  double evaluate(Value value, int depth);
};

} // namespace

static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
/// It stands for infinity, so that exp(x) / (1 + exp(x)) is 1.
static constexpr double huge = 1e100;
/// This bounds the work on a formula whose parts are shared.
static constexpr int maxDepth = 8;

double Evaluator::evaluate(Value value, int depth) {
  if (APFloat number(0.0); matchPattern(value, m_ConstantFloat(&number)))
    return number.convertToDouble();
  Operation *op = value.getDefiningOp();
  if (!op || depth == maxDepth)
    return unknown;
  auto at = [&](unsigned operand) {
    return evaluate(op->getOperand(operand), depth + 1);
  };
  auto ends = [&](double left, double right) {
    if (!x)
      x = op->getOperand(0);
    if (x != op->getOperand(0))
      return unknown;
    return isPositive ? right : left;
  };
  return llvm::TypeSwitch<Operation *, double>(op)
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return at(0); })
      .Case([&](arith::NegFOp) { return -at(0); })
      .Case([&](arith::AddFOp) { return at(0) + at(1); })
      .Case([&](arith::SubFOp) { return at(0) - at(1); })
      .Case([&](arith::MulFOp) { return at(0) * at(1); })
      .Case([&](arith::DivFOp) { return at(0) / at(1); })
      .Case([&](math::ExpOp) { return ends(0, huge); })
      .Case([&](math::ExpM1Op) { return ends(-1, huge); })
      .Case([&](math::ErfcOp) { return ends(2, 0); })
      .Case<math::TanhOp, math::ErfOp>([&](auto) { return ends(-1, 1); })
      .Case<NdtrOp, ExpitOp>([&](auto) { return ends(0, 1); })
      .Default([](Operation *) { return unknown; });
}

SmallVector<double, 2> findLimits(Value value) {
  SmallVector<double, 2> limits;
  for (bool isPositive : {false, true}) {
    double limit = Evaluator{isPositive, {}}.evaluate(value, 0);
    if (!std::isnan(limit))
      limits.push_back(std::abs(limit) * huge < 2 ? 0 : limit);
  }
  return limits;
}

} // namespace kybos::ir::rules

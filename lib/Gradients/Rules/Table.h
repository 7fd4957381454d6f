// What the tables of rules are written in.

#ifndef KYBOS_LIB_GRADIENTS_RULES_TABLE_H
#define KYBOS_LIB_GRADIENTS_RULES_TABLE_H

#include "../Rules.h"

namespace kybos::ir::rules {

/// Where a derivative is taken.
struct Point {
  mlir::Operation *op;
  /// The operands, or a draw's parameters.
  llvm::ArrayRef<Expr> in;
  Expr out;
  /// The stream that a draw took.
  Expr stream;

  Expr operator[](size_t number) const { return in[number]; }
};

using At = const Point &;

/// The rule for one operand: a formula, or the reason why there is none.
class Rule {
public:
  Rule(Dependence dependence) : dependence(dependence) {}
  /// A formula gives a `Partial`, or just a factor that is never singular.
  template <std::invocable<At> Formula>
  Rule(Formula build)
      : dependence(Dependence::Smooth),
        formula([build](At point) { return Partial{build(point)}; }) {}

  Dependence dependence;
  std::function<Partial(At)> formula;
  bool isImplicit = false;
};

/// Marks a draw's rule that keeps the quantile, which its sampler does not.
inline Rule implicit(Rule rule) {
  rule.isImplicit = true;
  return rule;
}

inline Partial singular(Expr factor, Expr gate = {}) {
  return {factor, gate, true};
}

/// One rule for each operand of the op with this name, or none.
llvm::ArrayRef<Rule> findOpRules(llvm::StringRef name);

struct ParameterRules {
  /// Of the sample. A discrete distribution has `Dependence::Scored` here.
  Rule pathwise;
  /// Of the logarithm of its density or chance, from values in f64.
  Rule score;
};

/// One entry for each parameter of the distribution with this name, or none.
llvm::ArrayRef<ParameterRules> findDrawRules(llvm::StringRef name);

} // namespace kybos::ir::rules

#endif // KYBOS_LIB_GRADIENTS_RULES_TABLE_H

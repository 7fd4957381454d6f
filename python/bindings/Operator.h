// A kernel's `map`, or its vector-Jacobian product, over the buffers of another
// framework. It needs no Python, so XLA can call it.

#ifndef KYBOS_PYTHON_OPERATOR_H
#define KYBOS_PYTHON_OPERATOR_H

#include "kybos/Runtime/Kernel.h"

namespace kybos::python {

/// Every array has as many leading axes as the key has before its last. They
/// make a batch of calls, and an input with the extent 1 there serves all.
struct OperatorCall {
  Items items;
  Device device;
  /// The seed and the stream: two i64, or two or four u32 with the high word
  /// first.
  Array key;
  /// One for each parameter, and then a product's cotangents. A scalar is an
  /// array of no axes, or else its bytes.
  std::vector<Array> operands;
  /// The results, or a product's gradients.
  std::vector<Array> outputs;
};

class Operator {
public:
  /// The arrays of an elementwise kernel have one element for each item, or one
  /// for all. TypeError for a kernel that writes an argument or gives nothing.
  Operator(Kernel kernel, bool isElementwise, Engine engine);
  /// Takes a cotangent for each of `results`, and gives a gradient for each of
  /// `inputs`. That of an elementwise array has an element for each item.
  Operator product(std::vector<size_t> inputs,
                   const std::vector<size_t> &results) const;

  const Signature &signature() const { return kernel.signature(); }
  /// A digest of all that decides what it computes, the same in any process.
  const std::string &name() const { return digest; }
  /// Nothing for a gradient that is an exact sum, which may be f32 or f64.
  std::vector<std::optional<DType>> gradientTypes() const;
  /// Whether it is a product to which a discrete draw adds its score.
  bool hasScores() const;

  /// Returns when the outputs are written.
  void run(const OperatorCall &call) const;

private:
  /// A batch as one call, if an element's result cannot depend on its position.
  std::optional<OperatorCall> mergeBatch(const OperatorCall &call) const;
  Arguments argumentsOf(const OperatorCall &call) const;
  void runProduct(const Kernel &made, const OperatorCall &call,
                  Arguments arguments, const LaunchOptions &options) const;
  /// Null if the product returns that input's gradient.
  const Parameter *findGradient(const Kernel &made, size_t input) const;

  Kernel kernel;
  bool isElementwise;
  Engine engine;
  std::string digest;
  std::optional<Kernel> pullback;
  std::vector<size_t> inputs;
};

/// Lets XLA's handlers find an operator by its name, for as long as the process
/// lives: a compiled program may hold that name.
void publish(const Operator &op);
const Operator *findOperator(std::string_view name);

} // namespace kybos::python

#endif // KYBOS_PYTHON_OPERATOR_H

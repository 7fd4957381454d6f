#include "kybos/Jit/Random.h"

#include "Builtins.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/SmallFills.h"

namespace kybos {

/// kybos-outline-fills builds the kernel, from a declaration of its signature.
static Program compileFill(const FillSignature &signature) {
  return getBuiltin(signature.kernelName(), [&] {
    std::string operands;
    for (FillSignature::Operand operand : signature.operands) {
      std::string type = mlirType(operand.dtype);
      operands += (operands.empty() ? "" : ", ") +
                  (operand.isArray ? "memref<?x" + type + ">" : type);
    }
    return "kybos.declare_fill \"" + std::string(signature.distribution->name) +
           "\" : (" + operands + ") -> " + mlirType(signature.dtype);
  });
}

Event fill(Generator &generator, std::string_view distribution,
           Arguments parameters, const Array &out, const FillOptions &options) {
  return fill(compileFill, generator, distribution, std::move(parameters), out,
              options);
}

Array sample(Generator &generator, std::string_view distribution,
             Arguments parameters, Shape shape, DType dtype,
             const FillOptions &options) {
  Queue queue = findQueue(parameters, options.on);
  FillPrograms programs = compileFill;
  if (std::optional<Array> small =
          detail::trySample(generator,
                            {getDistribution(distribution), parameters, dtype,
                             options.endpoint, &programs},
                            shape, queue))
    return *small;
  Array out = Array::empty(std::move(shape), dtype, queue);
  fill(generator, distribution, std::move(parameters), out, options);
  return out;
}

Scalar sampleOne(Generator &generator, std::string_view distribution,
                 Arguments parameters, DType dtype, bool endpoint) {
  FillPrograms programs = compileFill;
  if (std::optional<Scalar> one = detail::trySampleOne(
          generator, {getDistribution(distribution), parameters, dtype,
                      endpoint, &programs}))
    return *one;
  return sampleOne(programs, generator, distribution, std::move(parameters),
                   dtype, endpoint);
}

static constexpr std::string_view permutationText =
#include "Permutation.mlir.inc"
    ;

Array slice(const Permutation &permutation, int64_t first, int64_t count,
            int64_t step, const Placement &on) {
  for (Int128 index : {Int128{first}, first + (count - Int128{1}) * step})
    if (count > 0 && (index < 0 || index >= permutation.size()))
      throw IndexError("the slice is out of range for a permutation of " +
                       std::to_string(permutation.size()));
  Stream key = permutation.key();
  return getBuiltin("permutation", permutationText)
      .kernel("permutation")
      .map(count,
           {first, step, permutation.size(), static_cast<int64_t>(key.seed),
            static_cast<int64_t>(key.stream)},
           {.on = on})
      .front();
}

static constexpr std::string_view takeText =
#include "Take.mlir.inc"
    ;

static Array packed(const Array &array, const Queue &queue) {
  return array.isContiguous() ? array : array.copy(queue);
}

static Array takeRows(const Array &array, const Array &indices,
                      const Queue &queue) {
  Shape shape = array.shape();
  int64_t width = 1;
  for (size_t axis = 1; axis < shape.size(); ++axis)
    width *= shape[axis];
  Array rows = array.rank() == 1
                   ? array.insertAxis(1)
                   : packed(array, queue).reshape({shape[0], width});
  // Integers move a float's bits unchanged, and on a device without f64 too.
  size_t bytes = sizeOf(array.dtype());
  DType bits = bytes == 1   ? DType::I8
               : bytes == 2 ? DType::I16
               : bytes == 4 ? DType::I32
                            : DType::I64;
  shape[0] = indices.size();
  int64_t items = 0;
  if (__builtin_mul_overflow(shape[0], width, &items))
    throw OutOfMemoryError("the elements to take are larger than any memory");
  return getBuiltin("take." + mlirType(bits), takeText, bits)
      .kernel("take")
      .map(items, {rows.reinterpret(bits), indices}, {.on = queue})
      .front()
      .reinterpret(array.dtype())
      .reshape(shape);
}

Array take(const Array &array, const Array &indices, size_t axis,
           const Placement &on) {
  Array swapped = array.swapAxes(0, axis);
  Queue queue = findQueue({array, indices}, on);
  Array rows = takeRows(
      swapped, packed(indices, queue).reshape({indices.size()}), queue);
  Shape shape = array.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(),
               indices.shape().end());
  return packed(rows.swapAxes(0, axis), queue).reshape(shape);
}

} // namespace kybos

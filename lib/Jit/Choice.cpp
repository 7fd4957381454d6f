// Choosing from a range or an array. A shuffle chooses all of it, without
// replacement.

#include "Builtins.h"
#include "kybos/Jit/Random.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Weights.h"

namespace kybos {
namespace {

constexpr std::string_view holderText =
#include "Holder.mlir.inc"
    ;

/// Refuses what no array's shape can be, and allocates nothing.
int64_t sizeOfShape(const Shape &shape) {
  int64_t any = 0;
  return Array::wrap(&any, {}, DType::I64).broadcastTo(shape).size();
}

/// A checked choice of indices.
class Chooser {
public:
  Chooser(int64_t population, Shape shape, const ChoiceOptions &options)
      : population(population), count(sizeOfShape(shape)),
        shape(std::move(shape)), replace(options.replace) {
    if (population < 0)
      refuse("`a` is negative: " + std::to_string(population));
    if (population == 0 && count != 0)
      refuse("`a` is empty");
    if (options.p && (population != 0 || options.p->size() != 0))
      weights.emplace(*options.p, population);
    int64_t possible = weights ? weights->possibleCount() : population;
    if (!replace && count > possible)
      refuse("`size` asks for " + std::to_string(count) +
             " elements without replacement, but " +
             (possible < population ? "`p` gives a chance to " : "`a` has ") +
             "only " + std::to_string(possible));
  }

  /// Advances only once `use(indices)` has returned. If another thread has
  /// drawn meanwhile, the indices are drawn again.
  template <typename Use>
  Array draw(Generator &generator, const Queue &queue, Use use) const {
    GeneratorState seen = generator.getState();
    Array result = use(indicesFrom(seen, queue).reshape(shape));
    GeneratorState taken = generator.reserve(replace   ? count
                                             : weights ? population
                                                       : 1);
    return taken == seen ? result
                         : use(indicesFrom(taken, queue).reshape(shape));
  }

private:
  [[noreturn]] static void refuse(const std::string &problem) {
    throw ValueError("choice: " + problem);
  }

  Array indicesFrom(const GeneratorState &state, const Queue &queue) const {
    Generator generator(state);
    auto below = [&](int64_t bound) {
      return sample(generator, "integers", {int64_t{0}, bound}, {count},
                    DType::I64, {queue});
    };
    if (count == 0)
      return Array::empty({0}, DType::I64, queue);
    if (!weights)
      return replace ? below(population)
                     : slice({population, state}, 0, count, 1, queue);
    if (!replace) {
      Array times = sample(generator, "exponential", {}, {population},
                           DType::F64, {hostQueue()});
      return Array::from(weights->race(times.toVector<double>(), count), queue);
    }
    std::vector<int64_t> ends = weights->ticketEnds();
    return getBuiltin("holder", holderText)
        .kernel("holder")
        .map(count, {below(ends.back()), Array::from(ends, queue)},
             {.on = queue})
        .front();
  }

  int64_t population;
  int64_t count;
  Shape shape;
  bool replace;
  std::optional<Weights> weights;
};

int64_t extentOf(const Array &array, size_t axis) {
  return array.swapAxes(0, axis).shape().front();
}

} // namespace

Array choice(Generator &generator, int64_t population, Shape shape,
             const ChoiceOptions &options) {
  return Chooser(population, std::move(shape), options)
      .draw(generator, options.on.queueOrCurrent(), std::identity());
}

Array choice(Generator &generator, const Array &array, Shape shape, size_t axis,
             const ChoiceOptions &options) {
  Chooser chooser(extentOf(array, axis), std::move(shape), options);
  Queue queue = findQueue({array}, options.on);
  Array source = array.isHostOperand() ? array : array.to(queue);
  return chooser.draw(generator, queue, [&](const Array &indices) {
    return take(source, indices, axis, queue);
  });
}

Array permutation(Generator &generator, int64_t size, const Placement &on) {
  if (size < 0)
    throw ValueError("permutation: `x` is negative: " + std::to_string(size));
  return choice(generator, size, {size}, {.replace = false, .on = on});
}

Array permutation(Generator &generator, const Array &array, size_t axis,
                  const Placement &on) {
  return choice(generator, array, {extentOf(array, axis)}, axis,
                {.replace = false, .on = on});
}

void shuffle(Generator &generator, const Array &array, size_t axis) {
  if (array.isReadOnly())
    throw ValueError("shuffle: `x` is read-only");
  array.copyFrom(permutation(generator, array, axis));
}

} // namespace kybos

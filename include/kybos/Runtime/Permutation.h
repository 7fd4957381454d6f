// A shuffle of range(n) in constant memory, as docs/streams.md defines it.

#ifndef KYBOS_RUNTIME_PERMUTATION_H
#define KYBOS_RUNTIME_PERMUTATION_H

#include "kybos/Runtime/Feistel.h"
#include "kybos/Runtime/Generator.h"

namespace kybos {

/// A value, which any thread may use. Its members compute on the host;
/// kybos/Jit/Random.h computes a slice on a device.
class Permutation {
public:
  /// What `Generator(seed)` draws first. ValueError if `size` is negative.
  Permutation(int64_t size, uint64_t seed)
      : Permutation(size, GeneratorState{seed}) {}
  /// What a generator in this state draws.
  Permutation(int64_t size, const GeneratorState &state);
  /// Advances the generator by 1.
  static Permutation draw(int64_t size, Generator &generator);

  int64_t size() const { return count; }
  /// IndexError out of range. A negative index counts from the end.
  int64_t operator[](int64_t index) const;
  /// The inverse. ValueError if the value is not in the range.
  int64_t indexOf(int64_t value) const;

  /// What `kybos.permute` takes.
  Stream key() const { return keys; }

  bool operator==(const Permutation &) const = default;

private:
  uint64_t walk(uint64_t from, bool isInverse) const;

  int64_t count;
  Stream keys;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_PERMUTATION_H

// The host side of random numbers: a place in a stream.

#ifndef KYBOS_RUNTIME_GENERATOR_H
#define KYBOS_RUNTIME_GENERATOR_H

#include "kybos/Runtime/Philox.h"
#include "kybos/Runtime/Replicates.h"

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace kybos {

struct GeneratorState {
  uint64_t seed = 0;
  uint64_t stream = 0;
  uint64_t position = 0;
  /// How many children have been spawned.
  uint64_t children = 0;
  Engine engine = Engine::Philox;
  /// Of Sobol points, and 0 for any other engine.
  uint32_t replicates = 0;

  /// What a launch from this state passes to its kernel.
  constexpr Stream launchStream() const {
    Stream own = Stream{seed, stream}.derive(streamTag::launch).child(position);
    if (engine == Engine::Sobol)
      own.stream = uint64_t{replicates - 1} << sobolItemBits;
    return own;
  }

  /// ValueError unless the replicates suit the engine.
  void check() const;
  /// ValueError for Sobol points, which only a kernel's items can draw.
  void checkHostDraws() const;

  std::vector<std::byte> serialize() const;
  /// ValueError if the bytes are damaged or of a newer stream version.
  static GeneratorState parse(std::span<const std::byte> bytes);

  bool operator==(const GeneratorState &) const = default;
};

/// Copies share one state, which any thread may use; `clone` makes another.
/// It satisfies std::uniform_random_bit_generator.
class Generator {
public:
  /// Seeded by the operating system.
  Generator();
  explicit Generator(uint64_t seed, uint64_t stream = 0,
                     Engine engine = Engine::Philox);
  explicit Generator(const GeneratorState &state);
  static Generator sobol(uint64_t seed, uint32_t replicates);

  GeneratorState getState() const;
  /// The engine is part of the state.
  void setState(const GeneratorState &state);
  Engine engine() const { return getState().engine; }
  /// Starts again from this seed, with the same engine.
  Generator &manualSeed(uint64_t seed);
  uint64_t initialSeed() const { return getState().seed; }

  /// Advances by `count` and returns the state from before, atomically.
  /// OverflowError, with nothing changed, if the position would reach 2^64.
  GeneratorState reserve(uint64_t count);
  /// For a caller that has chosen code for an engine: ValueError, with nothing
  /// changed, if the generator's is no longer that one.
  GeneratorState reserve(uint64_t count, Engine engine);
  Generator &advance(uint64_t count);

  Generator clone() const { return Generator(getState()); }
  /// New children at each call.
  std::vector<Generator> spawn(size_t count);
  /// Depends on the seed, the stream and `value`, and changes nothing.
  Generator foldIn(uint64_t value) const;

  using result_type = uint32_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT32_MAX; }
  /// The next word of `bits`.
  result_type operator()();

private:
  std::shared_ptr<GeneratorState> state;
};

/// What a launch without a generator uses. In a forked process it moves to a
/// stream of its own.
Generator defaultGenerator();
void manualSeed(uint64_t seed);
/// Returns the one before.
Generator exchangeDefaultGenerator(Generator replacement);
/// The default that the next forked child would get, for a worker that starts
/// in another way.
GeneratorState takeWorkerState();

} // namespace kybos

#endif // KYBOS_RUNTIME_GENERATOR_H

#include "kybos/Runtime/Generator.h"

#include "Support/Bytes.h"
#include "Support/Text.h"
#include "Threads/Published.h"
#include "kybos/Runtime/Sfc64.h"

#include <atomic>
#include <random>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Version 2 adds the engine. A Philox state is still written in version 1,
/// which every release reads.
constexpr Format stateFormat{"\x89KYRNG\r\n", 2, "generator state"};
constexpr Format philoxStateFormat{stateFormat.magic, 1, stateFormat.noun};

/// The start of another stream under the same engine.
GeneratorState restart(const GeneratorState &state, Stream stream) {
  return {stream.seed, stream.stream, 0, 0, state.engine, state.replicates};
}

/// Word `position` of the 32-bit `bits` of a fill under sfc64.
uint32_t sfc64Word(Stream generator, uint64_t position) {
  sfc64::Place place = sfc64::placeOf(position);
  Stream runs = generator.derive(streamTag::runs);
  sfc64::State run({runs.seed, runs.stream + place.run});
  for (uint64_t skipped = 0; skipped < place.row / 2; ++skipped)
    run.next();
  return static_cast<uint32_t>(run.next() >> 32 * (place.row % 2));
}

uint64_t seedFromSystem() {
  std::random_device source;
  return uint64_t{source()} << 32 | source();
}

GeneratorState childOf(const GeneratorState &parent, uint32_t tag,
                       uint64_t index) {
  return restart(parent,
                 Stream{parent.seed, parent.stream}.derive(tag).child(index));
}

/// Gives the state from before.
GeneratorState advanceLocked(GeneratorState &state, uint64_t count) {
  GeneratorState before = state;
  if (count > UINT64_MAX - before.position)
    throw OverflowError(concat("a generator at position ", before.position,
                               " cannot advance by ", count,
                               ": positions end below 2^64"));
  state.position += count;
  return before;
}

constinit Immortal<Published<Generator>> theDefault;
/// Since the default generator was seeded.
constinit std::atomic<uint64_t> forkCount{0};
constinit thread_local uint64_t thisFork = 0;

void moveDefaultToOwnStream() {
  if (auto shared = theDefault->get()) {
    Generator generator = *shared;
    generator.setState(
        childOf(generator.getState(), streamTag::fork, thisFork));
  }
}

const OnFork onFork(ForkStep::DefaultGenerator,
                    {.before = [] { thisFork = forkCount++; },
                     .inChild = moveDefaultToOwnStream});

} // namespace

void GeneratorState::check() const { checkReplicates(engine, replicates); }

void GeneratorState::checkHostDraws() const {
  if (engine == Engine::Sobol)
    throw ValueError("Sobol points belong to a kernel's items; use "
                     "Generator(seed) for draws outside kernels");
}

std::vector<std::byte> GeneratorState::serialize() const {
  ByteWriter writer;
  for (uint64_t field : {seed, stream, position, children})
    writer.put(field);
  if (engine == Engine::Philox)
    return writer.seal(philoxStateFormat);
  writer.put(engine);
  writer.put(replicates);
  return writer.seal(stateFormat);
}

GeneratorState GeneratorState::parse(std::span<const std::byte> bytes) {
  ByteReader reader(stateFormat, bytes);
  GeneratorState state;
  for (uint64_t *field :
       {&state.seed, &state.stream, &state.position, &state.children})
    *field = reader.get<uint64_t>();
  if (reader.version() > philoxStateFormat.version) {
    state.engine = reader.getEnum(Engine::Sobol);
    reader.require(state.engine != Engine::Philox,
                   "its engine does not fit its version");
    state.replicates = reader.get<uint32_t>();
  }
  reader.finish();
  state.check();
  return state;
}

Generator::Generator() : Generator(seedFromSystem()) {}

Generator::Generator(uint64_t seed, uint64_t stream, Engine engine)
    : Generator({seed, stream, 0, 0, engine,
                 engine == Engine::Sobol ? defaultReplicates : 0}) {}

Generator::Generator(const GeneratorState &state)
    : state(std::make_shared<GeneratorState>(state)) {
  state.check();
}

Generator Generator::sobol(uint64_t seed, uint32_t replicates) {
  return Generator({seed, 0, 0, 0, Engine::Sobol, replicates});
}

GeneratorState Generator::getState() const {
  std::lock_guard lock(mutexFor(state.get()));
  return *state;
}

void Generator::setState(const GeneratorState &replacement) {
  replacement.check();
  if (auto shared = theDefault->get(); shared && shared->state == state)
    forkCount = 0;
  std::lock_guard lock(mutexFor(state.get()));
  *state = replacement;
}

Generator &Generator::manualSeed(uint64_t seed) {
  setState(restart(getState(), {seed, 0}));
  return *this;
}

GeneratorState Generator::reserve(uint64_t count) {
  std::lock_guard lock(mutexFor(state.get()));
  return advanceLocked(*state, count);
}

GeneratorState Generator::reserve(uint64_t count, Engine engine) {
  std::lock_guard lock(mutexFor(state.get()));
  if (state->engine != engine)
    throw ValueError("another thread changed the generator's engine during "
                     "this call");
  return advanceLocked(*state, count);
}

Generator &Generator::advance(uint64_t count) {
  reserve(count);
  return *this;
}

std::vector<Generator> Generator::spawn(size_t count) {
  std::vector<Generator> children;
  if (count > children.max_size())
    throw OverflowError(concat("cannot spawn ", count, " generators at once"));
  children.reserve(count);
  GeneratorState before;
  {
    std::lock_guard lock(mutexFor(state.get()));
    before = *state;
    if (count > UINT64_MAX - before.children)
      throw OverflowError("a generator has fewer than 2^64 children");
    state->children += count;
  }
  for (size_t i = 0; i < count; ++i)
    children.emplace_back(
        childOf(before, streamTag::spawn, before.children + i));
  return children;
}

Generator Generator::foldIn(uint64_t value) const {
  return Generator(childOf(getState(), streamTag::foldIn, value));
}

Generator::result_type Generator::operator()() {
  GeneratorState before;
  {
    std::lock_guard lock(mutexFor(state.get()));
    state->checkHostDraws();
    before = advanceLocked(*state, 1);
  }
  Stream own{before.seed, before.stream};
  return before.engine == Engine::Sfc64 ? sfc64Word(own, before.position)
                                        : own.word(before.position);
}

Generator kybos::defaultGenerator() {
  return *theDefault->getOrMake([] { return Generator(); });
}

Generator kybos::exchangeDefaultGenerator(Generator replacement) {
  Generator before = defaultGenerator();
  theDefault->set(std::move(replacement));
  return before;
}

GeneratorState kybos::takeWorkerState() {
  return childOf(defaultGenerator().getState(), streamTag::fork, forkCount++);
}

void kybos::manualSeed(uint64_t seed) { defaultGenerator().manualSeed(seed); }

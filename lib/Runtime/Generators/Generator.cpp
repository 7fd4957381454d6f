#include "kybos/Runtime/Generator.h"

#include "Support/Bytes.h"
#include "Support/Text.h"
#include "Threads/Published.h"

#include <atomic>
#include <random>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format stateFormat{"\x89KYRNG\r\n", streamVersion, "generator state"};

uint64_t seedFromSystem() {
  std::random_device source;
  return uint64_t{source()} << 32 | source();
}

GeneratorState childOf(const GeneratorState &parent, uint32_t tag,
                       uint64_t index) {
  Stream child = Stream{parent.seed, parent.stream}.derive(tag).child(index);
  return {child.seed, child.stream};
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

std::vector<std::byte> GeneratorState::serialize() const {
  ByteWriter writer;
  for (uint64_t field : {seed, stream, position, children})
    writer.put(field);
  return writer.seal(stateFormat);
}

GeneratorState GeneratorState::parse(std::span<const std::byte> bytes) {
  ByteReader reader(stateFormat, bytes);
  GeneratorState state;
  for (uint64_t *field :
       {&state.seed, &state.stream, &state.position, &state.children})
    *field = reader.get<uint64_t>();
  reader.finish();
  return state;
}

Generator::Generator() : Generator(seedFromSystem()) {}

Generator::Generator(uint64_t seed, uint64_t stream)
    : Generator(GeneratorState{seed, stream}) {}

Generator::Generator(const GeneratorState &state)
    : state(std::make_shared<GeneratorState>(state)) {}

GeneratorState Generator::getState() const {
  std::lock_guard lock(mutexFor(state.get()));
  return *state;
}

void Generator::setState(const GeneratorState &replacement) {
  if (auto shared = theDefault->get(); shared && shared->state == state)
    forkCount = 0;
  std::lock_guard lock(mutexFor(state.get()));
  *state = replacement;
}

Generator &Generator::manualSeed(uint64_t seed) {
  setState({seed});
  return *this;
}

GeneratorState Generator::reserve(uint64_t count) {
  std::lock_guard lock(mutexFor(state.get()));
  GeneratorState before = *state;
  if (count > UINT64_MAX - before.position)
    throw OverflowError(concat("a generator at position ", before.position,
                               " cannot advance by ", count,
                               ": positions end below 2^64"));
  state->position += count;
  return before;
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
  GeneratorState before = reserve(1);
  return Stream{before.seed, before.stream}.word(before.position);
}

Generator kybos::defaultGenerator() {
  return *theDefault->getOrMake([] { return Generator(); });
}

Generator kybos::exchangeDefaultGenerator(Generator replacement) {
  Generator before = defaultGenerator();
  theDefault->set(std::move(replacement));
  return before;
}

void kybos::manualSeed(uint64_t seed) { defaultGenerator().manualSeed(seed); }

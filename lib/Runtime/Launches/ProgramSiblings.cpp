#include "Launches/ProgramSiblings.h"

#include "Launches/ProgramState.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

/// A name finds the first kernel that has it, so those of the engine go first.
static Program makeSibling(const Program &program, Engine engine) {
  std::vector<CompiledFunction> kernels = program.artifact().kernels;
  for (const Kernel &kernel : program.kernels()) {
    Signature wanted = kernel.signature();
    wanted.engine = engine;
    auto isWanted = [&](const CompiledFunction &function) {
      return function.signature.name == wanted.name &&
             function.signature.engine == engine;
    };
    if (dependsOnEngine(wanted) && std::ranges::none_of(kernels, isWanted))
      kernels.push_back({wanted});
  }
  std::ranges::partition(kernels, [&](const CompiledFunction &function) {
    return function.signature.engine == engine;
  });
  Source source = program.source();
  source.engine = engine;
  Program sibling({std::move(kernels)}, std::move(source));
  Access::state(sibling).id = program.id();
  return sibling;
}

Kernel kybos::forEngine(const Kernel &kernel, Engine engine) {
  const Signature &signature = kernel.signature();
  if (signature.engine == engine || !dependsOnEngine(signature))
    return kernel;
  const Program &program = kernel.program();
  return Access::state(program)
      .siblings.at(static_cast<size_t>(engine))
      .getOrMake([&] { return makeSibling(program, engine); })
      ->kernel(signature.name);
}

static Generator generatorOf(const LaunchOptions &options) {
  const auto *given = std::get_if<Generator>(&options.generator);
  return given ? *given : defaultGenerator();
}

GeneratorState detail::peekState(const Kernel &kernel,
                                 const LaunchOptions &options) {
  if (!kernel.signature().takesRng)
    return {};
  const auto *state = std::get_if<GeneratorState>(&options.generator);
  if (!state)
    return generatorOf(options).getState();
  state->check();
  return *state;
}

Kernel detail::forState(const Kernel &kernel, Items items,
                        const GeneratorState &seen) {
  if (seen.engine == Engine::Sobol &&
      Int128{items.first} + items.count > Int128{1} << sobolItemBits)
    throw ValueError(
        concat("the items of Sobol points must end by 2^", sobolItemBits));
  return kernel.signature().takesRng ? forEngine(kernel, seen.engine) : kernel;
}

Stream detail::takeStream(const GeneratorState &seen,
                          const LaunchOptions &options) {
  if (std::holds_alternative<GeneratorState>(options.generator))
    return seen.launchStream();
  GeneratorState taken = generatorOf(options).reserve(1, seen.engine);
  // The launch has already shaped its estimates by these.
  taken.replicates = seen.replicates;
  return taken.launchStream();
}

std::string detail::explainLackOfCode(const Kernel &kernel) {
  std::vector<std::string_view> others;
  for (const CompiledFunction &function : kernel.program().artifact().kernels)
    if (function.signature.name == kernel.name() && !function.codes.empty())
      others.push_back(toString(function.signature.engine));
  if (others.empty())
    return "the program has no compiled code";
  std::string_view engine = toString(kernel.signature().engine);
  return concat("the program has code for the engine ", join(others),
                ", but the generator's is ", engine,
                "; compile it with `--engine ", engine, "`");
}

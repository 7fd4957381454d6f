#include "Launches/ProgramState.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Kernel.h"
#include "kybos/Runtime/Probe.h"

#include <set>

using namespace kybos;
using namespace kybos::detail;

/// Keeps the size of any number of rows in a chunk far from overflow.
static constexpr int64_t maxRowLength = int64_t{1} << 24;

static void checkSignatures(const Artifact &artifact) {
  std::set<std::pair<std::string_view, Engine>> names;
  for (const CompiledFunction &kernel : artifact.kernels) {
    const Signature &signature = kernel.signature;
    if (!names.emplace(signature.name, signature.engine).second)
      throw ArtifactError(
          concat("the program has two kernels named `", signature.name, "`"));
    for (const Result &result : signature.results)
      if (int64_t length = result.length.value_or(1);
          length < 0 || length > maxRowLength)
        throw ArtifactError(concat("kernel `", signature.name,
                                   "` returns a row of length ", length,
                                   ", outside 0 to ", maxRowLength));
  }
}

Program::Program(Artifact artifact, Source source) {
  static constinit std::atomic<uint64_t> nextId{1};
  checkSignatures(artifact);
  state = std::make_shared<ProgramState>(
      ProgramState{std::move(artifact), std::move(source), nextId++});
  state->loaded.resize(state->artifact.kernels.size());
}

Program Program::load(const std::string &path) {
  return Program(parseArtifact(readFile(path), path), {path, ""});
}

const Artifact &Program::artifact() const { return state->artifact; }
const Source &Program::source() const { return state->source; }
uint64_t Program::id() const { return state->id; }

Kernel Program::kernel(std::string_view name) const {
  const std::vector<CompiledFunction> &all = artifact().kernels;
  for (size_t index = 0; index < all.size(); ++index)
    if (all[index].signature.name == name)
      return {*this, index};
  std::vector<std::string_view> names;
  for (const Kernel &kernel : kernels())
    names.push_back(kernel.name());
  throw ValueError(concat("the program has no kernel named `", name,
                          "`; it has ", names.empty() ? "none" : join(names)));
}

std::vector<Kernel> Program::kernels() const {
  std::vector<Kernel> all;
  std::set<std::string_view> seen;
  for (size_t index = 0; index < artifact().kernels.size(); ++index) {
    const std::string &name = artifact().kernels[index].signature.name;
    if (!name.starts_with(probePrefix) && seen.insert(name).second)
      all.push_back({*this, index});
  }
  return all;
}

const Signature &Kernel::signature() const {
  return owner.artifact().kernels[position].signature;
}

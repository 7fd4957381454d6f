#include "kybos/Jit/Jit.h"

#include "kybos/Jit/Rewriter.h"
#include "kybos/Process/InstallJit.h"
#include "kybos/Runtime/Cache.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/HostProgram.h"
#include "kybos/Runtime/Interruptible.h"
#include "kybos/Runtime/Narrowing.h"
#include "kybos/Runtime/NativeWidths.h"

#include <algorithm>

namespace kybos {

static std::atomic<uint64_t> compilations;
static std::atomic<uint64_t> cacheHits;

/// `function` is empty for the signatures. The source's name is in the key
/// because failure sites hold it. `compile` may outlive the call.
static Artifact loadOrCompile(const Source &source, std::string_view function,
                              std::string_view target,
                              std::function<Artifact()> compile) {
  CacheEntry entry({targetFingerprint(target), function, source.name,
                    source.engine ? toString(*source.engine) : "",
                    source.text});
  if (std::optional<Artifact> artifact = entry.load()) {
    ++cacheHits;
    return *artifact;
  }
  Artifact artifact = detail::computeInterruptibly(std::move(compile));
  ++compilations;
  entry.store(artifact);
  return artifact;
}

static Code getCode(const Source &source, const std::string &function,
                    std::string_view target) {
  auto compile = [source, function, target = std::string(target)] {
    Code code = compileFunction(source, function, target);
    return Artifact{{{code.signature.value_or(Signature{function}), {code}}}};
  };
  Artifact artifact =
      loadOrCompile(source, "@" + function, target, std::move(compile));
  return artifact.kernels.at(0).codes.at(0);
}

namespace {
class JitProvider : public detail::NarrowingProvider {
public:
  explicit JitProvider(std::string target) : target(std::move(target)) {}

  std::string name() const override { return "the JIT"; }

  Offer offer(const LaunchRequest &request) override {
    const Source &source = request.kernel.program().source();
    if (source.text.empty())
      return Decline{"the program has no source to compile"};
    return std::make_shared<const Code>(
        getCode(source, request.kernel.name(), target));
  }

  detail::NarrowCompiler narrowCompiler() const override {
    return [](const Kernel &kernel, const std::string &narrow) {
      return getCode(kernel.program().source(), kernel.name(), narrow);
    };
  }

private:
  std::string target;
};
} // namespace

static std::optional<std::string> findBestTarget(const Queue &queue) {
  auto best = std::ranges::find_first_of(queue.targets(), compilerTargets(), {},
                                         detail::fullTargetOf);
  if (best == queue.targets().end())
    return std::nullopt;
  return *best;
}

static std::shared_ptr<Provider> attachJit(const Queue &queue) {
  std::optional<std::string> target = findBestTarget(queue);
  return target ? std::make_shared<JitProvider>(*target) : nullptr;
}

Offer detail::compileRewritten(std::string text, const std::string &kernel,
                               const Queue &queue, Engine engine) {
  std::optional<std::string> target = findBestTarget(queue);
  if (!target)
    return Decline{"the JIT has no target for " +
                   queue.device().filterString()};
  Source source{"<rewritten " + kernel + ">", std::move(text), engine};
  return std::make_shared<const Code>(getCode(source, kernel, *target));
}

Program parseProgram(std::string text, std::string name) {
  detail::installJit(attachJit);
  Source source{std::move(name), std::move(text)};
  Artifact artifact = loadOrCompile(source, "", hostTarget(),
                                    [source] { return describe(source); });
  if (artifact.main)
    artifact.main->codes = {
        getCode(source, artifact.main->signature.name, hostTarget())};
  return Program(std::move(artifact), std::move(source));
}

Program openProgram(const std::string &path) {
  std::vector<std::byte> bytes =
      path == "-" ? readStandardInput() : readFile(path);
  std::string name = path == "-" ? "<stdin>" : path;
  if (looksLikeArtifact(bytes))
    return Program(parseArtifact(bytes, name), {name, ""});
  return parseProgram(
      {reinterpret_cast<const char *>(bytes.data()), bytes.size()}, name);
}

JitStatistics getJitStatistics() { return {compilations, cacheHits}; }

} // namespace kybos

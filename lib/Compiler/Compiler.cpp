#include "kybos/Compiler/Compiler.h"

#include "Signatures.h"
#include "Stages/Parts.h"
#include "Targets.h"
#include "Unit.h"
#include "kybos/Process/Fork.h"
#include "kybos/Runtime/Probe.h"
#include "kybos/Transforms/Engines.h"
#include "kybos/Transforms/Passes.h"

#include <set>

using namespace mlir;
using namespace kybos::ir;

namespace kybos {

static bool isNative(const Target *target) {
  return descriptorOf(Backend::Native).runs(target->name());
}

static void forEachFunction(Artifact &artifact,
                            function_ref<void(CompiledFunction &)> visit) {
  llvm::for_each(artifact.kernels, visit);
  if (artifact.main)
    visit(*artifact.main);
}

static Code compileOne(const Source &source, std::string_view name,
                       std::string_view target, Listing *listing) {
  detail::ForkDelay delay;
  const Target &backEnd = findTarget(target);
  Unit unit(source);
  Operation *function = unit.getModule().lookupSymbol(name);
  if (!isa_and_nonnull<FunctionOpInterface>(function) ||
      isKernel(function) == isHostTarget(target))
    throw ValueError(source.name + " has no " +
                     (isHostTarget(target) ? "host program @" : "kernel @") +
                     std::string(name));
  Code code = unit.compile(name, backEnd, listing);
  Artifact signatures = readSignatures(unit.getModule());
  forEachFunction(signatures, [&](const CompiledFunction &each) {
    if (each.signature.name == name)
      code.signature = each.signature;
  });
  return code;
}

static bool canUse(KernelOp kernel, const Target &target) {
  // A portable module no longer says.
  if (!kernel || !kernel.getBackends())
    return true;
  auto names = kernel.getBackends()->getAsValueRange<StringAttr>();
  return llvm::any_of(backends(), [&](Backend backend) {
    return descriptorOf(backend).runs(target.name()) &&
           llvm::is_contained(names, StringRef(toString(backend)));
  });
}

/// Leaves out the kernels that the artifact has for the same engine.
static void addKernels(Artifact &artifact, Unit &unit,
                       ArrayRef<const Target *> targets,
                       const std::optional<std::string> &only = {}) {
  std::set<std::pair<std::string, Engine>> present;
  for (const CompiledFunction &function : artifact.kernels)
    present.emplace(function.signature.name, function.signature.engine);
  for (CompiledFunction &function : readSignatures(unit.getModule()).kernels) {
    const std::string &name = function.signature.name;
    if ((only && name != *only) ||
        present.contains({name, function.signature.engine}))
      continue;
    auto kernel = unit.getModule().lookupSymbol<KernelOp>(name);
    for (const Target *target : targets)
      if (only || canUse(kernel, *target))
        function.codes.push_back(unit.compile(name, *target));
    artifact.kernels.push_back(std::move(function));
  }
}

std::vector<std::string> compilerTargets() {
  detail::ForkDelay delay;
  return kernelTargetNames();
}

Artifact describe(const Source &source) {
  detail::ForkDelay delay;
  return readSignatures(Unit(source).getModule());
}

Code compileFunction(const Source &source, std::string_view name,
                     std::string_view target) {
  return compileOne(source, name, target, nullptr);
}

Listing listStages(const Source &source, std::string_view name,
                   std::string_view target) {
  Listing listing;
  compileOne(source, name, target, &listing);
  return listing;
}

Artifact compile(const Source &source, const std::vector<std::string> &targets,
                 const std::vector<Engine> &engines) {
  detail::ForkDelay delay;
  return compileArtifact(source, targets, std::nullopt, engines);
}

Artifact ir::compileArtifact(const Source &source,
                             const std::vector<std::string> &targets,
                             const std::optional<std::string> &kernel,
                             const std::vector<Engine> &engines) {
  Source variant = source;
  if (!engines.empty())
    variant.engine = engines.front();
  Unit unit(variant);
  llvm::SetVector<const Target *> backEnds;
  std::set<std::string> hosts;
  for (const std::string &name : targets) {
    const Target &target = findTarget(name);
    if (!isHostTarget(name))
      backEnds.insert(&target);
    if (isHostTarget(name) || isNative(&target))
      hosts.insert(name.substr(0, name.find('-')) + "-host");
  }
  if (hosts.empty())
    hosts.insert(hostTarget());

  Artifact artifact;
  addKernels(artifact, unit, backEnds.getArrayRef(), kernel);
  std::set<Engine> others;
  if (!kernel)
    others = findCreatedEngines(unit.getModule());
  others.insert(engines.begin(), engines.end());
  for (Engine engine : others) {
    variant.engine = engine;
    Unit sibling(variant);
    addKernels(artifact, sibling, backEnds.getArrayRef(), kernel);
  }
  if (!kernel)
    artifact.main = readSignatures(unit.getModule()).main;
  backEnds.remove_if(isNative);
  if (!backEnds.empty()) {
    Unit probe(probeSource());
    addKernels(artifact, probe, backEnds.getArrayRef());
  }
  if (artifact.main)
    for (const std::string &host : hosts)
      artifact.main->codes.push_back(unit.compile(mainName, findTarget(host)));
  forEachFunction(artifact, [](CompiledFunction &function) {
    for (Code &code : function.codes)
      code.signature = function.signature;
  });
  return artifact;
}

} // namespace kybos

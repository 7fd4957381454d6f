#include "kybos/Compiler/Emit.h"

#include "../Signatures.h"
#include "../Stages/Parts.h"
#include "../Targets.h"
#include "../Unit.h"
#include "CInterface.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Process/Fork.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Distribution.h"
#include "kybos/Runtime/JournalAbi.h"
#include "kybos/Runtime/MatmulKernels.h"
#include "kybos/Target/LLVM/CodeGen.h"
#include "kybos/Target/SPIRV/SpirvTarget.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace kybos;
using namespace kybos::ir;

static bool canWrite(const Target &target, FileKind kind) {
  std::string name = target.name();
  if (kind == FileKind::Spirv || kind == FileKind::SpirvText)
    return name == kybos::abi::vulkanTarget || name == kybos::abi::openClTarget;
  if (name == kybos::abi::cudaTarget)
    return kind == FileKind::Ptx || kind == FileKind::Llvm;
  return kind != FileKind::Ptx && target.machine() && !isHostTarget(name);
}

static const Target &chooseTarget(FileKind kind, ArrayRef<std::string> names) {
  SmallVector<std::string> able;
  for (const Target *target : allTargets())
    if (canWrite(*target, kind))
      able.push_back(target->name());
  std::string choice = "; choose one of " + llvm::join(able, ", ");
  if (names.empty())
    throw ValueError("this kind of file needs a target" + choice);
  for (const std::string &name : names) {
    if (!canWrite(findTarget(name), kind))
      throw ValueError(name + " does not give this kind of file" + choice);
    // A header is the same for every CPU.
    if (name != names.front() && kind != FileKind::Header)
      throw ValueError("only an artifact can hold several targets, such as " +
                       names.front() + " and " + name + choice);
  }
  return findTarget(names.front());
}

static bool isGenerated(const Signature &kernel) {
  return kernel.name.starts_with(FillSignature::kernelPrefix) ||
         kernel.name.starts_with(matmulPrefix);
}

static std::string listNames(ArrayRef<Signature> kernels) {
  return llvm::join(
      llvm::map_range(kernels,
                      [](const Signature &kernel) { return kernel.name; }),
      ", ");
}

/// Those that the compiler has added count only when they are named or alone.
static std::vector<Signature>
chooseKernels(Unit &unit, const Source &source,
              const std::optional<std::string> &name) {
  std::vector<Signature> kernels;
  for (CompiledFunction &kernel : readSignatures(unit.getModule()).kernels)
    kernels.push_back(std::move(kernel.signature));
  if (kernels.empty())
    throw ValueError(source.name + " has no kernel");
  if (name) {
    auto named = std::ranges::find(kernels, *name, &Signature::name);
    if (named == kernels.end())
      throw ValueError(source.name + " has no kernel '" + *name +
                       "'; its kernels are " + listNames(kernels));
    return {*named};
  }
  if (!llvm::all_of(kernels, isGenerated))
    std::erase_if(kernels, isGenerated);
  return kernels;
}

static std::string writeForCpu(Unit &unit, ArrayRef<Signature> kernels,
                               const Target &target, FileKind kind) {
  kybos::detail::DefaultFloatModes modes;
  const Machine &machine = *target.machine();
  SmallVector<OwningOpRef<ModuleOp>> parts;
  for (const Signature &kernel : kernels) {
    Code code;
    ModuleOp part = *parts.emplace_back(unit.lower(kernel.name, target, code));
    unit.require(addCFunction(part, kernel, std::move(code.sites), machine),
                 kernel.name, target);
    exportNativeModule(part, machine);
  }
  OwningOpRef<ModuleOp> whole = ModuleOp::create(unit.getModule().getLoc());
  mergeParts(parts, *whole);
  NativeFormat format = NativeFormat::Object;
  if (kind != FileKind::Object)
    format =
        kind == FileKind::Llvm ? NativeFormat::Llvm : NativeFormat::Assembly;
  FailureOr<std::string> bytes = emitNativeFile(*whole, machine, format);
  unit.require(bytes, listNames(kernels), target);
  return std::move(*bytes);
}

template <typename Sequence>
static std::vector<std::byte> toBytes(const Sequence &elements) {
  auto bytes = std::as_bytes(std::span(elements));
  return {bytes.begin(), bytes.end()};
}

static std::vector<std::byte> writeForGpu(Unit &unit, StringRef kernel,
                                          const Target &target, FileKind kind) {
  Listing listing;
  Code code =
      unit.compile(kernel, target, kind == FileKind::Llvm ? &listing : nullptr);
  if (kind == FileKind::Ptx)
    return code.image;
  if (kind == FileKind::Llvm)
    return toBytes(listing.at("llvm"));
  std::vector<uint32_t> words = toSpirvFile(code);
  if (kind == FileKind::Spirv)
    return toBytes(words);
  std::string text;
  unit.require(disassembleSpirv(words, text), kernel, target);
  return toBytes(text);
}

std::vector<std::byte>
kybos::compileToFile(const Source &source, FileKind kind,
                     const std::vector<std::string> &targets,
                     const std::optional<std::string> &kernel,
                     const std::vector<Engine> &engines) {
  detail::ForkDelay delay;
  if (kind == FileKind::Artifact) {
    if (kernel) {
      Unit unit(source);
      chooseKernels(unit, source, kernel);
    }
    return serialize(compileArtifact(source, targets, kernel, engines));
  }
  if (engines.size() > 1)
    throw ValueError("only an artifact can hold several engines");

  const Target &target = chooseTarget(kind, targets);
  Unit unit({source.name, source.text,
             engines.empty() ? source.engine : engines.front()});
  std::vector<Signature> kernels = chooseKernels(unit, source, kernel);
  for (const Signature &chosen : kernels)
    if (target.machine() && !kybos::abi::journalSlots(chosen).empty())
      throw ValueError("kernel '" + chosen.name +
                       "' has a tally or a bank, or prints, and so needs the "
                       "runtime; compile it to an artifact");
  for (const Signature &each : kernels)
    if (each.engine == Engine::Sobol && target.machine())
      throw ValueError("a C function takes no count of replicates, so Sobol "
                       "points need an artifact");
  if (kind == FileKind::Header)
    return toBytes(writeCHeader(kernels));
  if (target.machine())
    return toBytes(writeForCpu(unit, kernels, target, kind));
  if (kernels.size() > 1)
    throw ValueError("a file for " + target.name() +
                     " holds one kernel; choose one of " + listNames(kernels));
  return writeForGpu(unit, kernels.front().name, target, kind);
}

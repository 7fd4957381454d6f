#include "Unit.h"

#include "Pipelines.h"
#include "Signatures.h"
#include "Stages/Parts.h"
#include "Stages/Stages.h"
#include "Targets.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Target/FailureSites.h"
#include "kybos/Transforms/Abandoning.h"
#include "kybos/Transforms/Engines.h"
#include "kybos/Transforms/Passes.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace kybos::ir {

/// MLIR's parser recurses, and would overflow the stack on deep enough text.
static constexpr int maxNesting = 200;
static constexpr size_t maxSourceMebibytes = 64;

/// Where brackets first nest too deeply, outside strings and comments.
static const char *findExcessNesting(StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (text.substr(i).starts_with("->")) {
      ++i;
    } else if (StringRef("([{<").contains(text[i])) {
      if (++depth > maxNesting)
        return &text.data()[i];
    } else if (StringRef(")]}>").contains(text[i])) {
      depth = std::max(depth - 1, 0);
    }
  }
  return nullptr;
}

static bool nestsDeeperThan(Operation *op, int depth) {
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (depth == 0 || nestsDeeperThan(&inner, depth - 1))
        return true;
  return false;
}

static std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream);
  return text;
}

/// A portable module's draws are already arithmetic.
static void requireEngine(const Source &source, const Artifact &signatures) {
  for (const CompiledFunction &kernel : signatures.kernels)
    if (const Signature &signature = kernel.signature;
        signature.engine != source.engine &&
        (source.engine == Engine::Sobol ? signature.takesRng
                                        : dependsOnEngine(signature)))
      throw CompileError(
          (source.name + " is a portable module whose kernel @" +
           signature.name + " draws with the engine " +
           Twine(toString(signature.engine)) +
           "; use the source from before --kybos-portable for another")
              .str());
}

Unit::Unit(const Source &source) : context(MLIRContext::Threading::DISABLED) {
  // Constants are built with the host's arithmetic.
  kybos::detail::DefaultFloatModes modes;
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);

  StringRef text = source.text;
  bool holdsBytecode = isBytecode({text, source.name});
  if (text.size() > maxSourceMebibytes << 20 &&
      (holdsBytecode || !text.contains('\0')))
    throw CompileError(source.name + " is larger than the limit of " +
                       std::to_string(maxSourceMebibytes) + " MiB");
  if (holdsBytecode)
    parseBytecode(source);
  else
    parseText(source);
  if (module && source.engine)
    selectEngine(*module, *source.engine);
  if (!module || failed(prepare()))
    throw CompileError(takeMessages());
  if (source.engine && isMarkedPortable(*module))
    requireEngine(source, readSignatures(*module));
}

void Unit::parseText(const Source &source) {
  StringRef text = source.text;
  text.consume_front("\xEF\xBB\xBF");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw CompileError(source.name + " is UTF-16; save it as UTF-8");
  if (text.contains('\0'))
    throw CompileError(source.name +
                       " is neither MLIR text nor a Kybos artifact, nor is it "
                       "MLIR bytecode");
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text, source.name), SMLoc());
  text = sources.getMemoryBuffer(sources.getMainFileID())->getBuffer();
  if (const char *place = findExcessNesting(text))
    return sources.PrintMessage(
        messageStream, SMLoc::getFromPointer(place), llvm::SourceMgr::DK_Error,
        "brackets nest more than " + Twine(maxNesting) + " deep");
  module = parseSourceFile<ModuleOp>(sources, &context);
  if (module)
    nameParameters();
  else if (StringRef(messages).contains("error: Dialect `"))
    messages += "Kybos reads only the dialects of docs/mlir.md; lower any "
                "other to linalg, scf and arith first";
}

/// `sources` does not get the bytes, or a diagnostic would quote them.
void Unit::parseBytecode(const Source &source) {
  // A resource must be as aligned in memory as it is in the file.
  constexpr uint64_t widestAlignment = 4096;
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source.text.size(), source.name, llvm::Align(widestAlignment));
  llvm::copy(source.text, buffer->getBufferStart());
  llvm::SourceMgr bytes;
  bytes.AddNewSourceBuffer(std::move(buffer), SMLoc());
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer("", source.name),
                             SMLoc());
  module = parseSourceFile<ModuleOp>(bytes, &context);
  if (module && nestsDeeperThan(*module, maxNesting))
    throw CompileError(source.name + " nests regions more than " +
                       std::to_string(maxNesting) + " deep");
}

LogicalResult Unit::prepare() {
  if (isMarkedPortable(*module))
    return success(
        succeeded(checkPortable(*module, /*hasHardwareMath=*/false)) &&
        succeeded(readRecordedSignatures(*module)));
  if (failed(checkSource(*module)))
    return failure();
  PassManager passes(&context);
  stopWhenAbandoned(passes);
  addPreparePasses(passes);
  return passes.run(*module);
}

/// MLIR forgets SSA names, but a parameter's location points at its name.
void Unit::nameParameters() {
  unsigned file = sources.getMainFileID();
  StringRef fileName = sources.getMemoryBuffer(file)->getBufferIdentifier();
  for (auto function : module->getOps<FunctionOpInterface>())
    for (BlockArgument parameter : function.getArguments()) {
      auto place = dyn_cast<FileLineColLoc>(parameter.getLoc());
      if (!place || place.getFilename() != fileName)
        continue;
      const char *start =
          sources
              .FindLocForLineAndColumn(file, place.getLine(), place.getColumn())
              .getPointer();
      if (!start || *start != '%')
        continue;
      StringRef name(start + 1, std::strcspn(start + 1, ": \t\r\n"));
      parameter.setLoc(NameLoc::get(StringAttr::get(&context, name), place));
    }
}

std::string Unit::takeMessages() {
  return StringRef(std::exchange(messages, "")).rtrim().str();
}

void Unit::require(LogicalResult step, StringRef function,
                   const Target &target) {
  if (failed(step))
    throw InternalCompilerError("Kybos has a bug: it failed to compile @" +
                                function.str() + " for " + target.name() +
                                "\n" + takeMessages());
}

OwningOpRef<ModuleOp> Unit::lower(StringRef function, const Target &target,
                                  Code &code, Listing *listing) {
  kybos::detail::DefaultFloatModes modes;
  OwningOpRef<ModuleOp> copy = extractPart(module->lookupSymbol(function));
  auto run = [&](const char *stage, function_ref<void(OpPassManager &)> add) {
    PassManager passes(&context);
    stopWhenAbandoned(passes);
    add(passes);
    require(passes.run(*copy), function, target);
    if (listing)
      (*listing)[stage] = print(*copy);
  };

  if (listing)
    (*listing)["mlir"] = print(*copy);
  run("portable", [&](OpPassManager &passes) {
    if (!isMarkedPortable(*module))
      addPortablePasses(passes, target.hasHardwareMath());
  });
  if (failed(checkLimits(*copy, target)))
    throw CompileError(takeMessages());
  code.sites = numberFailureSites(*copy);
  code.hasLoops =
      copy->walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); })
          .wasInterrupted();
  run("lowered", [&](OpPassManager &passes) { target.addPasses(passes); });
  return copy;
}

Code Unit::compile(StringRef function, const Target &target, Listing *listing) {
  kybos::detail::DefaultFloatModes modes;
  Code code{target.name()};
  OwningOpRef<ModuleOp> lowered = lower(function, target, code, listing);
  require(target.emit(*lowered, code, listing), function, target);
  return code;
}

} // namespace kybos::ir

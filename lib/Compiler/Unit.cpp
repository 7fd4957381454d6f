#include "Unit.h"

#include "Pipelines.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Target/FailureSites.h"
#include "kybos/Transforms/Passes.h"
#include "mlir/AsmParser/AsmParser.h"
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

static std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream);
  return text;
}

Unit::Unit(const Source &source) : context(MLIRContext::Threading::DISABLED) {
  // Constants are built with the host's arithmetic.
  kybos::detail::DefaultFloatModes modes;
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);

  StringRef text = source.text;
  if (text.size() > maxSourceMebibytes << 20 && !text.contains('\0'))
    throw CompileError(source.name + " is larger than the limit of " +
                       std::to_string(maxSourceMebibytes) + " MiB");
  text.consume_front("\xEF\xBB\xBF");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw CompileError(source.name + " is UTF-16; save it as UTF-8");
  if (text.contains('\0'))
    throw CompileError(source.name +
                       " is neither MLIR text nor a Kybos artifact");
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text, source.name), SMLoc());

  parse();
  PassManager passes(&context);
  addPreparePasses(passes);
  if (!module || failed(passes.run(*module)))
    throw CompileError(takeMessages());
}

void Unit::parse() {
  StringRef text =
      sources.getMemoryBuffer(sources.getMainFileID())->getBuffer();
  if (const char *place = findExcessNesting(text))
    return sources.PrintMessage(
        messageStream, SMLoc::getFromPointer(place), llvm::SourceMgr::DK_Error,
        "brackets nest more than " + Twine(maxNesting) + " deep");
  module = parseSourceFile<ModuleOp>(sources, &context);
  if (module)
    nameParameters();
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

OwningOpRef<ModuleOp> Unit::extract(StringRef function) {
  OwningOpRef<ModuleOp> copy = ModuleOp::create(module->getLoc());
  for (Operation &op : module->getOps())
    if (isa<memref::GlobalOp>(op) ||
        SymbolTable::getSymbolName(&op) == function)
      copy->push_back(op.clone());
  if (!copy->lookupSymbol<func::FuncOp>(function))
    return copy;
  // A host program needs only the names of its kernels.
  auto builder = OpBuilder::atBlockEnd(copy->getBody());
  for (auto kernel : module->getOps<KernelOp>()) {
    auto name = func::FuncOp::create(builder, kernel.getLoc(), kernel.getName(),
                                     builder.getFunctionType({}, {}));
    name.setPrivate();
    name->setAttr(entryAttrName, builder.getUnitAttr());
  }
  return copy;
}

Code Unit::compile(StringRef function, const Target &target, Listing *listing) {
  kybos::detail::DefaultFloatModes modes;
  OwningOpRef<ModuleOp> copy = extract(function);
  auto require = [&](LogicalResult result) {
    if (failed(result))
      throw InternalCompilerError("Kybos has a bug: it failed to compile @" +
                                  function.str() + " for " + target.name() +
                                  "\n" + takeMessages());
  };
  auto run = [&](const char *stage, function_ref<void(OpPassManager &)> add) {
    PassManager passes(&context);
    add(passes);
    require(passes.run(*copy));
    if (listing)
      (*listing)[stage] = print(*copy);
  };

  Code code{target.name()};
  if (listing)
    (*listing)["mlir"] = print(*copy);
  run("portable", [&](OpPassManager &passes) {
    addPortablePasses(passes, target.hasHardwareMath());
  });
  code.sites = numberFailureSites(*copy);
  code.hasLoops =
      copy->walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); })
          .wasInterrupted();
  run("lowered", [&](OpPassManager &passes) { target.addPasses(passes); });
  require(target.emit(*copy, code, listing));
  return code;
}

} // namespace kybos::ir

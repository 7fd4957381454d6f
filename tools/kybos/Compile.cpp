#include "CommandLine.h"
#include "kybos/Compiler/Emit.h"
#include "kybos/Runtime/Device.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/Files.h"

#include <filesystem>
#include <iostream>

using namespace kybos;
using namespace kybos::tool;

namespace {
struct Kind {
  std::string_view name;
  FileKind kind;
  std::string_view summary;
};
} // namespace

static constexpr std::array<Kind, 8> kinds{{
    {"artifact", FileKind::Artifact, "kernels and @main, for any targets"},
    {"spirv", FileKind::Spirv, "one kernel, for Vulkan or OpenCL"},
    {"spirv-text", FileKind::SpirvText, "the same, disassembled"},
    {"ptx", FileKind::Ptx, "one kernel, for CUDA"},
    {"llvm", FileKind::Llvm, "the LLVM IR of an object or of PTX"},
    {"asm", FileKind::Assembly, "the assembly of an object"},
    {"object", FileKind::Object, "a C function for each kernel, for one CPU"},
    {"header", FileKind::Header, "the declarations of those functions"},
}};

static std::string listTargets() {
  std::string list;
  for (const std::string &target : compilerTargets())
    list += "  " + target + "\n";
  return list;
}

/// A name stands for itself, or for all the targets that start with it.
static std::vector<std::string>
expandTargets(const std::vector<std::string> &names) {
  std::vector<std::string> targets;
  for (const std::string &name : names) {
    std::string prefix(name == "native" ? hostArchitecture() : name);
    size_t before = targets.size();
    for (const std::string &target : compilerTargets())
      if (target == name || target.starts_with(prefix + "-"))
        targets.push_back(target);
    if (targets.size() == before)
      throw Misuse("unknown target '" + name + "'; the targets are\n" +
                   listTargets());
  }
  return targets;
}

static FileKind readKind(const CommandLine &line) {
  std::string name = line.value("--emit").value_or("artifact");
  std::string names;
  for (const Kind &kind : kinds) {
    if (kind.name == name)
      return kind.kind;
    names += (names.empty() ? "" : ", ") + std::string(kind.name);
  }
  throw Misuse("unknown kind '" + name + "'; the kinds are " + names);
}

/// A file of one target takes `native` for the best that this machine runs.
static std::vector<std::string> readTargets(const CommandLine &line,
                                            FileKind kind) {
  std::vector<std::string> names = line.allValues("--target");
  if (names.empty()) {
    if (kind == FileKind::Spirv || kind == FileKind::SpirvText)
      return {};
    names = {kind == FileKind::Ptx ? "cuda" : "native"};
  }
  if (kind != FileKind::Artifact)
    for (std::string &name : names)
      if (name == "native")
        name = Device(Selector::parse("native")).targets().front();
  return expandTargets(names);
}

static std::vector<Engine> readEngines(const CommandLine &line) {
  std::vector<Engine> engines;
  for (const std::string &name : line.allValues("--engine"))
    engines.push_back(parseEngine(name));
  return engines;
}

static Source readSource(const std::string &input) {
  std::vector<std::byte> bytes =
      input == "-" ? readStandardInput() : readFile(input);
  std::string name = input == "-" ? "<stdin>" : input;
  if (looksLikeArtifact(bytes))
    throw ValueError(name + " is already an artifact");
  return {name, {reinterpret_cast<const char *>(bytes.data()), bytes.size()}};
}

/// Tools that strip debug information would drop the tables without a word.
static void noteTables(const std::vector<std::byte> &spirv) {
  if (size_t words = kybos::abi::spirvTables({.image = spirv}).size())
    std::cerr << "kybos: note: the kernel reads " << words
              << " words of constant tables. The module's OpString "
                 "instructions hold them, and a launch must pass them as its "
                 "second argument; see DeviceAbi.h.\n";
}

static void compileFile(const CommandLine &line) {
  if (line.positionals.size() != 1)
    throw Misuse("give one file to compile, before any --target");
  FileKind kind = readKind(line);
  std::string product = kind == FileKind::Artifact ? "artifact" : "output";
  std::optional<std::string> output = line.value("-o");
  if (!output)
    throw Misuse("name the " + product + " with -o");
  const std::string &input = line.positionals.front();
  if (std::error_code absent;
      input != "-" && *output != "-" &&
      std::filesystem::equivalent(input, *output, absent))
    throw Misuse("the " + product + " would overwrite its source, " + input);
  std::vector<std::string> targets = readTargets(line, kind);

  Source source = readSource(input);
  std::vector<std::byte> bytes;
  try {
    bytes = compileToFile(source, kind, targets, line.value("--kernel"),
                          readEngines(line));
  } catch (const ValueError &mismatch) {
    throw Misuse(mismatch.what());
  }
  if (kind == FileKind::Spirv)
    noteTables(bytes);
  if (*output == "-")
    std::cout << std::string_view(reinterpret_cast<const char *>(bytes.data()),
                                  bytes.size());
  else
    writeFileAtomically(*output, bytes);
}

Command tool::compileCommand() {
  std::string details =
      "  --target T...  targets, or architectures for all of theirs; the\n"
      "                 default, 'native', is this machine's architecture, or\n"
      "                 its best target for a kind that has only one\n"
      "  --engine E...  the engines that draws and fills get code for, of\n"
      "                 philox, sfc64 and sobol; those of the generators that\n"
      "                 @main creates are always included\n"
      "  --kernel NAME  compile this kernel alone\n"
      "  --emit KIND    what to write; the default is an artifact\n"
      "  -o OUT         the file to write\n"
      "\nFILE is MLIR text or bytecode. '-' is standard input or output.\n"
      "\nKinds:\n";
  for (const Kind &kind : kinds) {
    std::string name(kind.name);
    name.resize(15, ' ');
    details += "  " + name + std::string(kind.summary) + "\n";
  }
  return {"compile",
          "FILE [--target T...] [--engine E...] [--kernel NAME] [--emit KIND] "
          "-o OUT",
          "Compile MLIR to an artifact that the runtime alone can run, or to "
          "other files.",
          details + "\nTargets:\n" + listTargets(),
          {{"--target", Takes::Many},
           {"--engine", Takes::Many},
           {"--kernel", Takes::One},
           {"--emit", Takes::One},
           {"-o", Takes::One}},
          compileFile};
}

#include "CommandLine.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Runtime/Files.h"
#include "kybos/Runtime/Native.h"

#include <filesystem>

using namespace kybos;
using namespace kybos::tool;

static std::string listTargets() {
  std::string list;
  for (const std::string &target : compilerTargets())
    list += "  " + target + "\n";
  return list;
}

/// A name stands for itself, or for all the targets that start with it.
static std::vector<std::string> expandTargets(std::vector<std::string> names) {
  if (names.empty())
    names = {"native"};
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

static void compileFile(const CommandLine &line) {
  if (line.positionals.size() != 1)
    throw Misuse("give one file to compile, before any --target");
  std::optional<std::string> output = line.value("-o");
  if (!output)
    throw Misuse("name the artifact with -o");
  const std::string &input = line.positionals.front();
  if (std::error_code absent;
      std::filesystem::equivalent(input, *output, absent))
    throw Misuse("the artifact would overwrite its source, " + input);
  std::vector<std::string> targets = expandTargets(line.allValues("--target"));

  std::vector<std::byte> text = readFile(input);
  if (looksLikeArtifact(text))
    throw ValueError(input + " is already an artifact");
  Source source{input,
                {reinterpret_cast<const char *>(text.data()), text.size()}};
  writeFileAtomically(*output, serialize(compile(source, targets)));
}

Command tool::compileCommand() {
  return {"compile",
          "FILE [--target T...] -o OUT",
          "Compile MLIR to an artifact that the runtime alone can run.",
          "  --target T...  targets, or architectures for all of theirs; the\n"
          "                 default, 'native', is this machine's architecture\n"
          "  -o OUT         the artifact to write\n\nTargets:\n" +
              listTargets(),
          {{"--target", Takes::Many}, {"-o", Takes::One}},
          compileFile};
}

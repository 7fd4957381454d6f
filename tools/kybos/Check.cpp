#include "CommandLine.h"
#include "kybos/Conformance/Suite.h"
#include "kybos/Jit/Jit.h"

#include <iostream>

using namespace kybos;
using namespace kybos::tool;

static void checkDevices(const CommandLine &line) {
  if (line.has("--print-source")) {
    std::cout << conformance::suiteSource();
    return;
  }
  Selector selector = line.selector().value_or(Selector());
  // It throws the causes if nothing matches.
  Device best(selector);
  std::cout << compilerVersion() << "\n";
  auto parse = [](const std::string &source) {
    return parseProgram(source, "<conformance>");
  };
  if (!conformance::runSuite({parse, devices(selector), line.positionals},
                             std::cout))
    throw Error("a device does not conform; please report the table");
}

Command tool::checkCommand() {
  return {"check",
          "[--device S] [NAME...]",
          "Check that this machine's devices give the promised bits.",
          "  --device S      check only the devices that match the selector\n"
          "  NAME...         run only the checks whose names start so\n"
          "  --print-source  print the suite's MLIR, to compile for\n"
          "                  kybos-conformance, and run nothing\n",
          {{"--device", Takes::One}, {"--print-source", Takes::Nothing}},
          checkDevices};
}

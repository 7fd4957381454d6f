#include "CommandLine.h"
#include "Speed.h"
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
  if (line.has("--list")) {
    for (const std::string &name : conformance::checkNames())
      std::cout << name << "\n";
    return;
  }
  Selector selector = line.selector().value_or(Selector());
  // It throws the causes if nothing matches.
  Device best(selector);
  std::cout << compilerVersion() << "\n";
  auto parse = [](const std::string &source) {
    return parseProgram(source, "<conformance>");
  };
  bool conforms = conformance::runSuite(
      {parse, devices(selector), line.positionals}, std::cout);
  if (line.has("--speed"))
    printSpeeds(devices(selector), std::cout);
  if (!conforms)
    throw Error("a device does not conform; please report the table");
}

Command tool::checkCommand() {
  return {"check",
          "[--device S] [--speed] [NAME...]",
          "Check that this machine's devices give the promised bits.",
          "  --device S      check only the devices that match the selector\n"
          "  NAME...         run only the checks whose names start so\n"
          "  --speed         then time fills, paths, a tally and a launch\n"
          "  --list          print the checks' names, and run nothing\n"
          "  --print-source  print the suite's MLIR, to compile for\n"
          "                  kybos-conformance, and run nothing\n",
          {{"--device", Takes::One},
           {"--speed", Takes::Nothing},
           {"--list", Takes::Nothing},
           {"--print-source", Takes::Nothing}},
          checkDevices};
}

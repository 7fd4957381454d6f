// `kybos check` for a machine that has the runtime and no compiler.

#include "kybos/Conformance/Suite.h"

#include <iostream>

using namespace kybos;

int main(int argc, char **argv) {
  if (argc < 3) {
    std::cerr << "usage: kybos-conformance ARTIFACT SELECTOR [NAME...]\n"
                 "ARTIFACT is what `kybos compile` makes of the output of\n"
                 "`kybos check --print-source`.\n";
    return 2;
  }
  try {
    Program program = Program::load(argv[1]);
    Selector selector(argv[2]);
    // It throws the causes if nothing matches.
    Device best(selector);
    return !conformance::runSuite({[&](const std::string &) { return program; },
                                   devices(selector),
                                   {argv + 3, argv + argc}},
                                  std::cout);
  } catch (const std::exception &failure) {
    std::cerr << failure.what() << "\n";
    return 1;
  }
}

// `kybos run` for an artifact, in a build that has no compiler.

#include "kybos/Runtime/HostProgram.h"

#include <iostream>

int main(int argc, char **argv) {
  try {
    for (int i = 1; i < argc; ++i)
      kybos::runMain(kybos::Program::load(argv[i]), {}, std::cout);
  } catch (const std::exception &failure) {
    std::cerr << failure.what() << "\n";
    return 1;
  }
}

// `kybos run` for an artifact, where there is no compiler: see test/aarch64.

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

#include "kybos/Compiler/Compiler.h"

int main(int argc, char **argv) { return kybos::runOptimizer(argc, argv); }

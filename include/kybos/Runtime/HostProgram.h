// Running a program's `@main`.

#ifndef KYBOS_RUNTIME_HOSTPROGRAM_H
#define KYBOS_RUNTIME_HOSTPROGRAM_H

#include "kybos/Runtime/World.h"

#include <iosfwd>

namespace kybos {

/// Runs `@main` in the current scope and waits for all its work. Parameters
/// with defaults may be left out at the end. If it fails, it leaves the scopes
/// that it entered, and the error says where in the source.
///
/// Every rank of `across` runs all of it, from rank 0's default generator. They
/// split each sum and mean that writes no array, and only rank 0 prints.
void runMain(const Program &program, const std::vector<Scalar> &arguments,
             std::ostream &output, const World &across = {});

} // namespace kybos

#endif // KYBOS_RUNTIME_HOSTPROGRAM_H

#ifndef KYBOS_LIB_COMPILER_LANGUAGESERVER_H
#define KYBOS_LIB_COMPILER_LANGUAGESERVER_H

namespace kybos::detail {

/// The whole of `kybos-lsp-server`. It is in the library so that the program
/// needs no copy of MLIR.
int runLanguageServer(int argc, char **argv);

} // namespace kybos::detail

#endif // KYBOS_LIB_COMPILER_LANGUAGESERVER_H

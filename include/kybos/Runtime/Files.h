// Whole files in and out. These functions throw FileError.

#ifndef KYBOS_RUNTIME_FILES_H
#define KYBOS_RUNTIME_FILES_H

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace kybos {

std::vector<std::byte> readFile(const std::string &path);
std::vector<std::byte> readStandardInput();

/// A reader sees the old file or the new one, even if the writer is killed,
/// which may leave `path`.tmp-* behind. The umask applies to `permissions`. A
/// path that is a device or a pipe is written to, not replaced.
void writeFileAtomically(const std::string &path,
                         std::span<const std::byte> bytes,
                         unsigned permissions = 0666);

} // namespace kybos

#endif // KYBOS_RUNTIME_FILES_H

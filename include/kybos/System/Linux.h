// Every call that POSIX does not have. A port to another system starts here.

#ifndef KYBOS_SYSTEM_LINUX_H
#define KYBOS_SYSTEM_LINUX_H

#include <cstdint>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace kybos::detail {

/// The cores that a process may use, within this container's quota. Process 0
/// is this one.
unsigned countUsableCores(pid_t process);
std::optional<std::string> readProcessorName();
uint64_t physicalMemoryBytes();
/// Not positive where the system does not know it.
int64_t levelTwoCacheBytes();

/// For memory that will all be used, in no order. It is only a hint.
void preferHugePages(void *memory, size_t bytes);

/// The path of the loaded library that holds `address`.
std::optional<std::string> findLibraryPath(const void *address);
/// That library's ELF notes. One is the linker's hash of all its contents.
std::string readBuildNotes(const void *address);

/// Whether one of the few nearest callers is in a library with this in its
/// path.
bool isCalledFrom(std::string_view library);

/// The paths of the programs of this process's parent, of its parent and so on,
/// as far as they can be read.
std::vector<std::string> listAncestorPrograms();

/// Adds lines to the file in which perf looks up this process's compiled code.
/// Throws FileError.
void appendToPerfMap(std::string_view lines);

/// As `atexit`, but the handler is told the exit status.
void callAtExit(void (*handler)(int status, void *context), void *context);
/// Throws FileError.
void signalWhenParentEnds(int signalNumber);

} // namespace kybos::detail

#endif // KYBOS_SYSTEM_LINUX_H

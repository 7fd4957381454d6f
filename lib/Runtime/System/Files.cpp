#include "kybos/Runtime/Files.h"

#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

using namespace kybos;
using namespace kybos::detail;

namespace {

class File {
public:
  /// `action` starts the message of each error.
  File(const std::string &path, int flags, unsigned permissions,
       std::string action)
      : action(std::move(action)),
        descriptor(open(path.c_str(), flags | O_CLOEXEC, permissions)) {
    check(descriptor);
  }
  File(int inherited, std::string action)
      : action(std::move(action)),
        descriptor(fcntl(inherited, F_DUPFD_CLOEXEC, 0)) {
    check(descriptor);
  }
  File(const File &) = delete;
  File &operator=(const File &) = delete;
  ~File() { close(descriptor); }

  std::vector<std::byte> readAll() const {
    std::vector<std::byte> bytes;
    std::array<std::byte, 16384> buffer;
    while (size_t count = retry(
               [&] { return read(descriptor, buffer.data(), buffer.size()); }))
      bytes.insert(bytes.end(), buffer.begin(), buffer.begin() + count);
    return bytes;
  }

  void writeAll(std::span<const std::byte> bytes) const {
    while (!bytes.empty())
      bytes = bytes.subspan(
          retry([&] { return write(descriptor, bytes.data(), bytes.size()); }));
  }

  void check(ssize_t result) const {
    if (result < 0)
      throw FileError(action, errno);
  }

private:
  template <typename Call>
  size_t retry(Call call) const {
    ssize_t result = call();
    while (result < 0 && errno == EINTR)
      result = call();
    check(result);
    return result;
  }

  std::string action;
  int descriptor;
};

} // namespace

std::vector<std::byte> kybos::readFile(const std::string &path) {
  return File(path, O_RDONLY, 0, concat("cannot read '", path, "'")).readAll();
}

std::vector<std::byte> kybos::readStandardInput() {
  return File(STDIN_FILENO, "cannot read standard input").readAll();
}

void kybos::writeFileAtomically(const std::string &path,
                                std::span<const std::byte> bytes,
                                unsigned permissions) {
  std::string action = concat("cannot write '", path, "'");
  struct stat status;
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    return File(path, O_WRONLY, 0, action).writeAll(bytes);

  std::string temporary =
      concat(path, ".tmp-", getpid(), "-", std::random_device()());
  File file(temporary, O_WRONLY | O_CREAT | O_EXCL, permissions, action);
  try {
    file.writeAll(bytes);
    file.check(rename(temporary.c_str(), path.c_str()));
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

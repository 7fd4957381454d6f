#include "Support/Text.h"
#include "kybos/Process/Symbols.h"
#include "kybos/Runtime/Backend.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Native.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <system_error>

using namespace kybos;
using namespace kybos::detail;

/// The prefix keeps it apart from the program's own functions.
static std::string symbolName(const Code &code) {
  if (code.target == hostTarget())
    return "kybos_main";
  std::string name =
      "kybos_kernel_" + (code.signature ? code.signature->name : "unnamed");
  std::ranges::replace_if(name, [](uint8_t c) { return c < ' '; }, '_');
  return name;
}

/// Each record starts with its length, and a length of 0 ends the table.
static std::span<const std::byte>
findUnwindTable(const Code &code, std::span<const std::byte> image) {
  if (!code.unwindOffset)
    return {};
  uint32_t length = 0;
  for (uint64_t end = *code.unwindOffset;
       end < image.size() && image.size() - end >= sizeof(length);
       end += sizeof(length) + length) {
    std::memcpy(&length, &image[end], sizeof(length));
    if (length == 0)
      return image.first(end).subspan(*code.unwindOffset);
  }
  throw ArtifactError(concat("the unwind table of the code for ", code.target,
                             " does not end within its image"));
}

NativeImage::NativeImage(const Code &code) {
  size_t size = code.image.size();
  if (code.entryOffset >= size)
    throw ArtifactError(concat("the entry of the code for ", code.target,
                               " lies outside its image"));
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    throw OutOfMemoryError(concat("cannot map ", size, " bytes of code"));
  mapping.reset(pages, [size](void *address) { munmap(address, size); });

  auto *bytes = static_cast<char *>(pages);
  std::memcpy(bytes, code.image.data(), size);
  if (mprotect(pages, size, PROT_READ | PROT_EXEC) != 0)
    throw DeviceError("the system refuses to make compiled code executable: " +
                      std::generic_category().message(errno));
  __builtin___clear_cache(bytes, bytes + size);
  start = bytes + code.entryOffset;

  // An image ends with its one function.
  if (auto image = std::as_bytes(std::span(bytes, size)); areSymbolsWanted())
    announce({symbolName(code), image.subspan(code.entryOffset),
              findUnwindTable(code, image)},
             mapping);
}

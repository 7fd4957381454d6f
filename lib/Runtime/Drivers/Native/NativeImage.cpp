#include "Support/Text.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Native.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <system_error>

using namespace kybos;
using namespace kybos::detail;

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
}

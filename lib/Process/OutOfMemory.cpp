// Where its own allocators fail, LLVM would abort. `new` throws there already.

#include "llvm/Support/ErrorHandling.h"

#include <new>

[[gnu::constructor]] static void throwInsteadOfAborting() {
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { throw std::bad_alloc(); });
}

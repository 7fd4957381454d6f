#include "System/VendorLibrary.h"

#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"

#include <dlfcn.h>

using namespace kybos;
using namespace kybos::detail;

VendorLibrary::VendorLibrary(const char *soname, const char *variable) {
  std::optional<std::string> chosen = getEnvironment(variable);
  name = chosen.value_or(soname);
  handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle)
    return;
  std::string_view cause = dlerror();
  // The message starts with the file at fault, which may be a dependency.
  bool isAbsent = cause.starts_with(name + ":") &&
                  cause.ends_with("No such file or directory");
  throw DeviceError(concat(name, chosen ? concat(" (from ", variable, ")") : "",
                           isAbsent ? " was not found"
                                    : concat(" cannot be loaded: ", cause)));
}

void *VendorLibrary::lookUp(const char *symbol) const {
  return dlsym(handle, symbol);
}

void VendorLibrary::refuseAsTooOld(const char *symbol) const {
  throw DeviceError(concat(name, " is too old: it has no ", symbol));
}

// A vendor's shared library, opened at run time so that one build works with or
// without it.

#ifndef KYBOS_LIB_RUNTIME_SYSTEM_VENDORLIBRARY_H
#define KYBOS_LIB_RUNTIME_SYSTEM_VENDORLIBRARY_H

#include <string>

namespace kybos::detail {

/// It is never closed, since drivers leave threads and exit handlers behind.
class VendorLibrary {
public:
  /// Opens the file that the environment `variable` names, or else `soname`.
  /// DeviceError, with the cause, if that fails.
  VendorLibrary(const char *soname, const char *variable);

  /// Null if there is no such function.
  template <typename Function>
  void find(Function *&function, const char *symbol) const {
    function = reinterpret_cast<Function *>(lookUp(symbol));
  }
  /// DeviceError if there is no such function.
  template <typename Function>
  void require(Function *&function, const char *symbol) const {
    find(function, symbol);
    if (!function)
      refuseAsTooOld(symbol);
  }

private:
  void *lookUp(const char *symbol) const;
  [[noreturn]] void refuseAsTooOld(const char *symbol) const;

  std::string name;
  void *handle;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_SYSTEM_VENDORLIBRARY_H

// The text of kybos.print's fields.

#ifndef KYBOS_LIB_RUNTIME_HOST_PRINT_H
#define KYBOS_LIB_RUNTIME_HOST_PRINT_H

#include "Host/Handles.h"

namespace kybos::detail {

struct PrintField {
  /// 'u', 'x', 'f' or 'e', or 0.
  char style;
  int decimals;
};

/// The same text on every machine and in every locale.
std::string show(Scalar value, PrintField field);
std::string show(const HostObject &object, PrintField field);

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_HOST_PRINT_H

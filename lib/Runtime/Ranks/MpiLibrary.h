// Finds an MPI library, and tells which of the three binary interfaces it has.

#ifndef KYBOS_LIB_RUNTIME_RANKS_MPILIBRARY_H
#define KYBOS_LIB_RUNTIME_RANKS_MPILIBRARY_H

#include "System/VendorLibrary.h"

#include <cstdint>
#include <variant>

namespace kybos::detail {

/// What differs between the interfaces, of the little that Kybos uses.
template <typename Handle>
struct MpiConstants {
  Handle commWorld;
  Handle commSelf;
  Handle byteType;
  Handle errorsReturn;
  intptr_t statusesIgnore;
  int threadSerialized;
};

struct MpiLibrary {
  /// The one that KYBOS_MPI_LIBRARY names, else the one that the program has
  /// loaded, else the launcher's own, else the system's. DeviceError if there
  /// is none, or if its interface is unknown.
  static MpiLibrary open();

  VendorLibrary functions;
  /// MPICH's handles are integers. Open MPI's and the standard's are pointers.
  std::variant<MpiConstants<int>, MpiConstants<void *>> constants;
};

} // namespace kybos::detail

#endif // KYBOS_LIB_RUNTIME_RANKS_MPILIBRARY_H

#include "kybos/Runtime/Probe.h"

kybos::Source kybos::probeSource() {
  constexpr const char *text =
#include "Probe.mlir.inc"
      ;
  return {"<probe>", text};
}

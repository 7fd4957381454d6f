#include "kybos/Runtime/Replicates.h"

#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"

using namespace kybos;
using namespace kybos::detail;

void kybos::checkReplicates(Engine engine, uint64_t replicates) {
  if (engine != Engine::Sobol && replicates != 0)
    throw ValueError(concat("only Sobol points have replicates, and the engine "
                            "is ",
                            toString(engine)));
  if (engine == Engine::Sobol && (replicates < 1 || replicates > maxReplicates))
    throw ValueError(concat("replicates must be from 1 to ", maxReplicates,
                            ", not ", replicates));
}

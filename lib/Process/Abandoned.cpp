#include "kybos/Process/Abandoned.h"

using namespace kybos;

static constinit thread_local const std::atomic<bool> *thisFlag = nullptr;

bool detail::isAbandoned() { return thisFlag && *thisFlag; }

void detail::setAbandonedFlag(const std::atomic<bool> *flag) {
  thisFlag = flag;
}

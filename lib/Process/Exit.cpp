#include "kybos/Process/Exit.h"

#include "kybos/Process/Fork.h"
#include "kybos/System/Linux.h"

#include <cstdio>
#include <iostream>
#include <unistd.h>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Never destroyed, like what its handler holds.
struct Registration {
  std::function<void(int)> handler;
  InForkedChild inChild;
  uint64_t epoch;
};

void runHandler(int status, void *context) {
  const auto &registration = *static_cast<const Registration *>(context);
  if (registration.epoch == processEpoch())
    return registration.handler(status);
  if (registration.inChild == InForkedChild::EndAtOnce)
    endAtOnce(status);
}

} // namespace

void detail::endAtOnce(int status) {
  std::cout.flush();
  std::clog.flush();
  std::fflush(nullptr);
  _exit(status);
}

void detail::onExit(std::function<void(int)> handler, InForkedChild inChild) {
  callAtExit(runHandler,
             new Registration{std::move(handler), inChild, processEpoch()});
}

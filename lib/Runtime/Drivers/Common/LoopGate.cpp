#include "Drivers/Common/LoopGate.h"

#include "Devices/VendorGuard.h"
#include "Drivers/Common/Gpu.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Interruptible.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static constinit thread_local LoopGate::Pass *heldPass = nullptr;

LoopGate::Pass::Pass(LoopGate &gate, User user) : gate(gate), user(user) {
  if (!heldPass)
    enter();
}

void LoopGate::Pass::enter() {
  // An observer may use the device, so it must not run with a place in line.
  while (!(place = gate.enterForAWhile(user))) {
    if (isProcessExiting())
      throw CancelledError("the process is exiting");
    throwIfInterrupted();
  }
  heldPass = this;
}

void LoopGate::Pass::leave() {
  if (!place)
    return;
  heldPass = nullptr;
  Lock lock(gate.mutex);
  gate.line.erase(*place);
  place.reset();
  gate.advance(lock);
}

void LoopGate::callBetweenLoops(const std::function<void()> &call) {
  Pass *own = heldPass && heldPass->user == User::Loops ? heldPass : nullptr;
  if (own)
    own->leave();
  {
    Pass pass(*this, User::Calls);
    call();
  }
  if (own)
    own->enter();
}

std::optional<LoopGate::Line::iterator> LoopGate::enterForAWhile(User user) {
  Lock lock(mutex);
  auto place = line.insert(line.end(), {user, nullptr});
  if (hasAdvanced.wait_for(lock, GpuStream::watchPeriod, [&] {
        return std::all_of(line.begin(), place, [&](const Place &before) {
          return before.user == user;
        });
      }))
    return place;
  line.erase(place);
  advance(lock);
  return std::nullopt;
}

void LoopGate::advance(Lock &lock) {
  while (!line.empty() && line.front().garbage) {
    std::shared_ptr<void> garbage = std::move(line.front().garbage);
    lock.unlock();
    garbage.reset();
    lock.lock();
    line.pop_front();
  }
  hasAdvanced.notify_all();
}

void LoopGate::discard(std::shared_ptr<void> garbage) {
  Lock lock(mutex);
  line.push_back({User::Garbage, std::move(garbage)});
  advance(lock);
}

bool LoopGate::hasLoops() {
  Lock lock(mutex);
  return std::ranges::find(line, User::Loops, &Place::user) != line.end();
}

#include "Collectors/Stage.h"

using namespace kybos;
using namespace kybos::detail;

void detail::runOnHost(const TaskPointer &task, std::span<const Use> uses) {
  std::shared_ptr<Lane> lane;
  schedule(lane, task, uses, Start::WhenAwaited, nullptr);
  await(*task);
}

void detail::runAlone(Hazards &hazards, bool isBrief,
                      const std::function<void()> &work) {
  auto task = std::make_shared<Task>();
  // An interrupted wait ends only once the work is sure not to be running.
  task->work = [&work](LaunchControl &) { work(); };
  task->isBrief = isBrief;
  runOnHost(task, std::array{Use{&hazards, Use::Update}});
}

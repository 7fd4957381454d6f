// The process's world.

#include "Ranks/Group.h"
#include "Ranks/Launcher.h"
#include "Support/Text.h"
#include "Threads/Published.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

constinit Immortal<Published<World>> theWorld;
/// Never taken in a forked child, which cannot join.
constinit std::mutex joining;

void checkRank(int rank, int size) {
  if (rank < 0 || rank >= size)
    throw ValueError(concat("there is no rank ", rank, " among ", size));
}

} // namespace

World::World() : World(std::make_shared<Group>(0, 1, nullptr)) {}

World::World(std::shared_ptr<Group> group) : group(std::move(group)) {}

World::World(int rank, std::vector<int> sockets) {
  int size = sockets.size() + 1;
  checkRank(rank, size);
  group = std::make_shared<Group>(
      rank, size, makeSocketTransport(rank, std::move(sockets)));
}

World::World(int rank, int size, Exchange exchange) {
  checkRank(rank, size);
  group = std::make_shared<Group>(rank, size, makeRelay(std::move(exchange)));
}

World::World(std::shared_ptr<Executor> executor) : World() {
  group->executor = std::move(executor);
}

Executor *World::executor() const { return group->executor.get(); }
int World::rank() const { return group->rank; }
int World::size() const { return group->size; }
uint64_t World::bytesSent() const { return group->bytesSent; }

World kybos::world() {
  if (auto present = theWorld->get())
    return *present;
  std::optional<Launcher> launcher = findLauncher();
  if (!launcher)
    return *theWorld->getOrMake([] { return World(); });
  if (launcher->obstacle)
    refuseLauncher(*launcher, launcher->obstacle);
  if (bool isForked = processEpoch() != 1; isForked)
    return World(std::make_shared<Group>(launcher->rank.index,
                                         launcher->rank.count, nullptr));
  std::lock_guard lock(joining);
  return *theWorld->getOrMake([&] { return World(joinThroughMpi(*launcher)); });
}

void kybos::setWorld(World world) { theWorld->set(std::move(world)); }

void kybos::leaveWorld() {
  if (auto present = theWorld->get())
    present->group->abandon();
}

Rank kybos::findRank() {
  std::optional<Launcher> launcher = findLauncher();
  auto present = theWorld->get();
  if (launcher && (!present || present->size() == 1 ||
                   present->size() == launcher->rank.count))
    return launcher->rank;
  if (!present)
    return {};
  return {present->rank(), present->size(), present->rank(), present->size()};
}

std::vector<Generator> kybos::spawnRankGenerators(size_t count) {
  // Children are taken in blocks, or the next ranks' would depend on `count`.
  constexpr size_t block = 4096;
  std::vector<Generator> children =
      defaultGenerator().spawn((count + block - 1) / block * block);
  children.erase(children.begin() + count, children.end());
  return children;
}

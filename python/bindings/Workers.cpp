// The world, and what `kybos.spawn` needs of the runtime.

#include "Conversions.h"
#include "Interpreter.h"
#include "kybos/Runtime/World.h"
#include "kybos/System/Linux.h"

#include <csignal>
#include <nanobind/stl/vector.h>
#include <unistd.h>

namespace kybos::python {
namespace {

using BytesList = Hinted<"list[bytes]">;

Bytes copyBytes(const nb::bytes &bytes) {
  std::span view = viewBytes(bytes);
  return {view.begin(), view.end()};
}

BytesList toList(const std::vector<Bytes> &parts) {
  nb::list all;
  for (const Bytes &part : parts)
    all.append(toBytes(part));
  return nb::object(all);
}

nb::bytes broadcast(const World &self, const nb::bytes &data, int root) {
  Bytes own = copyBytes(data);
  return toBytes(
      callRuntime([&] { return self.broadcast(std::move(own), root); }));
}

BytesList allGather(const World &self, const nb::bytes &data,
                    const std::string &name) {
  Bytes own = copyBytes(data);
  return toList(
      callRuntime([&] { return self.allGather(std::move(own), name); }));
}

Array allReduce(const World &self, const Array &array, const std::string &op) {
  return callRuntime([&] { return self.allReduce(array, parseReduceOp(op)); });
}

BytesList finish(const World &self, const nb::bytes &report,
                 const Hinted<"collections.abc.Callable[[], None]"> &poll) {
  Bytes own = copyBytes(report);
  return toList(
      callRuntime([&] { return self.finish(own); }, [&](Progress) { poll(); }));
}

/// The process leads a group, which holds whatever else it starts.
void endWithParent(pid_t parent) {
  // Not SIGKILL, which would spare the group. Python has no use for this one.
  int signalNumber = SIGRTMAX - 1;
  std::signal(signalNumber, [](int) { kill(-getpid(), SIGKILL); });
  detail::signalWhenParentEnds(signalNumber);
  if (getppid() != parent)
    std::raise(signalNumber);
}

using Exchange = Hinted<"collections.abc.Callable[..., list[bytes]]">;

/// `exchange(outgoing, poll)` is as `World::Exchange`.
void connect(World *self, int rank, int size, const Exchange &exchange) {
  new (self)
      World(rank, size,
            [carry = share(exchange)](auto outgoing,
                                      const std::function<void()> &poll) {
              return callPython([&] {
                nb::list parts;
                for (std::span<const std::byte> part : outgoing)
                  parts.append(toBytes(part));
                std::vector<Bytes> incoming;
                for (nb::handle part : nb::handle(carry.get())(
                         parts, nb::cpp_function([&poll] { poll(); })))
                  incoming.push_back(copyBytes(nb::cast<nb::bytes>(part)));
                return incoming;
              });
            });
}

void bindWorld(nb::module_ &module) {
  nb::class_<World>(module, "WorldBase")
      .def("__init__",
           [](World *self) { new (self) World(callRuntime(world)); })
      .def("__init__", connect, "rank"_a, "size"_a, "exchange"_a)
      .def_prop_ro("rank", &World::rank, "This process's number, from 0.")
      .def_prop_ro("size", &World::size, "How many ranks there are.")
      .def_prop_ro("bytes_sent", &World::bytesSent,
                   "What this rank has sent to the others so far.")
      .def(
          "barrier",
          [](const World &self) { callRuntime([&] { self.barrier(); }); },
          "Returns when every rank has called it.")
      .def("__eq__", isEqual<World>, nb::arg().none())
      .def("__hash__", &World::size);
  module.def("world_broadcast", broadcast, "world"_a, "data"_a, "root"_a);
  module.def("world_all_gather", allGather, "world"_a, "data"_a, "name"_a);
  module.def("world_all_reduce", allReduce, "world"_a, "array"_a, "op"_a);
  module.def("world_finish", finish, "world"_a, "report"_a, "poll"_a);
  module.def(
      "world_refuse",
      [](const World &self, const std::string &reason) {
        callRuntime([&] { self.refuse(reason); });
      },
      "world"_a, "reason"_a);
  module.def(
      "check_reduce_op", [](const std::string &op) { parseReduceOp(op); },
      "op"_a);
}

} // namespace

void bindWorkers(nb::module_ &module) {
  bindWorld(module);
  bindExecutors(module);
  module.def(
      "join_world",
      [](int rank, std::vector<int> sockets) {
        setWorld(World(rank, std::move(sockets)));
      },
      "rank"_a, "sockets"_a);
  module.def("leave_world", leaveWorld);
  module.def("end_with_parent", endWithParent, "parent"_a);
  module.def(
      "find_rank", []()->Hinted<"tuple[int, int, int]"> {
        Rank rank = findRank();
        return nb::object(
            nb::make_tuple(rank.index, rank.count, rank.localIndex));
      },
      "The rank, the size and the rank on this machine, under any launcher.");
  module.def(
      "spawn_rank_states",
      [](size_t count) {
        std::vector<GeneratorState> states;
        for (const Generator &child : spawnRankGenerators(count))
          states.push_back(child.getState());
        return states;
      },
      "count"_a);
  module.def("take_worker_state", takeWorkerState);
  module.def("exchange_default_generator", exchangeDefaultGenerator,
             "generator"_a);
}

} // namespace kybos::python

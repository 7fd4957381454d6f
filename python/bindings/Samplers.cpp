// The core of `kybos.DistributedSampler`. The GIL keeps its threads apart.

#include "Conversions.h"
#include "Generators.h"
#include "kybos/Runtime/DistributedSampler.h"

#include <nanobind/stl/pair.h>

namespace kybos::python {
namespace {

using StateDict = Hinted<"dict[str, typing.Any]">;

struct Iterator {
  DistributedSampler::Pass pass;
  bool withEpoch;
};

Any next(Iterator &self) {
  std::optional<int64_t> index = self.pass.next();
  if (!index)
    throw nb::stop_iteration();
  if (self.withEpoch)
    return nb::make_tuple(self.pass.epoch(), *index);
  return nb::cast(*index);
}

/// Of built-in types alone, which every checkpoint format can hold.
StateDict getState(const DistributedSampler &self, const Integer &consumed) {
  SamplerState state = self.getState(
      consumed.is_none() ? std::nullopt
                         : std::optional(toInt64(consumed, "`consumed`")));
  nb::dict entries;
  entries["version"] = state.version;
  entries["length"] = state.length;
  entries["shuffle"] = state.shuffle;
  entries["seed"] = state.seed;
  entries["order"] = toString(state.order);
  entries["epoch"] = state.epoch;
  entries["offset"] = state.offset;
  return entries;
}

void setState(DistributedSampler &self, const StateDict &entries) {
  if (!nb::isinstance(entries, import("collections.abc", "Mapping")))
    refuseType("the state", "what state_dict() returns", entries);
  auto get = [&](const char *key) -> nb::object {
    if (!PyMapping_HasKeyString(entries.ptr(), key))
      throw ValueError(std::string("the state has no '") + key +
                       "'; it must be what state_dict() returns");
    return entries[key];
  };
  uint64_t version = toUint64(get("version"), "the state's version");
  self.setState({static_cast<uint32_t>(std::min<uint64_t>(version, UINT32_MAX)),
                 toInt64(get("length"), "the state's length"),
                 toInt64(get("shuffle"), "the state's shuffle") != 0,
                 toUint64(get("seed"), "the state's seed"),
                 parseSamplerOrder(nb::str(get("order")).c_str()),
                 toUint64(get("epoch"), "the state's epoch"),
                 toInt64(get("offset"), "the state's offset")});
}

template <auto Field>
auto option(const DistributedSampler &self) {
  return self.options().*Field;
}

} // namespace

void bindSamplers(nb::module_ &module) {
  nb::class_<Iterator>(module, "SamplerIterator")
      .def(
          "__iter__", [](nb::handle self)->Hinted<"typing.Self"> {
            return nb::borrow(self);
          })
      .def("__next__", next);

  using Sampler = DistributedSampler;
  nb::class_<Sampler>(module, "SamplerCore")
      .def(
          "__init__",
          [](Sampler *self, const Integer &length, const Integer &replicas,
             const Integer &rank, bool shuffle, const Integer &seed,
             bool dropLast, bool pad, std::string_view order) {
            new (self) Sampler(toInt64(length, "the data set's length"),
                               {toInt64(replicas, "`num_replicas`"),
                                toInt64(rank, "`rank`"), shuffle,
                                toUint64(seed, "a seed"), dropLast, pad,
                                parseSamplerOrder(order)});
          },
          "length"_a, "num_replicas"_a, "rank"_a, "shuffle"_a, "seed"_a,
          "drop_last"_a, "pad"_a, "order"_a)
      .def_prop_ro("length", &Sampler::length)
      .def_prop_ro("num_replicas", option<&SamplerOptions::replicas>)
      .def_prop_ro("rank", option<&SamplerOptions::rank>)
      .def_prop_ro("shuffle", option<&SamplerOptions::shuffle>)
      .def_prop_ro("seed", option<&SamplerOptions::seed>)
      .def_prop_ro("drop_last", option<&SamplerOptions::dropLast>)
      .def_prop_ro("pad", option<&SamplerOptions::pad>)
      .def_prop_ro(
          "order",
          [](const Sampler &self) { return toString(self.options().order); })
      .def_prop_ro("num_samples", &Sampler::samplesPerEpoch,
                   "How many indices this rank gets in a whole epoch.")
      .def_prop_ro("total_size", &Sampler::totalSize,
                   "How many all ranks get together.")
      .def_prop_rw("epoch", &Sampler::epoch,
                   [](Sampler &self, const Integer &epoch) {
                     self.setEpoch(toUint64(epoch, "the epoch"));
                   })
      .def_prop_rw(
          "cursor",
          [](const Sampler &self) {
            return std::pair(self.cursor().start, self.cursor().asked);
          },
          [](Sampler &self, std::pair<int64_t, uint64_t> cursor) {
            self.setCursor({cursor.first, cursor.second});
          })
      .def("__len__", &Sampler::size)
      .def(
          "start_pass",
          [](Sampler &self, bool withEpoch) {
            return Iterator{self.startPass(), withEpoch};
          },
          "with_epoch"_a)
      .def("get_state", getState, "consumed"_a = nb::none())
      .def("set_state", setState, "state"_a.none());
}

} // namespace kybos::python

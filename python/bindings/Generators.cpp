// A generator's state. `kybos.Generator` adds the device of its output.

#include "Generators.h"

#include "Conversions.h"
#include "Interpreter.h"
#include "kybos/Runtime/Generator.h"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace kybos::python {

static Engine toEngine(nb::handle name) {
  if (!PyUnicode_Check(name.ptr()))
    refuseType("engine", "a string, such as 'sfc64'", name);
  return parseEngine(nb::cast<std::string_view>(name));
}

static uint32_t toReplicates(nb::handle count) {
  uint64_t replicates = toUint64(count, "replicates");
  if (replicates > maxReplicates)
    throw ValueError("replicates must be at most " +
                     std::to_string(maxReplicates) + ", not " +
                     std::to_string(replicates));
  return static_cast<uint32_t>(replicates);
}

static GeneratorState makeState(const Integer &seed, const Integer &stream,
                                const Integer &position,
                                const Integer &children,
                                const Hinted<"str"> &engine,
                                const Integer &replicates) {
  GeneratorState state{toUint64(seed, "a seed"),
                       toUint64(stream, "a stream"),
                       toUint64(position, "a position"),
                       toUint64(children, "a count of children"),
                       toEngine(engine),
                       toReplicates(replicates)};
  state.check();
  return state;
}

/// A Philox state reads as it always has.
static nb::str describe(const GeneratorState &state) {
  std::string more;
  if (state.engine != Engine::Philox)
    more = ", engine='" + std::string(toString(state.engine)) + "'";
  if (state.replicates != 0)
    more += ", replicates=" + std::to_string(state.replicates);
  return nb::str("GeneratorState(seed={}, stream={}, position={}, "
                 "children={}{})")
      .format(state.seed, state.stream, state.position, state.children, more);
}

static void bindState(nb::module_ &module) {
  nb::class_<GeneratorState>(
      module, "GeneratorState",
      R"(A generator as it once was. Passed as `generator=`, it advances nothing.

Example:
    >>> state = kb.Generator(1).get_state()
    >>> kb.GeneratorState.from_dict(state.to_dict()) == state
    True)")
      .def_ro("seed", &GeneratorState::seed)
      .def_ro("stream", &GeneratorState::stream)
      .def_ro("position", &GeneratorState::position)
      .def_ro("children", &GeneratorState::children,
              "How many generators have been spawned.")
      .def_prop_ro(
          "engine",
          [](const GeneratorState &self) { return toString(self.engine); },
          "'philox', 'sfc64' or 'sobol'.")
      .def_ro("replicates", &GeneratorState::replicates,
              "Those of Sobol points, and 0 for any other engine.")
      .def(
          "to_dict",
          [](const GeneratorState &self)->Hinted<"dict[str, typing.Any]"> {
            return import("kybos._states", "to_dict")(self);
          },
          "The state as strings and small numbers, which survive JSON exactly.")
      .def_static(
          "from_dict",
          [](const Hinted<"collections.abc.Mapping[str, typing.Any]"> &fields)
              ->Hinted<"GeneratorState"> {
                return import("kybos._states", "from_dict")(fields);
              },
          "fields"_a.none(), R"(Makes a state again from its dictionary.

Args:
    fields: What `to_dict` gave.)")
      .def("__eq__", isEqual<GeneratorState>, nb::arg().none())
      .def("__hash__",
           [](const GeneratorState &self) {
             return nb::hash(nb::make_tuple(self.seed, self.stream,
                                            self.position, self.children));
           })
      .def("__getstate__",
           [](const GeneratorState &self) { return toBytes(self.serialize()); })
      .def("__setstate__",
           [](GeneratorState *self, const nb::bytes &bytes) {
             new (self) GeneratorState(GeneratorState::parse(viewBytes(bytes)));
           })
      .def("__reduce__", reduceByState)
      .def("__repr__", describe);
  module.def("make_state", makeState, "seed"_a, "stream"_a, "position"_a,
             "children"_a, "engine"_a = "philox", "replicates"_a = 0);
}

static std::vector<GeneratorState> spawn(Generator &self, const Integer &n) {
  std::vector<GeneratorState> states;
  for (const Generator &child : self.spawn(toUint64(n, "n")))
    states.push_back(child.getState());
  return states;
}

void bindGenerators(nb::module_ &module) {
  bindState(module);
  nb::class_<Generator>(module, "GeneratorBase")
      .def(
          "__init__",
          [](Generator *self, const Hinted<"typing.SupportsIndex"> &seed,
             const Integer &stream, const Hinted<"str"> &engine,
             const Integer &replicates) {
            new (self) Generator({seed.is_none() ? Generator().initialSeed()
                                                 : toUint64(seed, "a seed"),
                                  toUint64(stream, "a stream"), 0, 0,
                                  toEngine(engine), toReplicates(replicates)});
          },
          "seed"_a.none(), "stream"_a, "engine"_a.none() = "philox",
          "replicates"_a = 0)
      .def("get_state", &Generator::getState,
           "An immutable, picklable copy of the state.")
      .def(
          "set_state",
          [](Generator &self, const Hinted<"GeneratorState"> &object) {
            const auto *state = valueIf<GeneratorState>(object);
            if (!state)
              refuseType("a state", "what get_state() returns", object);
            self.setState(*state);
          },
          "state"_a, R"(Goes back to an earlier state, and to its engine.

Args:
    state: What `get_state` gave.

Example:
    >>> generator = kb.Generator(1)
    >>> state, first = generator.get_state(), generator.random()
    >>> generator.set_state(state)
    >>> generator.random() == first
    True)")
      .def("initial_seed", &Generator::initialSeed,
           "The seed, even if the operating system chose it.")
      .def(
          "manual_seed",
          [](nb::pointer_and_handle<Generator> self, const Integer &seed)
              ->Hinted<"typing.Self"> {
                self.p->manualSeed(toUint64(seed, "a seed"));
                return nb::borrow(self.h);
              },
          "seed"_a, R"(Starts again from this seed, with the same engine.

Args:
    seed: An integer in [0, 2**64).)")
      .def(
          "advance",
          [](nb::pointer_and_handle<Generator> self, const Integer &n)
              ->Hinted<"typing.Self"> {
                self.p->advance(toUint64(n, "n"));
                return nb::borrow(self.h);
              },
          "n"_a, R"(Skips ahead at no cost, and returns this generator.

Args:
    n: The number of values or launches to skip.

Example:
    >>> kb.Generator(1).advance(2).random() == kb.Generator(1).random(3).tolist()[2]
    True)");

  module.def("reduce_by_state", reduceByState, "obj"_a);
  module.def("spawn_states", spawn, "generator"_a, "n"_a);
  module.def(
      "fold_in_state",
      [](const Generator &generator, const Integer &x) {
        return generator.foldIn(toUint64(x, "x")).getState();
      },
      "generator"_a, "x"_a);
  module.def(
      "manual_seed",
      [](const Integer &seed) { manualSeed(toUint64(seed, "a seed")); },
      "seed"_a,
      "Seeds the default generator, which a launch without `generator=` uses.");

  bindDraws(module);
  bindSamplers(module);
  bindWords(module);
}

} // namespace kybos::python

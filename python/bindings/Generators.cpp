// A generator's state. `kybos.Generator` adds the device of its output.

#include "Generators.h"

#include "Conversions.h"
#include "kybos/Runtime/Generator.h"

#include <nanobind/stl/vector.h>

namespace kybos::python {

static void bindState(nb::module_ &module) {
  nb::class_<GeneratorState>(module, "GeneratorState",
                             "A generator as it once was. Passed as "
                             "`generator=`, it advances nothing.")
      .def_ro("seed", &GeneratorState::seed)
      .def_ro("stream", &GeneratorState::stream)
      .def_ro("position", &GeneratorState::position)
      .def_ro("children", &GeneratorState::children,
              "How many generators have been spawned.")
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
      .def("__repr__", [](const GeneratorState &self) {
        return nb::str("GeneratorState(seed={}, stream={}, position={}, "
                       "children={})")
            .format(self.seed, self.stream, self.position, self.children);
      });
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
             const Integer &stream) {
            new (self) Generator(seed.is_none() ? Generator().initialSeed()
                                                : toUint64(seed, "a seed"),
                                 toUint64(stream, "a stream"));
          },
          "seed"_a.none(), "stream"_a)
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
          "state"_a, "Goes back to a state from `get_state`.")
      .def("initial_seed", &Generator::initialSeed,
           "The seed, even if the operating system chose it.")
      .def(
          "manual_seed",
          [](nb::pointer_and_handle<Generator> self, const Integer &seed)
              ->Hinted<"typing.Self"> {
                self.p->manualSeed(toUint64(seed, "a seed"));
                return nb::borrow(self.h);
              },
          "seed"_a, "Starts again, as `Generator(seed)` would.")
      .def(
          "advance",
          [](nb::pointer_and_handle<Generator> self, const Integer &n)
              ->Hinted<"typing.Self"> {
                self.p->advance(toUint64(n, "n"));
                return nb::borrow(self.h);
              },
          "n"_a, "Skips `n` samples or launches, and returns this generator.");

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

#include "Samples.h"

#include "Call.h"
#include "Conversions.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

namespace kybos::python {
namespace {

template <typename Range, typename Convert>
List toList(const Range &values, Convert convert) {
  nb::list all;
  for (const auto &value : values)
    all.append(convert(value));
  return nb::object(all);
}

List toNumbers(const std::vector<Scalar> &values) {
  return toList(values, toNumber);
}

/// `read` gives the compiled kernel, with the positional arguments and the
/// keywords of a launch.
void create(FlatSample *self,
            const Hinted<"collections.abc.Callable[[], typing.Any]"> &read,
            const Hinted<"WorldBase"> &across, bool copies) {
  const World *world = across.is_none() ? nullptr : valueIf<World>(across);
  if (!world && !across.is_none())
    refuseType("across", "kybos.world()", across);
  SampleOptions options{world ? *world : World(), copies};

  nb::object parts;
  const CompiledKernel *compiled = nullptr;
  std::optional<Call> call;
  try {
    parts = sleepIfEnded([&] { return read(); });
    compiled = nb::cast<const CompiledKernel *>(parts[0]);
    call.emplace(*compiled, nb::borrow<nb::args>(parts[1]),
                 nb::borrow<nb::kwargs>(parts[2]));
  } catch (const std::exception &error) {
    std::string reason = error.what();
    if (world)
      callRuntime([&] { world->refuse(reason); });
    throw;
  }
  Sample sample = callRuntime([&] {
    return Sample(compiled->kernel, call->items, std::move(call->arguments),
                  call->options, options);
  });
  new (self)
      FlatSample{std::move(sample), compiled->kernel.signature().results};
}

/// Drops the first axis of the only result.
FlatSample selectRow(const FlatSample &self, size_t index) {
  Shape shape = self.results.at(0).shape();
  Result row{self.results[0].dtype};
  for (size_t axis = 1; axis < shape.size(); ++axis)
    row.length = row.length.value_or(1) * shape[axis];
  if (shape.size() > 2)
    row.axes.assign(shape.begin() + 1, shape.end());
  size_t length = row.length.value_or(1);
  return {self.sample.columns(index * length, length), {row}};
}

void bindParts(nb::class_<FlatSample> &base) {
  base.def("__init__", create, "read"_a, "across"_a.none(), "copies"_a)
      .def_prop_ro("items",
                   [](const FlatSample &self) {
                     Items items = self.sample.items();
                     return std::pair(items.first, items.first + items.count);
                   })
      .def_prop_ro("results",
                   [](const FlatSample &self) {
                     return toList(self.results, [](const Result &result) {
                       return nb::make_tuple(toNumpy(result.dtype),
                                             toTuple(result.shape()));
                     });
                   })
      .def_prop_ro(
          "state", [](const FlatSample &self)->Hinted<"GeneratorState | None"> {
            const auto *state = std::get_if<GeneratorState>(
                &self.sample.launchOptions().generator);
            return state ? nb::cast(GeneratorState(*state)) : nb::none();
          })
      .def_prop_ro(
          "arguments",
          [](const FlatSample &self) {
            return toList(self.sample.arguments(), [](const Argument &x) {
              const auto *array = std::get_if<Array>(&x);
              if (array)
                return nb::cast(Array(*array));
              auto scalar = std::get<Scalar>(x);
              return toNumpy(scalar.dtype()).attr("type")(toNumber(scalar));
            });
          })
      .def("slice",
           [](const FlatSample &self, int64_t begin, int64_t end) {
             return FlatSample{self.sample.slice(begin, end), self.results};
           })
      .def("select",
           [](const FlatSample &self, size_t first, size_t count) {
             Sample fewer = self.sample.results(first, count);
             auto start = self.results.begin() + first;
             return FlatSample{std::move(fewer), {start, start + count}};
           })
      .def("select_row", selectRow)
      .def("at",
           [](const FlatSample &self, int64_t position) {
             return toNumbers(
                 callRuntime([&] { return self.sample.at(position); }));
           })
      .def(
          "to_arrays",
          [](const FlatSample &self, const Watch &watch) {
            return self.ask(watch, [&](const Sample &sample) {
              std::vector<Array> arrays = sample.toArrays();
              for (size_t i = 0; i < arrays.size(); ++i) {
                Shape shape = self.results[i].shape();
                shape.insert(shape.begin(), sample.size());
                arrays[i] = arrays[i].reshape(shape);
                arrays[i].wait();
              }
              return arrays;
            });
          },
          "watch"_a.none());
}

List mean(const FlatSample &self, const Watch &watch,
          std::optional<double> standardError,
          std::optional<std::pair<size_t, double>> control) {
  MeanOptions options{standardError};
  if (control)
    options.control = Control{control->first, control->second};
  return self.byResult(
      self.ask(watch, [&](const Sample &all) { return all.mean(options); }));
}

List spreads(const FlatSample &self, const Watch &watch, int64_t ddof,
             bool takesRoot) {
  return toList(self.ask(watch, [](const Sample &all) { return all.mean(); }),
                [&](const Estimate &column) {
                  return takesRoot ? column.standardDeviation(ddof)
                                   : column.variance(ddof);
                });
}

List extremes(const FlatSample &self, const Watch &watch) {
  return toList(self.ask(watch, std::mem_fn(&Sample::extremes)),
                [](const std::pair<Extreme, Extreme> &column) {
                  const auto &[least, greatest] = column;
                  return nb::make_tuple(toNumber(least.value),
                                        toNumber(greatest.value),
                                        least.position, greatest.position);
                });
}

std::vector<std::vector<int64_t>>
histogram(const FlatSample &self, const Watch &watch, const List &columns) {
  std::vector<std::vector<Scalar>> edges;
  for (nb::handle column : columns) {
    edges.emplace_back();
    for (nb::handle edge : column) {
      std::optional<Scalar> number = toScalar(edge, DType::F64);
      if (!number)
        refuseType("a histogram's edge", "a real number", edge);
      edges.back().push_back(*number);
    }
  }
  return self.ask(watch,
                  [&](const Sample &all) { return all.histogram(edges); });
}

void bindQuestions(nb::class_<FlatSample> &base) {
  using Chances = std::vector<double>;
  auto watch = "watch"_a.none();
  base.def(
          "sum",
          [](const FlatSample &self, const Watch &watch) {
            return self.byResult(self.ask(watch, std::mem_fn(&Sample::sum)));
          },
          watch)
      .def("mean", mean, watch, "stderr"_a.none(), "control"_a.none())
      .def("spreads", spreads, watch, "ddof"_a, "takes_root"_a)
      .def(
          "covariance",
          [](const FlatSample &self, const Watch &watch, int64_t ddof) {
            return self.ask(
                watch, [&](const Sample &all) { return all.covariance(ddof); });
          },
          watch, "ddof"_a)
      .def("extremes", extremes, watch)
      .def(
          "find_nonfinite",
          [](const FlatSample &self, const Watch &watch) {
            return self.ask(watch, std::mem_fn(&Sample::findNonfinite));
          },
          watch)
      .def(
          "quantiles",
          [](const FlatSample &self, const Watch &watch, const Chances &q) {
            return toList(
                self.ask(watch,
                         [&](const Sample &all) { return all.quantiles(q); }),
                toNumbers);
          },
          watch, "q"_a)
      .def(
          "tail_means",
          [](const FlatSample &self, const Watch &watch, const Chances &q) {
            return self.ask(
                watch, [&](const Sample &all) { return all.tailMeans(q); });
          },
          watch, "q"_a)
      .def("histogram", histogram, watch, "edges"_a);
}

} // namespace

void bindSamples(nb::module_ &module) {
  nb::class_<FlatSample> base(module, "FlatSample");
  bindParts(base);
  bindQuestions(base);
  bindGradients(module, base);
}

} // namespace kybos::python

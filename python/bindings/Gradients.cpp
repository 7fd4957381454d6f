// What `Sample.grad` calls.

#include "kybos/Jit/Gradients.h"

#include "Samples.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace kybos::python {

static GradientKernel compile(const FlatSample &self,
                              const std::vector<std::string> &names,
                              bool usesScores, std::optional<bool> isReverse) {
  GradientOptions options{usesScores ? GradientMethod::Score
                                     : GradientMethod::Pathwise};
  if (isReverse)
    options.mode = *isReverse ? GradientMode::Reverse : GradientMode::Forward;
  return callRuntime(
      [&] { return differentiate(self.sample, names, options); });
}

/// The value's estimates, and those of the derivatives by each name. Each list
/// has one for each result.
static Hinted<"tuple[list[Estimate], dict[str, list[Estimate]]]">
gradient(const FlatSample &self, const Watch &watch,
         const GradientKernel &kernel, bool wantsValue) {
  ValueAndGradient answer = self.ask(watch, [&](const Sample &sample) {
    return wantsValue ? sample.valueAndGrad(kernel)
                      : ValueAndGradient{{}, sample.grad(kernel)};
  });
  nb::dict byName;
  for (const Derivative &derivative : answer.gradient) {
    nb::list all;
    size_t first = 0;
    for (const Result &result : self.results) {
      size_t length = result.length.value_or(1);
      all.append(toResult(
          callRuntime([&] { return derivative.columns(first, length); }),
          result));
      first += length;
    }
    byName[nb::cast(derivative.name)] = all;
  }
  return nb::make_tuple(
      wantsValue ? self.byResult(answer.value) : List(nb::list()), byName);
}

void bindGradients(nb::module_ &module, nb::class_<FlatSample> &base) {
  nb::class_<GradientKernel> opaque(module, "GradientKernel");
  base.def_prop_ro(
          "identity", [](const FlatSample &self)->Hinted<"tuple[int, ...]"> {
            nb::list numbers;
            numbers.append(self.sample.kernel().program().id());
            for (size_t result : self.sample.resultNumbers())
              numbers.append(result);
            return nb::object(nb::tuple(numbers));
          },
          "Samples that agree on this can share a `GradientKernel`.")
      .def("differentiate", compile, "names"_a, "uses_scores"_a,
           "is_reverse"_a.none())
      .def("gradient", gradient, "watch"_a.none(), "kernel"_a, "wants_value"_a);
}

} // namespace kybos::python

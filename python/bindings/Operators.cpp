// What `kybos.torch` and `kybos.jax` call.

#include "Call.h"
#include "Conversions.h"
#include "Interpreter.h"
#include "Operands.h"
#include "Operator.h"
#include "XlaApi.h"

#include <nanobind/stl/vector.h>

namespace kybos::python {
namespace {

using List = Hinted<"list[typing.Any]">;

std::vector<Array> toArrays(const List &objects) {
  std::vector<Array> arrays;
  for (nb::handle object : objects)
    arrays.push_back(toArray(object));
  return arrays;
}

/// The outputs decide the device.
void run(const Operator &self, int64_t first, int64_t count, const Any &key,
         const List &operands, const List &outputs) {
  std::vector<Array> targets = toArrays(outputs);
  OperatorCall call{count, targets.at(0).device(), toArray(key),
                    toArrays(operands), targets};
  call.items.first = first;
  callRuntime([&] { self.run(call); });
}

nb::bytes toBytesOf(const Operator &self, size_t place, const Any &number) {
  DType dtype = self.signature().parameters.at(place).dtype;
  std::optional<Scalar> scalar = toScalar(number, dtype);
  if (!scalar)
    refuseType("it", "a number", number);
  uint64_t bits = scalar->convertTo(dtype).bits();
  return nb::bytes(&bits, sizeOf(dtype));
}

List describeParameters(const Operator &self) {
  nb::list all;
  for (const Parameter &parameter : self.signature().parameters)
    all.append(nb::make_tuple(
        parameter.name, toNumpy(parameter.dtype),
        parameter.isArray ? nb::cast(parameter.shape.size()) : nb::none()));
  return nb::object(all);
}

List describeResults(const Operator &self) {
  nb::list all;
  for (const Result &result : self.signature().results)
    all.append(nb::make_tuple(toNumpy(result.dtype), toTuple(result.shape())));
  return nb::object(all);
}

List describeGradients(const Operator &self) {
  nb::list all;
  for (std::optional<DType> dtype : self.gradientTypes())
    all.append(dtype ? toNumpy(*dtype) : nb::none());
  return nb::object(all);
}

} // namespace

void bindOperators(nb::module_ &module) {
  using Places = std::vector<size_t>;
  nb::class_<Operator>(module, "Operator")
      .def(
          "__init__",
          [](Operator *self, const CompiledKernel &compiled, bool isElementwise,
             std::string_view engine) {
            new (self)
                Operator(compiled.kernel, isElementwise, parseEngine(engine));
          },
          "compiled"_a, "is_elementwise"_a, "engine"_a)
      .def(
          "product",
          [](const Operator &self, const Places &inputs,
             const Places &results) {
            return callRuntime([&] { return self.product(inputs, results); });
          },
          "inputs"_a, "results"_a)
      .def_prop_ro("name", &Operator::name)
      .def_prop_ro(
          "takes_rng",
          [](const Operator &self) { return self.signature().takesRng; })
      .def_prop_ro("parameters", describeParameters,
                   "Each one's name, dtype, and rank or None.")
      .def_prop_ro("results", describeResults, "Each one's dtype and shape.")
      .def_prop_ro("gradient_dtypes", describeGradients)
      .def_prop_ro("has_scores", &Operator::hasScores)
      .def("bytes_of", toBytesOf, "place"_a, "number"_a.none())
      .def("publish", publish)
      .def("run", run, "first"_a, "count"_a, "key"_a, "operands"_a,
           "outputs"_a);
  module.def(
      "xla_handlers", []()->Hinted<"dict[str, typing.Any]"> {
        nb::dict handlers;
        handlers["cpu"] = nb::capsule(reinterpret_cast<void *>(xla::runOnCpu));
        handlers["CUDA"] =
            nb::capsule(reinterpret_cast<void *>(xla::runOnCuda));
        return nb::object(handlers);
      });
}

} // namespace kybos::python

// The bases of `kybos.Tally` and `kybos.Bank`.

#include "Collectors.h"

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"
#include "kybos/Runtime/Bank.h"
#include "kybos/Runtime/Tally.h"

#include <nanobind/stl/optional.h>

namespace kybos::python {
namespace {

using Floats = Hinted<"numpy.typing.NDArray[numpy.float64]">;

std::optional<Device> toDevice(nb::handle where) {
  std::optional<Queue> queue = toPlacement(where).queue();
  return queue ? std::optional(queue->device()) : std::nullopt;
}

/// A NumPy array that owns the elements.
template <typename T>
nb::object moveIntoNumpy(std::vector<T> elements, Shape shape, DType dtype) {
  auto owner = std::make_shared<std::vector<T>>(std::move(elements));
  owner->reserve(1);
  return viewInNumpy(
      Array::wrap(owner->data(), std::move(shape), dtype, {}, owner));
}

template <auto Statistic>
Floats read(const Tally &self) {
  return moveIntoNumpy(callRuntime([&] { return (self.*Statistic)(); }),
                       self.shape(), DType::F64);
}

/// A member that waits for the launches before it.
template <typename Collector, auto Member>
auto waiting(const Collector &self) {
  return callRuntime([&] { return (self.*Member)(); });
}

template <typename Collector>
void bindShared(nb::class_<Collector> &type) {
  type.def_prop_ro("device", &Collector::device,
                   "The device that its launches must use, or None for any.")
      .def("clear", waiting<Collector, &Collector::clear>,
           "Empties it, once the launches so far are done.")
      .def("__getstate__",
           [](const Collector &self) {
             return toBytes(waiting<Collector, &Collector::serialize>(self));
           })
      .def("__setstate__",
           [](Collector *self, const nb::bytes &stored) {
             std::span<const std::byte> bytes = viewBytes(stored);
             new (self) Collector(
                 callRuntime([&] { return Collector::parse(bytes); }));
           })
      .def("__reduce__", reduceByState);
}

void bindTally(nb::module_ &module) {
  nb::class_<Tally> type(module, "TallyBase");
  bindShared(type);
  type.def(
          "__init__",
          [](Tally *self, const ShapeLike &shape, const Integer &batches,
             const Where &device) {
            TallyOptions options{.device = toDevice(device)};
            if (!batches.is_none())
              options.batches = toInt64(batches, "batches");
            new (self) Tally(toShape(shape), options);
          },
          "shape"_a.none(), "batches"_a.none(), "device"_a.none())
      .def(
          "__init__",
          [](Tally *self, const Tally &first, const Tally &second) {
            new (self) Tally(callRuntime([&] { return first.merge(second); }));
          },
          "first"_a, "second"_a)
      .def_prop_ro(
          "shape", [](const Tally &self)->Hinted<"tuple[int, ...]"> {
            return toTuple(self.shape());
          },
          "The number of bins along each axis.")
      .def_prop_ro("batches", &Tally::batches, "Their number, or None.")
      .def_prop_ro("count", waiting<Tally, &Tally::count>,
                   "The items launched.")
      .def_prop_ro("nbytes", waiting<Tally, &Tally::bytes>,
                   "The memory that the bins take at present.")
      .def_prop_ro("total", read<&Tally::total>,
                   "The exact sum of each bin, rounded once.")
      .def_prop_ro("mean", read<&Tally::mean>,
                   "The exact sum of each bin over `count`, rounded once.")
      .def_prop_ro("stderr", read<&Tally::standardError>,
                   "The standard error of each mean, from the batches.");
}

void bindBank(nb::module_ &module) {
  using Fields = Hinted<"list[tuple[str, numpy.dtype[typing.Any]]]">;
  nb::class_<Bank> type(module, "BankBase");
  bindShared(type);
  type.def(
          "__init__",
          [](Bank *self, const Fields &given, const Where &device) {
            std::vector<Field> fields;
            for (nb::handle field : given)
              fields.push_back({nb::cast<std::string>(field[0]),
                                toDType(nb::object(field[1]))});
            new (self) Bank(std::move(fields), toDevice(device));
          },
          "fields"_a, "device"_a.none())
      .def("__len__", waiting<Bank, &Bank::size>);
  module.def(
      "bank_fields",
      [](const Bank &bank) -> Fields {
        nb::list fields;
        for (const Field &field : bank.fields())
          fields.append(
              nb::make_tuple(decode(field.name), toNumpy(field.dtype)));
        return nb::object(fields);
      },
      "bank"_a);
  module.def(
      "bank_bytes",
      [](const Bank &bank)->Hinted<"numpy.typing.NDArray[numpy.uint8]"> {
        std::vector<std::byte> bytes = waiting<Bank, &Bank::entries>(bank);
        Shape shape{std::ssize(bytes)};
        return moveIntoNumpy(std::move(bytes), shape, DType::U8);
      },
      "bank"_a);
}

} // namespace

void bindCollectors(nb::module_ &module) {
  bindTally(module);
  bindBank(module);
}

} // namespace kybos::python

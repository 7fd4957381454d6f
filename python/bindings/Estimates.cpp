#include "Estimates.h"

#include "Conversions.h"

namespace kybos::python {
namespace {

/// `kybos.Estimate`: one number's, or one for each element of an array.
struct Estimates {
  std::vector<Estimate> columns;
  Shape shape;

  bool operator==(const Estimates &) const = default;
};

nb::object toArray(const nb::list &values, const char *dtype,
                   const Shape &shape) {
  return import("numpy", "array")(values, dtype)
      .attr("reshape")(toTuple(shape));
}

template <auto Statistic, auto... Arguments>
Any compute(const Estimates &self) {
  nb::list values;
  for (const Estimate &column : self.columns)
    values.append((column.*Statistic)(Arguments...));
  return self.shape.empty() ? nb::object(values[0])
                            : toArray(values, "float64", self.shape);
}

int64_t count(const Estimates &self) {
  return self.columns.empty() ? 0 : self.columns[0].count();
}

size_t countReplicates(const Estimates &self) {
  return self.columns.empty() ? 0 : self.columns[0].replicates().size();
}

Estimates merge(Estimates merged, const Estimates &other) {
  if (merged.shape != other.shape)
    throw ValueError("estimates of different shapes cannot be merged");
  for (size_t i = 0; i < merged.columns.size(); ++i)
    merged.columns[i].merge(other.columns[i]);
  return merged;
}

/// Whether it is a row, or else its several axes; and then its columns.
using Stored = Hinted<"tuple[bool | tuple[int, ...], list[bytes]]">;

Stored store(const Estimates &self) {
  nb::list columns;
  for (const Estimate &column : self.columns)
    columns.append(toBytes(column.serialize()));
  return nb::make_tuple(self.shape.size() > 1 ? toTuple(self.shape)
                                              : nb::cast(!self.shape.empty()),
                        columns);
}

bool isConsistent(const Estimates &self) {
  int64_t size = 1;
  for (int64_t extent : self.shape)
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size))
      return false;
  return size == std::ssize(self.columns) &&
         std::ranges::all_of(self.columns, [&](const Estimate &column) {
           return column.count() == count(self) &&
                  column.replicates().size() == countReplicates(self);
         });
}

void restore(Estimates *self, const Stored &stored) {
  Estimates restored;
  for (nb::handle column : nb::object(stored[1]))
    restored.columns.push_back(
        Estimate::parse(viewBytes(nb::cast<nb::bytes>(column))));
  if (nb::object axes = stored[0]; axes.is(Py_True))
    restored.shape = {std::ssize(restored.columns)};
  else if (!axes.is(Py_False))
    restored.shape = toShape(axes);
  if (!isConsistent(restored))
    throw ValueError("the stored estimate is damaged");
  new (self) Estimates(std::move(restored));
}

/// What only arranges an estimate's numbers is written in Python.
template <typename... Arguments>
nb::object inPython(const char *name, const Arguments &...arguments) {
  return import("kybos._estimates", name)(arguments...);
}

bool fitsInt64(const ExactSum &sum) {
  Int128 value = sum.toInteger();
  return value == static_cast<int64_t>(value);
}

nb::object toTotal(const ExactSum &sum) {
  if (isFloat(sum.dtype()))
    return nb::cast(sum.toDouble());
  if (fitsInt64(sum))
    return nb::cast(static_cast<int64_t>(sum.toInteger()));
  return checked(PyLong_FromString(sum.str().c_str(), nullptr, 10));
}

} // namespace

nb::object toResult(std::span<const ExactSum> columns, const Result &result) {
  if (!result.length)
    return toTotal(columns[0]);
  nb::list totals;
  const char *dtype = isFloat(result.dtype) ? "float64" : "int64";
  for (const ExactSum &column : columns) {
    totals.append(toTotal(column));
    if (!isFloat(result.dtype) && !fitsInt64(column))
      dtype = "object";
  }
  return toArray(totals, dtype, result.shape());
}

nb::object toResult(std::span<const Estimate> columns, const Result &result) {
  return nb::cast(Estimates{{columns.begin(), columns.end()}, result.shape()});
}

void bindEstimates(nb::module_ &module) {
  nb::class_<Estimates>(
      module, "Estimate",
      R"(A mean and its standard error, from exact sums of values and squares.

They are floats, or NumPy arrays for a kernel that returns a local array.)")
      .def_prop_ro("value", compute<&Estimate::value>,
                   "The mean, rounded once; NaN for no items.")
      .def_prop_ro("stderr", compute<&Estimate::standardError>,
                   "The standard error, with n - 1; NaN below two items. With "
                   "Sobol points, it comes from the replicates.")
      .def_prop_ro("std", compute<&Estimate::standardDeviation, 1>,
                   "The items' standard deviation, with n - 1.")
      .def_prop_ro("replicates", countReplicates,
                   "The number of Sobol replicates; 0 for independent items.")
      .def_prop_ro("count", count, "The number of items.")
      .def("merge", merge, "other"_a,
           "The estimate that one launch over the items of both would give.")
      .def(
          "interval",
          [](nb::pointer_and_handle<Estimates> self, double level)
              ->Hinted<"tuple[typing.Any, typing.Any]"> {
                const std::vector<Estimate> &columns = self.p->columns;
                return inPython(
                    "interval", self.h, level,
                    columns.empty() ? 0 : columns[0].degreesOfFreedom());
              },
          "level"_a = 0.95,
          "The ends of Student's confidence interval for the true mean.")
      .def(
          "to_dict", [](nb::handle self)->Hinted<"dict[str, typing.Any]"> {
            return inPython("to_dict", self);
          },
          "`value`, `stderr` and `count`, and the exact sums as text. It is "
          "valid JSON, and a row of a pandas table.")
      .def_static(
          "from_dict",
          [](const Hinted<"collections.abc.Mapping[str, typing.Any]"> &stored)
              ->Hinted<"Estimate"> { return inPython("from_dict", stored); },
          "stored"_a, "The very estimate that `to_dict` stored.")
      .def("__float__",
           [](const Estimates &self) {
             if (!self.shape.empty())
               throw TypeError("an estimate of an array is not one float; "
                               "index its `.value`");
             return self.columns[0].value();
           })
      .def(
          "__format__",
          [](nb::handle self, const std::string &spec)->Hinted<"str"> {
            return inPython("to_text", self, spec);
          },
          "spec"_a, nb::sig("def __format__(self, spec: str, /) -> str"))
      .def(
          "_repr_html_", [](nb::handle self)->Hinted<"str"> {
            return inPython("to_html", self);
          })
      .def("__eq__", isEqual<Estimates>, nb::arg().none())
      .def("__hash__", count)
      .def("__getstate__", store)
      .def("__setstate__", restore)
      .def("__reduce__", reduceByState)
      .def("__repr__", [](nb::handle self) {
        return nb::str("Estimate(value={0.value!r}, stderr={0.stderr!r}, "
                       "count={0.count})")
            .format(self);
      });
  bindSamples(module);
}

} // namespace kybos::python

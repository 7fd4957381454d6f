#include "Estimates.h"

#include "Conversions.h"

namespace kybos::python {
namespace {

/// `kybos.Estimate`: one number's, or one for each column of a row.
struct Estimates {
  std::vector<Estimate> columns;
  bool isRow = false;

  bool operator==(const Estimates &) const = default;
};

template <auto Statistic>
Any compute(const Estimates &self) {
  nb::list values;
  for (const Estimate &column : self.columns)
    values.append((column.*Statistic)());
  return self.isRow ? import("numpy", "array")(values) : nb::object(values[0]);
}

int64_t count(const Estimates &self) {
  return self.columns.empty() ? 0 : self.columns[0].count();
}

Estimates merge(Estimates merged, const Estimates &other) {
  if (merged.isRow != other.isRow ||
      merged.columns.size() != other.columns.size())
    throw ValueError("estimates of different shapes cannot be merged");
  for (size_t i = 0; i < merged.columns.size(); ++i)
    merged.columns[i].merge(other.columns[i]);
  return merged;
}

using Stored = Hinted<"tuple[bool, list[bytes]]">;

Stored store(const Estimates &self) {
  nb::list columns;
  for (const Estimate &column : self.columns)
    columns.append(toBytes(column.serialize()));
  return nb::make_tuple(self.isRow, columns);
}

void restore(Estimates *self, const Stored &stored) {
  Estimates restored{{}, nb::cast<bool>(stored[0])};
  for (nb::handle column : nb::object(stored[1]))
    restored.columns.push_back(
        Estimate::parse(viewBytes(nb::cast<nb::bytes>(column))));
  if (!restored.isRow && restored.columns.size() != 1)
    throw ValueError("the stored estimate is damaged");
  new (self) Estimates(std::move(restored));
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
  return import("numpy", "array")(totals, dtype);
}

nb::object toResult(std::span<const Estimate> columns, const Result &result) {
  return nb::cast(
      Estimates{{columns.begin(), columns.end()}, result.length.has_value()});
}

void bindEstimates(nb::module_ &module) {
  nb::class_<Estimates>(
      module, "Estimate",
      R"(A mean and its standard error, from exact sums of values and squares.

They are floats, or NumPy arrays for a kernel that returns a local array.)")
      .def_prop_ro("value", compute<&Estimate::value>,
                   "The mean, rounded once; NaN for no items.")
      .def_prop_ro("stderr", compute<&Estimate::standardError>,
                   "The standard error, with n - 1; NaN below two items.")
      .def_prop_ro("count", count, "The number of items.")
      .def("merge", merge, "other"_a,
           "The estimate that one launch over the items of both would give.")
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
}

} // namespace kybos::python

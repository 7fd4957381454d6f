#include "Estimates.h"

#include "Conversions.h"
#include "Interpreter.h"

namespace kybos::python {
namespace {

/// `kybos.Estimate`: one number's, or one for each element of an array.
struct Estimates {
  std::vector<Estimate> columns;
  Shape shape;
  /// A gradient from reverse mode has these in place of the columns.
  std::optional<Tally> bins{}; // NOLINT(readability-redundant-member-init)

  bool operator==(const Estimates &other) const {
    return shape == other.shape && columns == other.columns &&
           serializeBins() == other.serializeBins();
  }

  std::vector<std::byte> serializeBins() const {
    return bins ? callRuntime([&] { return bins->serialize(); })
                : std::vector<std::byte>();
  }
};

nb::object toArray(const nb::list &values, const char *dtype,
                   const Shape &shape) {
  return import("numpy", "array")(values, dtype)
      .attr("reshape")(toTuple(shape));
}

nb::object inShape(const std::vector<double> &values, const Shape &shape) {
  if (shape.empty())
    return nb::cast(values[0]);
  nb::bytearray bytes(values.data(), values.size() * sizeof(double));
  return import("numpy", "frombuffer")(bytes).attr("reshape")(toTuple(shape));
}

template <auto Statistic, auto... Arguments>
nb::object ofColumns(const Estimates &self) {
  std::vector<double> values;
  values.reserve(self.columns.size());
  for (const Estimate &column : self.columns)
    values.push_back((column.*Statistic)(Arguments...));
  return inShape(values, self.shape);
}

template <auto OfColumn, auto OfBins>
Any compute(const Estimates &self) {
  if (!self.bins)
    return ofColumns<OfColumn>(self);
  Derivative derivative{"", {}, {}, self.bins};
  return inShape(callRuntime([&] { return (derivative.*OfBins)(); }),
                 self.shape);
}

Any deviation(const Estimates &self) {
  if (self.bins)
    throw ValueError("reverse mode sums an array's derivatives by batch, so "
                     "their deviation is not known; use `stderr`, or "
                     "mode=\"forward\"");
  return ofColumns<&Estimate::standardDeviation, 1>(self);
}

int64_t count(const Estimates &self) {
  if (self.bins)
    return callRuntime([&] { return self.bins->count(); });
  return self.columns.empty() ? 0 : self.columns[0].count();
}

size_t countReplicates(const Estimates &self) {
  if (self.bins)
    return self.bins->batches().value_or(1);
  return self.columns.empty() ? 0 : self.columns[0].replicates().size();
}

int64_t degreesOfFreedom(const Estimates &self) {
  if (self.bins)
    return std::clamp<int64_t>(count(self), 1, countReplicates(self)) - 1;
  return self.columns.empty() ? 0 : self.columns[0].degreesOfFreedom();
}

Estimates merge(Estimates merged, const Estimates &other) {
  if (merged.shape != other.shape)
    throw ValueError("estimates of different shapes cannot be merged");
  if (merged.bins.has_value() != other.bins.has_value())
    throw ValueError("an array's gradient from reverse mode merges only with "
                     "another; make both in one mode");
  if (merged.bins && other.bins)
    merged.bins = callRuntime([&] { return merged.bins->merge(*other.bins); });
  for (size_t i = 0; i < merged.columns.size(); ++i)
    merged.columns[i].merge(other.columns[i]);
  return merged;
}

/// Whether it is a row, or else its several axes; and then its columns, or its
/// one tally.
using Stored = Hinted<"tuple[bool | tuple[int, ...], list[bytes]]">;

Stored store(const Estimates &self) {
  nb::list parts;
  for (const Estimate &column : self.columns)
    parts.append(toBytes(column.serialize()));
  if (self.bins)
    parts.append(toBytes(self.serializeBins()));
  return nb::make_tuple(self.shape.size() > 1 || self.bins
                            ? toTuple(self.shape)
                            : nb::cast(!self.shape.empty()),
                        parts);
}

/// Nothing for a shape that no array can have.
std::optional<int64_t> countElements(const Shape &shape) {
  int64_t size = 1;
  for (int64_t extent : shape)
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size))
      return std::nullopt;
  return size;
}

bool isConsistent(const Estimates &self) {
  if (self.bins)
    return countElements(self.shape) == countElements(self.bins->shape());
  return countElements(self.shape) == std::ssize(self.columns) &&
         std::ranges::all_of(self.columns, [&](const Estimate &column) {
           return column.count() == count(self) &&
                  column.replicates().size() == countReplicates(self);
         });
}

void restore(Estimates *self, const Stored &stored) {
  Estimates restored;
  nb::object parts = stored[1];
  for (nb::handle part : parts) {
    auto bytes = nb::cast<nb::bytes>(part);
    if (nb::len(parts) == 1 &&
        std::string_view(bytes.c_str(), bytes.size()).starts_with("\x89KYTAL"))
      restored.bins = Tally::parse(viewBytes(bytes));
    else
      restored.columns.push_back(Estimate::parse(viewBytes(bytes)));
  }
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

nb::object toResult(Derivative derivative, const Result &result) {
  Shape shape = result.shape();
  shape.insert(shape.end(), derivative.shape.begin() + 1,
               derivative.shape.end());
  return nb::cast(Estimates{std::move(derivative.estimates), std::move(shape),
                            std::move(derivative.tally)});
}

void bindEstimates(nb::module_ &module) {
  nb::class_<Estimates>(
      module, "Estimate",
      R"(A mean and its standard error, from exact sums of values and squares.

They are floats, or NumPy arrays for a kernel that returns a local array.

Example:
    >>> @kb.kernel
    ... def number(i: kb.Index):
    ...     return i
    >>> estimate = number.mean(3)
    >>> print(f"{estimate:.2f}")
    1.00 ± 0.58
    >>> estimate.merge(number.mean(range(3, 5))) == number.mean(5)
    True)")
      .def_prop_ro("value", compute<&Estimate::value, &Derivative::value>,
                   "The mean, rounded once; NaN for no items.")
      .def_prop_ro(
          "stderr",
          compute<&Estimate::standardError, &Derivative::standardError>,
          "The standard error, with n - 1; NaN below two items. With "
          "Sobol points, it comes from the replicates.")
      .def_prop_ro("std", deviation,
                   "The items' standard deviation, with n - 1.")
      .def_prop_ro("replicates", countReplicates,
                   "The number of Sobol replicates, or of the batches of an "
                   "array's gradient; else 0.")
      .def_prop_ro("count", count, "The number of items.")
      .def("merge", merge, "other"_a,
           R"(The estimate that one launch over the items of both would give.

Args:
    other: The estimate of other items of the same kernel.)")
      .def(
          "interval",
          [](nb::pointer_and_handle<Estimates> self, double level)
              ->Hinted<"tuple[typing.Any, typing.Any]"> {
                return inPython("interval", self.h, level,
                                degreesOfFreedom(*self.p));
              },
          "level"_a = 0.95,
          R"(The ends of Student's confidence interval for the true mean.

Args:
    level: The chance that the interval holds the true mean.)")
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
          "stored"_a, R"(The very estimate that `to_dict` stored.

Args:
    stored: What `to_dict` gave.)")
      .def("__float__",
           [](const Estimates &self) {
             if (!self.shape.empty())
               throw TypeError("an estimate of an array is not one float; "
                               "index its `.value`");
             return self.bins
                        ? nb::cast<double>(
                              compute<&Estimate::value, &Derivative::value>(
                                  self))
                        : self.columns[0].value();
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

// The parts of `kybos._native`, and what all of them use.

#ifndef KYBOS_PYTHON_BINDINGS_H
#define KYBOS_PYTHON_BINDINGS_H

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

namespace kybos::python {

namespace nb = nanobind;
using namespace nb::literals;

void bindInterpreter();
void bindErrors();
void bindDevices(nb::module_ &module);
void bindLoans(nb::module_ &module);
void bindScopes(nb::module_ &module);
void bindProviders(nb::module_ &module);
void bindArrays(nb::module_ &module);
void bindGenerators(nb::module_ &module);
void bindEstimates(nb::module_ &module);
void bindCaptures(nb::module_ &module);
void bindKernels(nb::module_ &module);
void bindMatmul(nb::module_ &module);
void bindOperators(nb::module_ &module);
void bindWorkers(nb::module_ &module);
void bindExecutors(nb::module_ &module);

template <size_t Size>
struct TypeHint {
  constexpr TypeHint(const char (&text)[Size]) {
    std::copy_n(text, Size, letters);
  }
  char letters[Size];
};

/// Any object, with its type for the stubs. The function that takes one checks
/// it, since it can say better than nanobind what is wrong. A default of None
/// adds itself to the hint.
template <TypeHint Hint>
class Hinted : public nb::object {
public:
  using object::object;
  Hinted(nb::object value) : object(std::move(value)) {}

  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr auto Name = nb::detail::const_name(Hint.letters);
  static bool check_(nb::handle) { return true; }
  // NOLINTEND(readability-identifier-naming)
};

using Any = Hinted<"typing.Any">;
using Integer = Hinted<"typing.SupportsIndex">;

/// Takes what a function of the C API returns, or throws what it raised.
inline nb::object checked(PyObject *result) {
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

inline nb::object import(const char *module, const char *name) {
  return nb::module_::import_(module).attr(name);
}

} // namespace kybos::python

#endif // KYBOS_PYTHON_BINDINGS_H

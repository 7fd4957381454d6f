// What each launch checks of the Python objects that its kernel has captured.

#include "Bindings.h"

namespace kybos::python {
namespace {

bool holdSameObjects(const nb::tuple &lists, const nb::tuple &contents) {
  for (size_t i = 0; i < lists.size(); ++i) {
    auto list = nb::cast<nb::list>(lists[i]);
    auto before = nb::cast<nb::tuple>(contents[i]);
    if (list.size() != before.size())
      return false;
    auto element = before.begin();
    for (nb::handle now : list)
      if (!now.is(*element++))
        return false;
  }
  return true;
}

bool hasAnyChanged(const nb::tuple &reads) {
  try {
    for (nb::handle entry : reads) {
      auto parts = nb::cast<nb::tuple>(entry);
      nb::handle read = parts[0], value = parts[1], hasChanged = parts[2];
      if ((read.is_none() || !read().is(value)) && nb::bool_(hasChanged()))
        return true;
    }
    return false;
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_Exception))
      throw;
    // Translating again reports it, with its place.
    return true;
  }
}

} // namespace

void bindCaptures(nb::module_ &module) {
  module.def(
      "hold_same_objects", holdSameObjects,
      nb::sig("def hold_same_objects(lists: tuple[list[typing.Any], ...], "
              "contents: tuple[tuple[typing.Any, ...], ...], /) -> bool"),
      "Whether each list has the very objects that its tuple has.");
  module.def(
      "has_any_changed", hasAnyChanged,
      nb::sig("def has_any_changed(reads: tuple[tuple[typing.Any, ...], ...], "
              "/) -> bool"),
      "Takes triples of `read`, `value` and `has_changed`. The last is not "
      "asked if\n"
      "`read()` gives that very value, and is always asked if `read` is None.");
}

} // namespace kybos::python

// The base of `kybos.Sample`, whose answers are flat lists.

#ifndef KYBOS_PYTHON_SAMPLES_H
#define KYBOS_PYTHON_SAMPLES_H

#include "Estimates.h"
#include "Interpreter.h"
#include "kybos/Runtime/Sample.h"

namespace kybos::python {

using List = Hinted<"list[typing.Any]">;
/// Called with the share of the work that is done.
using Watch = Hinted<"collections.abc.Callable[[float], None] | None">;

struct FlatSample {
  Sample sample;
  /// Those that the sample has, with what is left of their axes.
  std::vector<Result> results;

  template <typename Question>
  auto ask(const Watch &watch, const Question &question) const {
    auto body = [&] { return question(sample); };
    if (watch.is_none())
      return callRuntime(body);
    return callRuntime(body, [&](Progress progress) {
      if (progress.total != 0)
        watch(static_cast<double>(progress.done) /
              static_cast<double>(progress.total));
    });
  }

  template <typename Column>
  List byResult(const std::vector<Column> &columns) const {
    nb::list all;
    std::span rest(columns);
    for (const Result &result : results) {
      size_t length = result.length.value_or(1);
      all.append(toResult(rest.first(length), result));
      rest = rest.subspan(length);
    }
    return nb::object(all);
  }
};

void bindGradients(nb::module_ &module, nb::class_<FlatSample> &base);

} // namespace kybos::python

#endif // KYBOS_PYTHON_SAMPLES_H

// Compiling and launching. A launch is one call into this file.

#include "Call.h"
#include "Collectors.h"
#include "Conversions.h"
#include "Estimates.h"
#include "Interpreter.h"
#include "kybos/Jit/Jit.h"
#include "kybos/Runtime/Interruptible.h"
#include "kybos/Runtime/Offloader.h"
#include "kybos/Runtime/World.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/vector.h>

namespace kybos::python {
namespace {

/// The base of `kybos.Kernel`. The state is in attributes of that class, where
/// the garbage collector sees it.
struct Launcher {};

nb::object currentCompilation(nb::handle launcher) {
  static const nb::handle isStale = PyUnicode_InternFromString("_is_stale");
  static const nb::handle compiled = PyUnicode_InternFromString("_compiled");
  if (nb::bool_(launcher.attr(isStale)()))
    return launcher.attr("_compile")();
  return launcher.attr(compiled);
}

/// This process runs `share` of the items, and stands for the others.
template <typename Run>
auto runWithBar(const std::string &name, int64_t count, int64_t share,
                const Run &run) {
  nb::object bar = import("kybos._progress", "Bar")(name, count);
  try {
    auto results = callRuntime(run, [&](Progress progress) {
      // The launch may still be waiting behind another.
      if (progress.total == share && share != 0)
        bar.attr("show")(int64_t(Int128{progress.done} * count / share));
    });
    bar.attr("close")(true);
    return results;
  } catch (...) {
    bar.attr("close")(false);
    throw;
  }
}

void waitFor(const Event &event) { event.wait(); }
void waitFor(const std::vector<Array> &results) { results.front().wait(); }
template <typename Accumulator>
void waitFor(const std::vector<Accumulator> &) {}

template <typename Convert>
nb::object packResults(const CompiledKernel &compiled, Convert convert) {
  const std::vector<Result> &results = compiled.kernel.signature().results;
  if (!compiled.returnsTuple)
    return convert(results.front());
  nb::list all;
  for (const Result &result : results)
    all.append(convert(result));
  return nb::tuple(all);
}

nb::object toPython(const CompiledKernel &, Event event) {
  return nb::cast(std::move(event));
}

nb::object toPython(const CompiledKernel &compiled, std::vector<Array> arrays) {
  auto next = arrays.begin();
  return packResults(
      compiled, [&](const Result &) { return nb::cast(std::move(*next++)); });
}

template <typename Accumulator>
nb::object toPython(const CompiledKernel &compiled,
                    const std::vector<Accumulator> &columns) {
  auto next = columns.begin();
  return packResults(compiled, [&](const Result &result) {
    std::span own(next, result.length.value_or(1));
    next += own.size();
    return toResult(own, result);
  });
}

/// A launch across ranks is over when it returns.
template <auto Across>
auto runAcross(const World &world, const Kernel &kernel, Call &call) {
  auto run = [&] {
    return (world.*Across)(kernel, call.items, std::move(call.arguments),
                           call.options);
  };
  if constexpr (std::is_void_v<decltype(run())>) {
    run();
    return Event();
  } else {
    return run();
  }
}

/// A kernel that takes or returns records has a compilation in Python, which
/// takes them apart and launches another.
nb::object delegate(nb::handle compilation, LaunchMode mode,
                    const nb::args &positional, const nb::kwargs &keywords) {
  return compilation.attr("run")(toString(mode), positional, keywords);
}

template <LaunchMode Mode, auto Method>
nb::object launch(nb::pointer_and_handle<Launcher> self,
                  const nb::args &positional, const nb::kwargs &keywords) {
  nb::object owner = sleepIfEnded([&] { return currentCompilation(self.h); });
  if (!valueIf<CompiledKernel>(owner))
    return delegate(owner, Mode, positional, keywords);
  const CompiledKernel &compiled = *valueIf<CompiledKernel>(owner);
  Call call(compiled, positional, keywords);
  auto run = [&] {
    auto results = (compiled.kernel.*Method)(
        call.items, std::move(call.arguments), call.options);
    if (call.showsProgress)
      waitFor(results);
    return results;
  };
  return toPython(compiled, call.showsProgress
                                ? runWithBar(compiled.name, call.items.count,
                                             call.items.count, run)
                                : callRuntime(run));
}

/// A launch that also takes `across`.
template <LaunchMode Mode, auto Method, auto Across>
nb::object share(nb::pointer_and_handle<Launcher> self,
                 const nb::args &positional, const nb::kwargs &keywords) {
  nb::object across = keywords.empty()
                          ? nb::none()
                          : keywords.attr("pop")("across", nb::none());
  if (across.is_none())
    return launch<Mode, Method>(self, positional, keywords);
  if (!valueIf<World>(across))
    across = import("kybos._workers",
                    "world_of")(across, keywords.attr("get")("device"));
  const World *world = valueIf<World>(across);

  nb::object owner;
  std::optional<Call> call;
  try {
    owner = sleepIfEnded([&] { return currentCompilation(self.h); });
    if (const auto *compiled = valueIf<CompiledKernel>(owner))
      call.emplace(*compiled, positional, keywords);
  } catch (const std::exception &error) {
    std::string reason = error.what();
    callRuntime([&] { world->refuse(reason); });
    throw;
  }
  if (!call) {
    keywords["across"] = across;
    return delegate(owner, Mode, positional, keywords);
  }
  const CompiledKernel &compiled = *valueIf<CompiledKernel>(owner);
  auto run = [&] { return runAcross<Across>(*world, compiled.kernel, *call); };
  return toPython(compiled,
                  call->showsProgress && world->rank() == 0
                      ? runWithBar(compiled.name, call->items.count,
                                   world->share(call->items).count, run)
                      : callRuntime(run));
}

/// `signature` is an `inspect.Signature`.
void compile(CompiledKernel *self, const std::string &text,
             const std::string &symbol, const std::string &name,
             const Hinted<"inspect.Signature"> &signature, bool returnsTuple) {
  Kernel kernel = callRuntime([&] {
    return parseProgram(text, "<kernel " + name + ">").kernel(symbol);
  });
  nb::object parameters = signature.attr("parameters");
  CompiledKernel compiled{kernel, name, nb::tuple(parameters), {},
                          0,      0,    returnsTuple};
  if (compiled.names.size() != kernel.signature().parameters.size())
    throw InternalCompilerError("the parameters of `" + name +
                                "` differ from those of its kernel");
  for (nb::handle parameter : parameters.attr("values")()) {
    nb::object kind = parameter.attr("kind");
    nb::object value = parameter.attr("default");
    compiled.firstKeyword += kind.is(parameter.attr("POSITIONAL_ONLY"));
    compiled.firstKeywordOnly += !kind.is(parameter.attr("KEYWORD_ONLY"));
    if (!value.is(parameter.attr("empty")))
      compiled.defaults[nb::object(parameter.attr("name"))] = value;
  }
  new (self) CompiledKernel(std::move(compiled));
}

void bindLauncher(nb::module_ &module) {
  nb::class_<Launcher> launcher(module, "Launcher");
  launcher.def(nb::init<>());
  auto bind = [&](const char *name, auto function, const char *result,
                  const char *help, const std::string &more = "") {
    std::string signature =
        "def " + std::string(name) +
        "(self, items: typing.SupportsIndex | range, /, *args: typing.Any, "
        "generator: GeneratorBase | GeneratorState | None = None, device: str "
        "| "
        "Device | Queue | None = None, progress: bool = False, " +
        more + "**kwargs: typing.Any) -> " + result;
    launcher.def(name, function, nb::sig(signature.c_str()), help);
  };
  std::string across = "across: typing.Any = None, ";
  bind("map", launch<LaunchMode::Map, &Kernel::map>, "typing.Any",
       "An `Array` of each item's result, or a tuple of them for a tuple.");
  bind(
      "sum", share<LaunchMode::Sum, &Kernel::sum, &World::sum>, "typing.Any",
      R"(The exact sum of the items' results: an int, or a float that is rounded once.

A local array gives a NumPy array of sums, and a tuple gives a tuple.)",
      across);
  bind("mean", share<LaunchMode::Mean, &Kernel::mean, &World::mean>,
       "typing.Any",
       "An `Estimate` of the items' mean, or a tuple of them for a tuple.",
       across);
  bind("launch", share<LaunchMode::Launch, &Kernel::launch, &World::launch>,
       "Event",
       "Queues a kernel that writes arrays, tallies or banks, and returns "
       "nothing.",
       across);
}

} // namespace

void bindKernels(nb::module_ &module) {
  bindCollectors(module);
  nb::class_<CompiledKernel>(module, "CompiledKernel")
      .def("__init__", compile, "text"_a, "symbol"_a, "name"_a, "signature"_a,
           "returns_tuple"_a)
      .def_prop_ro(
          "program_id",
          [](const CompiledKernel &self) { return self.kernel.program().id(); })
      .def_prop_ro("written",
                   [](const CompiledKernel &self) {
                     std::vector<bool> written;
                     for (const Parameter &parameter :
                          self.kernel.signature().parameters)
                       written.push_back(parameter.isWritten);
                     return written;
                   })
      .def(
          "stages",
          [](const CompiledKernel &self, const std::string &target) {
            return callRuntime([&] {
              return detail::computeInterruptibly(
                  [kernel = self.kernel, target] {
                    return listStages(kernel.program().source(), kernel.name(),
                                      target);
                  });
            });
          },
          "target"_a);
  bindLauncher(module);
  bindCaptures(module);
  module.def("compiler_targets", compilerTargets);
  module.def(
      "jit_statistics", []()->Hinted<"dict[str, int]"> {
        JitStatistics statistics = getJitStatistics();
        nb::dict counts;
        counts["compilations"] = statistics.compilations;
        counts["cache_hits"] = statistics.cacheHits;
        return nb::object(counts);
      });
  module.def("version", [] { return KYBOS_VERSION; });
}

} // namespace kybos::python

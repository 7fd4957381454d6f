#include "Providers.h"

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"
#include "kybos/Jit/Rewriter.h"

namespace kybos::python {
namespace {

/// Few enough items for a sum to need little memory and for Ctrl-C to be seen.
constexpr int64_t chunkItems = 1 << 16;

nb::object toRange(int64_t first, int64_t count) {
  return nb::handle(reinterpret_cast<PyObject *>(&PyRange_Type))(first,
                                                                 first + count);
}

nb::object viewArguments(const Arguments &arguments) {
  nb::list values;
  for (const Argument &argument : arguments)
    if (const auto *scalar = std::get_if<Scalar>(&argument))
      values.append(toNumpy(scalar->dtype()).attr("type")(toNumber(*scalar)));
    else
      values.append(viewInNumpy(std::get<Array>(argument)));
  return nb::tuple(values);
}

class PythonExecutable final : public Executable {
public:
  explicit PythonExecutable(nb::handle function) : function(share(function)) {}

  void run(const Launch &launch) override {
    for (int64_t done = 0;
         done < launch.items.count && launch.control->stopAt != 0;) {
      int64_t count = std::min(chunkItems, launch.items.count - done);
      callPython([&] { runChunk(launch, launch.items.first + done, count); });
      launch.control->itemsDone = done += count;
    }
  }

private:
  void runChunk(const Launch &launch, int64_t first, int64_t count) const {
    const Signature &signature = launch.kernel.signature();
    nb::list expected;
    for (const Result &result : signature.results) {
      Shape shape = result.shape();
      shape.insert(shape.begin(), count);
      expected.append(nb::make_tuple(toNumpy(result.dtype), toTuple(shape)));
    }
    nb::object rng = nb::none();
    if (signature.takesRng)
      rng = nb::make_tuple(launch.rng.seed, launch.rng.stream);
    nb::object results = import("kybos._offloaders", "run_chunk")(
        nb::handle(function.get()), toRange(first, count),
        viewArguments(launch.arguments), rng, expected);
    Items chunk = Items::range(first, first + count);
    for (size_t i = 0; i < signature.results.size(); ++i)
      launch.deliver(i, chunk, toOperand(nb::object(results[i]))->data());
  }

  Reference function;
};

/// What `kybos.Rewriter` offers, which Python only keeps and hands back.
struct RewrittenKernel {
  Offer offer;
};

class PythonProvider final : public Provider {
public:
  explicit PythonProvider(nb::handle provider)
      : provider(share(provider)),
        label(nb::str(provider.attr("name")).c_str()),
        servesEveryDevice(
            nb::cast<bool>(provider.attr("_serves_every_device"))) {}

  std::string name() const override { return label; }

  /// `ask` declines for a provider that does not list the engine.
  bool supports(Engine) const override { return true; }

  Offer offer(const LaunchRequest &request) override {
    if (!servesEveryDevice &&
        request.queue.device().backend() != Backend::Native)
      return Decline{"a provider in Python serves only native devices"};
    return callPython([&]() -> Offer {
      const Program &program = request.kernel.program();
      nb::object answer = import("kybos._offloaders", "ask")(
          nb::handle(provider.get()), program.id(), request.kernel.name(),
          program.source().text, request.queue, toString(request.mode),
          toRange(request.items.first, request.items.count),
          request.kernel.signature().takesRng,
          std::string(toString(request.kernel.signature().engine)));
      if (PyUnicode_Check(answer.ptr()))
        return Decline{nb::cast<std::string>(answer)};
      if (nb::isinstance<RewrittenKernel>(answer))
        return nb::cast<const RewrittenKernel &>(answer).offer;
      return std::make_shared<PythonExecutable>(answer);
    });
  }

private:
  Reference provider;
  std::string label;
  bool servesEveryDevice;
};

} // namespace

std::shared_ptr<Provider> toProvider(nb::handle object) {
  if (!nb::isinstance(object, import("kybos", "Provider")))
    return nullptr;
  return std::make_shared<PythonProvider>(object);
}

void bindProviders(nb::module_ &module) {
  nb::class_<RewrittenKernel>(module, "RewrittenKernel")
      .def(
          "__init__",
          [](RewrittenKernel *self, const std::string &text,
             const std::string &kernel, const Queue &queue,
             const std::string &engine) {
            new (self) RewrittenKernel{callRuntime([&] {
              return detail::compileRewritten(text, kernel, queue,
                                              parseEngine(engine));
            })};
          },
          "text"_a, "kernel"_a, "queue"_a, "engine"_a = "philox");
  module.def(
      "add_standing_provider",
      [](const std::string &name, nb::handle object) {
        addStandingOffloader(name, [provider = toProvider(object)](
                                       const Queue &) { return provider; });
      },
      "name"_a, "provider"_a);
}

} // namespace kybos::python

// Both ends of a launch on an executor. `kybos._workers` carries the chunks.

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"
#include "kybos/Jit/Jit.h"
#include "kybos/Runtime/Chunk.h"

#include <nanobind/stl/vector.h>

namespace kybos::python {
namespace {

using Run = Hinted<"collections.abc.Callable[..., None]">;

class PythonExecutor final : public Executor {
public:
  explicit PythonExecutor(nb::handle function) : function(share(function)) {}

  void run(const Job &job, Items items, const Deliver &deliver) override {
    auto take = [&](int64_t first, int64_t end, const nb::bytes &outcome) {
      std::span<const std::byte> bytes = viewBytes(outcome);
      return callRuntime(
          [&] { return deliver(Items::range(first, end), bytes); });
    };
    const Source &source = job.program.source();
    callPython([&] {
      nb::list arrays;
      for (const Array &array : job.arrays)
        arrays.append(readIntoNumpy(array));
      nb::handle(function.get())(
          decode(source.name), toBytes(std::as_bytes(std::span(source.text))),
          toBytes(job.call), arrays, items.first, items.first + items.count,
          nb::cpp_function(take));
    });
  }

private:
  Reference function;
};

/// A program on a worker, which keeps the code that has been compiled for it.
struct SentProgram {
  Program program;
};

void parse(SentProgram *self, const std::string &name, const nb::bytes &bytes) {
  std::string text(bytes.c_str(), bytes.size());
  new (self) SentProgram{
      callRuntime([&] { return parseProgram(std::move(text), name); })};
}

nb::bytes runItems(const SentProgram &self, const nb::bytes &call,
                   const std::vector<Array> &arrays, int64_t first, int64_t end,
                   const Queue &queue) {
  std::span<const std::byte> bytes = viewBytes(call);
  Job job{self.program, {bytes.begin(), bytes.end()}, arrays};
  return toBytes(callRuntime(
      [&] { return runChunk(job, Items::range(first, end), queue); }));
}

} // namespace

void bindExecutors(nb::module_ &module) {
  module.def(
      "world_over",
      [](const Run &run) {
        return World(std::make_shared<PythonExecutor>(run));
      },
      "run"_a,
      "It calls `run(name, text, call, arrays, first, end, deliver)` for each "
      "job.");
  nb::class_<SentProgram>(module, "SentProgram")
      .def("__init__", parse, "name"_a, "text"_a)
      .def("run_chunk", runItems, "call"_a, "arrays"_a, "first"_a, "end"_a,
           "queue"_a);
}

} // namespace kybos::python

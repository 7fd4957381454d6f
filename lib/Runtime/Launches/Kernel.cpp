#include "kybos/Runtime/Kernel.h"

#include "Arrays/Buffer.h"
#include "Launches/HostOperands.h"
#include "Launches/Modes.h"
#include "Launches/Request.h"
#include "Queues/QueueState.h"
#include "Reductions/Columns.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

/// A launch on its way to a queue. All that can be refused comes before `start`
/// touches the generator.
class Call {
public:
  Call(const Kernel &kernel, LaunchMode mode, Items items, Arguments arguments,
       const LaunchOptions &options, const Gathering *gathering = nullptr)
      : launch{
            makeRequest(kernel, mode, items, std::move(arguments), options.on)},
        options(options), waits(gathering != nullptr) {
    launch.gathering = gathering;
    executable = findExecutable(launch);
    executable->check(launch);
  }

  std::vector<Array> map() && {
    for (const Result &result : launch.kernel.signature().results) {
      Shape shape{launch.items.count};
      if (result.length)
        shape.push_back(*result.length);
      launch.results.push_back(
          Array::empty(std::move(shape), result.dtype, launch.queue));
    }
    std::vector<Array> results = launch.results;
    std::move(*this).start();
    return results;
  }

  template <typename Column>
  std::vector<Column> reduce(std::span<Column> Launch::*field) && {
    auto columns = Columns<Column>::zeros(launch.kernel.signature().results,
                                          launch.replicates);
    launch.*field = columns;
    waits = true;
    std::move(*this).start();
    return columns;
  }

  Event start(const std::function<void(LaunchRequest &)> &commit = {}) && {
    auto task = std::make_shared<Task>();
    task->isRepeatable = storesResults(launch.mode);
    const Signature &signature = launch.kernel.signature();
    std::vector<Use> uses;
    for (size_t i = 0; i < launch.arguments.size(); ++i)
      if (auto *array = std::get_if<Array>(&launch.arguments[i])) {
        bool isWritten = signature.parameters[i].isWritten;
        uses.push_back({&Access::state(*array).hazards,
                        isWritten ? Use::Update : Use::Read});
        task->isRepeatable &= !isWritten;
        waits |= isBorrowed(*array);
      }
    HostOperands staged(launch);
    for (const Array &result : launch.results)
      uses.push_back({&Access::state(result).hazards, Use::Replace});
    if (signature.takesRng)
      launch.rng = takeState(options).launchStream();
    if (commit)
      commit(launch);
    task->items = launch.items.count;
    task->isBrief = executable->isBrief(launch);

    Queue queue = launch.queue;
    launch.control = &task->control;
    task->work = [launch = std::move(launch), staged = std::move(staged),
                  executable = std::move(executable)](LaunchControl &) {
      if (launch.items.count == 0)
        return;
      staged.copyToDevice();
      executable->run(launch);
      staged.copyBack();
    };
    Start start = waits           ? Start::WhenAwaited
                  : task->isBrief ? Start::AtOnce
                                  : Start::InBackground;
    Event event = enqueue(queue, std::move(task), uses, start);
    if (waits)
      event.wait();
    return event;
  }

private:
  Launch launch;
  const LaunchOptions &options;
  std::shared_ptr<Executable> executable;
  bool waits;
};

} // namespace

Event detail::launchAfterChecks(
    const Kernel &kernel, Items items, Arguments arguments, const Placement &on,
    const std::function<void(LaunchRequest &)> &commit) {
  return Call(kernel, LaunchMode::Launch, items, std::move(arguments),
              {.on = on})
      .start(commit);
}

void detail::gather(const Kernel &kernel, Items items, Arguments arguments,
                    const LaunchOptions &options, const Gathering &gathering) {
  Call(kernel, LaunchMode::Sample, items, std::move(arguments), options,
       &gathering)
      .start();
}

Event Kernel::launch(Items items, Arguments arguments,
                     const LaunchOptions &options) const {
  return Call(*this, LaunchMode::Launch, items, std::move(arguments), options)
      .start();
}

std::vector<Array> Kernel::map(Items items, Arguments arguments,
                               const LaunchOptions &options) const {
  return Call(*this, LaunchMode::Map, items, std::move(arguments), options)
      .map();
}

std::vector<ExactSum> Kernel::sum(Items items, Arguments arguments,
                                  const LaunchOptions &options) const {
  return Call(*this, LaunchMode::Sum, items, std::move(arguments), options)
      .reduce(&Launch::sums);
}

std::vector<Estimate> Kernel::mean(Items items, Arguments arguments,
                                   const LaunchOptions &options) const {
  return Call(*this, LaunchMode::Mean, items, std::move(arguments), options)
      .reduce(&Launch::means);
}

std::vector<uint64_t> Launch::slots() const {
  const Signature &signature = kernel.signature();
  std::vector<uint64_t> slots;
  slots.reserve(2 + 4 * arguments.size() + 2 * signature.results.size());
  if (signature.takesRng)
    slots.insert(slots.end(), {rng.seed, rng.stream});
  for (const Argument &argument : arguments) {
    if (const auto *scalar = std::get_if<Scalar>(&argument)) {
      slots.push_back(scalar->bits());
      continue;
    }
    const auto &array = std::get<Array>(argument);
    slots.push_back(array.memory().handle());
    slots.push_back(array.offset());
    slots.insert(slots.end(), array.shape().begin(), array.shape().end());
    for (int64_t stride : array.strides())
      slots.push_back(array.size() == 0 ? 0 : stride);
  }
  for (size_t i = 0; i < signature.results.size(); ++i) {
    bool isStored = storesResults(mode);
    uint64_t length = signature.results[i].length.value_or(1);
    slots.push_back(isStored ? results[i].memory().handle() : 0);
    slots.push_back(isStored ? results[i].offset() - items.first * length : 0);
  }
  return slots;
}

#include "kybos/Runtime/Kernel.h"

#include "Arrays/Buffer.h"
#include "Launches/LaunchWork.h"
#include "Launches/Modes.h"
#include "Launches/ProgramSiblings.h"
#include "Launches/Request.h"
#include "Launches/Staging.h"
#include "Queues/QueueState.h"
#include "Reductions/Columns.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/JournalAbi.h"

#include <algorithm>
#include <iostream>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// A launch on its way to a queue. All that can be refused comes before `start`
/// touches the generator.
class Call {
public:
  Call(const Kernel &kernel, LaunchMode mode, Items items, Arguments arguments,
       const LaunchOptions &options, const Gathering *gathering = nullptr)
      : seen(peekState(kernel, options)),
        launch{makeRequest(forState(kernel, items, seen), mode, items,
                           std::move(arguments), options.on)},
        options(options), waits(gathering != nullptr) {
    launch.gathering = gathering;
    launch.replicates = seen.replicates;
    checkBatches(launch);
    executable = findExecutable(launch);
    executable->check(launch);
  }

  std::vector<Array> map() && {
    for (const Result &result : launch.kernel.signature().results) {
      Shape shape = result.shape();
      shape.insert(shape.begin(), launch.items.count);
      launch.results.push_back(
          Array::empty(std::move(shape), result.dtype, launch.queue));
    }
    std::vector<Array> results = launch.results;
    std::move(*this).start();
    return results;
  }

  Event mapInto(std::vector<Array> results) && {
    checkResults(launch, results);
    waits |= std::ranges::any_of(results, isBorrowed);
    launch.results = std::move(results);
    return std::move(*this).start();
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
    std::shared_ptr<Staging> staging;
    if (collects(signature)) {
      launch.staging = staging = std::make_shared<Staging>(launch);
      Staging::attach(staging, *task, uses);
    }
    bool prints = !signature.prints.empty();
    waits |= prints;
    if (signature.takesRng)
      launch.rng = takeStream(seen, options);
    if (commit)
      commit(launch);
    task->items = launch.items.count;
    task->isBrief = !staging && executable->isBrief(launch);

    Queue queue = launch.queue;
    launch.control = &task->control;
    task->work =
        LaunchWork{std::move(launch), std::move(staged), std::move(executable)};
    Start start = waits           ? Start::WhenAwaited
                  : task->isBrief ? Start::AtOnce
                                  : Start::InBackground;
    Event event = enqueue(queue, std::move(task), uses, start);
    if (prints)
      waitAndPrint(event, *staging);
    else if (waits)
      event.wait();
    return event;
  }

private:
  /// Items above one that failed may or may not have run, so they show nothing.
  void waitAndPrint(const Event &event, Staging &staging) const {
    auto print = [&](int64_t lastItem) {
      std::string text = staging.takeOutput(lastItem);
      if (options.print)
        options.print(text);
      else
        std::cout << text << std::flush;
    };
    try {
      event.wait();
    } catch (const LaunchError &error) {
      print(error.item().value_or(INT64_MAX));
      throw;
    } catch (...) {
      print(INT64_MAX);
      throw;
    }
    print(INT64_MAX);
  }

  GeneratorState seen;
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

Event Kernel::mapInto(std::vector<Array> results, Items items,
                      Arguments arguments, const LaunchOptions &options) const {
  return Call(*this, LaunchMode::Map, items, std::move(arguments), options)
      .mapInto(std::move(results));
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
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const auto *array = std::get_if<Array>(&arguments[i])) {
      slots.push_back(array->memory().handle());
      slots.push_back(array->offset());
      slots.insert(slots.end(), array->shape().begin(), array->shape().end());
      for (int64_t stride : array->strides())
        slots.push_back(array->size() == 0 ? 0 : stride);
    } else if (const auto *tally = arguments[i].tally()) {
      slots.resize(slots.size() + abi::Batches);
      slots.push_back(tally->batches().value_or(1));
      for (size_t axis = 0; axis < signature.parameters[i].shape.size(); ++axis)
        slots.push_back(tally->shape()[axis]);
    } else if (arguments[i].bank()) {
      slots.resize(slots.size() + abi::JournalSlotCount);
    } else {
      slots.push_back(std::get<Scalar>(arguments[i]).bits());
    }
  }
  if (!signature.prints.empty())
    slots.resize(slots.size() + abi::JournalSlotCount);
  for (size_t i = 0; i < signature.results.size(); ++i) {
    bool isStored = storesResults(mode);
    uint64_t length = signature.results[i].length.value_or(1);
    slots.push_back(isStored ? results[i].memory().handle() : 0);
    slots.push_back(isStored ? results[i].offset() - items.first * length : 0);
  }
  return slots;
}

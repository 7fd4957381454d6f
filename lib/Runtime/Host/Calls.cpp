#include "Host/Calls.h"

#include "Arrays/ArrayMemory.h"
#include "Host/Print.h"
#include "Launches/Staging.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Fill.h"
#include "kybos/Runtime/Matmul.h"
#include "kybos/Runtime/Scope.h"

#include <algorithm>
#include <ostream>
#include <utility>

using kybos::abi::HostCall;

namespace kybos::detail {

static std::string_view readText(const uint64_t *words) {
  return {std::bit_cast<const char *>(words[0]), words[1]};
}

static PrintField readField(const uint64_t *words) {
  return {static_cast<char>(words[0]), static_cast<int>(words[1])};
}

static Shape readShape(const uint64_t *words, size_t rank) {
  return {words, words + rank};
}

static std::vector<Field> readFields(const uint64_t *words, size_t count) {
  std::vector<Field> fields;
  for (; fields.size() < count; words += 3)
    fields.push_back(
        {std::string(readText(words + 1)), static_cast<DType>(words[0])});
  return fields;
}

static uint64_t toWord(const ExactSum &sum) {
  if (isFloat(sum.dtype()))
    return Scalar(sum.toDouble()).bits();
  Int128 total = sum.toInteger();
  if (total != static_cast<int64_t>(total))
    throw OverflowError("the sum, " + sum.str() + ", does not fit in an i64");
  return static_cast<uint64_t>(total);
}

Placement HostCalls::placement(uint64_t handle) const {
  if (!handle)
    return {};
  if (const auto *device = std::get_if<Device>(&handles.at(handle)))
    return *device;
  return handles.get<Queue>(handle);
}

/// Remembers each queue that the work might go to.
void HostCalls::noteWork(const Placement &on, const Arguments &arguments) {
  auto note = [&](const Queue &queue) {
    if (std::ranges::find(busyQueues, queue) == busyQueues.end())
      busyQueues.push_back(queue);
  };
  note(on.queueOrCurrent());
  for (const Argument &argument : arguments)
    if (const auto *array = std::get_if<Array>(&argument))
      note(array->device().defaultQueue());
}

Arguments HostCalls::readArguments(std::span<const Parameter> parameters,
                                   const uint64_t *words) const {
  Arguments arguments;
  for (const Parameter &parameter : parameters) {
    uint64_t word = *words++;
    if (parameter.isArray)
      arguments.emplace_back(
          handles.get<Array>(word).reinterpret(parameter.dtype));
    else if (parameter.collector == Collector::Tally)
      arguments.emplace_back(handles.get<Tally>(word));
    else if (parameter.collector == Collector::Bank)
      arguments.emplace_back(handles.get<Bank>(word));
    else
      arguments.emplace_back(Scalar::fromBits(parameter.dtype, word));
  }
  return arguments;
}

void HostCalls::launch(HostCall call, uint64_t *words) {
  Kernel kernel = program.kernel(readText(words));
  LaunchOptions options{.on = placement(words[2])};
  if (words[3])
    options.generator = handles.get<Generator>(words[3]);
  Items items(static_cast<int64_t>(words[5]));
  items.first = static_cast<int64_t>(words[4]);
  Arguments arguments = readArguments(kernel.signature().parameters, words + 6);
  noteWork(options.on, arguments);
  // Every rank needs all that a kernel writes.
  bool writesArray = std::ranges::any_of(
      kernel.signature().parameters,
      [](const Parameter &own) { return own.isArray && own.isWritten; });
  bool prints = !kernel.signature().prints.empty();
  World splitters = writesArray || prints ? World() : across;
  options.print = [&](std::string_view text) {
    if (across.rank() == 0 && !(output << text << std::flush))
      throw Error("cannot write the program's output");
  };

  if (call == HostCall::Launch && splitters.size() > 1 &&
      collects(kernel.signature())) {
    splitters.launch(kernel, items, arguments, options);
    *words = handles.add(Event());
  } else if (call == HostCall::Launch) {
    *words = handles.add(kernel.launch(items, arguments, options));
  } else if (call == HostCall::Map) {
    for (const Array &result : kernel.map(items, arguments, options))
      *words++ = handles.add(result.reinterpret(toSigned(result.dtype())));
  } else if (call == HostCall::Sum) {
    for (const ExactSum &sum : splitters.sum(kernel, items, arguments, options))
      *words++ = toWord(sum);
  } else {
    for (const Estimate &mean :
         splitters.mean(kernel, items, arguments, options)) {
      *words++ = Scalar(mean.value()).bits();
      *words++ = Scalar(mean.standardError()).bits();
    }
  }
}

void HostCalls::fill(const uint64_t *words) {
  Kernel kernel = program.kernel(readText(words));
  Placement on = placement(words[4]);
  Generator generator =
      words[5] ? handles.get<Generator>(words[5]) : defaultGenerator();
  const auto &buffer = handles.get<Array>(words[6]);
  // The generator's seed, stream and position come first.
  Arguments parameters = readArguments(
      std::span(kernel.signature().parameters).subspan(3, words[7]), words + 8);
  noteWork(on, {buffer});
  kybos::fill(program, generator, readText(words + 2), std::move(parameters),
              buffer, {on});
}

void HostCalls::matmul(const uint64_t *words) {
  auto factor = [&](uint64_t handle, bool isTransposed) {
    const auto &array = handles.get<Array>(handle);
    return isTransposed ? array.swapAxes(array.rank() - 2, array.rank() - 1)
                        : array;
  };
  MatmulOptions options{.precision =
                            words[4] ? Precision::Fast : Precision::Exact,
                        .out = handles.get<Array>(words[3]),
                        .accumulate = true,
                        .on = placement(words[0])};
  noteWork(options.on, {*options.out});
  kybos::matmul(program, factor(words[1], words[5]), factor(words[2], words[6]),
                options);
}

Array HostCalls::readTally(const uint64_t *words) const {
  const auto &tally = handles.get<Tally>(words[0]);
  if (!std::ranges::equal(readShape(words + 3, words[2]), tally.shape(),
                          [](int64_t wanted, int64_t extent) {
                            return wanted == dynamicExtent || wanted == extent;
                          }))
    throw TypeError("the tally has the shape " + describe(tally.shape()) +
                    ", which the buffer's type does not allow");
  return Array::from(words[1] == 0   ? tally.total()
                     : words[1] == 1 ? tally.mean()
                                     : tally.standardError())
      .reshape(tally.shape());
}

void HostCalls::perform(HostCall call, const FailureSite &site,
                        uint64_t *words) {
  auto array = [&](size_t word) -> const Array & {
    return handles.get<Array>(words[word]);
  };
  auto give = [&](HostObject object) {
    *words = handles.add(std::move(object));
  };

  switch (call) {
  case HostCall::Fail:
    throw LaunchError(site, readShape(words, 2));
  case HostCall::Retain:
    return handles.retain(*words);
  case HostCall::Release:
    return handles.release(*words);
  case HostCall::SelectDevice:
    return give(Device(Selector::parse(readText(words))));
  case HostCall::CountDevices:
    *words = words[1] ? getDeviceCount(readText(words)) : getDeviceCount();
    return;
  case HostCall::CreateQueue:
    return give(Queue(handles.get<Device>(*words)));
  case HostCall::CurrentQueue:
    return give(getCurrentQueue());
  case HostCall::EnterScope:
    enterScope(placement(*words));
    ++openScopes;
    return;
  case HostCall::ExitScope:
    --openScopes;
    return exitScope();
  case HostCall::Wait:
    if (const auto *event = std::get_if<Event>(&handles.at(*words)))
      return event->wait();
    return handles.get<Queue>(*words).wait();
  case HostCall::Allocate:
    return give(Array::zeros(readShape(words + 3, words[2]),
                             static_cast<DType>(words[1]), placement(*words)));
  case HostCall::Copy:
    noteWork({}, {array(0), array(1)});
    array(1).copyFrom(array(0));
    return;
  case HostCall::Extent:
    *words = array(0).shape().at(words[1]);
    return;
  case HostCall::Load:
    *words = array(0).get(readShape(words + 1, array(0).rank())).bits();
    return;
  case HostCall::Store:
    return array(1).set(readShape(words + 2, array(1).rank()),
                        Scalar::fromBits(array(1).dtype(), *words));
  case HostCall::Launch:
  case HostCall::Map:
  case HostCall::Sum:
  case HostCall::Mean:
    return launch(call, words);
  case HostCall::CreateGenerator:
    return give(Generator(words[0], words[1]));
  case HostCall::CreateWithEngine:
    return give(
        Generator({words[0], words[1], 0, 0, static_cast<Engine>(words[2]),
                   static_cast<uint32_t>(words[3])}));
  case HostCall::Fill:
    return fill(words);
  case HostCall::Matmul:
    return matmul(words);
  case HostCall::CreateTally:
    return give(
        Tally(readShape(words + 3, words[2]),
              {words[0] ? std::optional<int64_t>(words[1]) : std::nullopt}));
  case HostCall::ReadTally:
    return give(readTally(words));
  case HostCall::CreateBank:
    return give(Bank(readFields(words + 1, words[0])));
  case HostCall::ReadBank: {
    Array field = handles.get<Bank>(words[0]).array(words[1]);
    return give(field.reinterpret(toSigned(field.dtype())));
  }
  case HostCall::PrintText:
    line += readText(words);
    return;
  case HostCall::PrintScalar:
    line += show(Scalar::fromBits(static_cast<DType>(words[2]), words[3]),
                 readField(words));
    return;
  case HostCall::PrintObject:
    line += show(handles.at(words[2]), readField(words));
    return;
  case HostCall::EndLine:
    if (across.rank() == 0 && !(output << line << std::endl))
      throw Error("cannot write the program's output");
    line.clear();
    return;
  }
  throw ArtifactError("the host program makes a call that this runtime lacks");
}

std::exception_ptr HostCalls::finish(std::exception_ptr error) {
  auto attempt = [&](auto step) {
    try {
      step();
    } catch (...) {
      if (!error)
        error = std::current_exception();
    }
  };
  for (; openScopes > 0; --openScopes)
    attempt([&] { exitScope(error); });
  for (const Queue &queue : busyQueues)
    attempt([&] { queue.wait(); });
  return error;
}

} // namespace kybos::detail

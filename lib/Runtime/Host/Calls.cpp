#include "Calls.h"

#include "Print.h"
#include "kybos/Runtime/Error.h"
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

/// A host program's integers are signless, and shown as signed.
static DType toSigned(DType dtype) {
  switch (dtype) {
  case DType::U8:
    return DType::I8;
  case DType::U32:
    return DType::I32;
  case DType::U64:
    return DType::I64;
  default:
    return dtype;
  }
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

void HostCalls::launch(HostCall call, uint64_t *words) {
  Kernel kernel = program.kernel(readText(words));
  LaunchOptions options{.on = placement(words[2])};
  if (words[3])
    options.generator = handles.get<Generator>(words[3]);
  Items items(static_cast<int64_t>(words[5]));
  items.first = static_cast<int64_t>(words[4]);
  Arguments arguments;
  for (const Parameter &parameter : kernel.signature().parameters) {
    uint64_t word = words[6 + arguments.size()];
    if (parameter.isArray)
      arguments.emplace_back(
          handles.get<Array>(word).reinterpret(parameter.dtype));
    else
      arguments.emplace_back(Scalar::fromBits(parameter.dtype, word));
  }
  noteWork(options.on, arguments);

  if (call == HostCall::Launch) {
    *words = handles.add(kernel.launch(items, arguments, options));
  } else if (call == HostCall::Map) {
    for (const Array &result : kernel.map(items, arguments, options))
      *words++ = handles.add(result.reinterpret(toSigned(result.dtype())));
  } else if (call == HostCall::Sum) {
    for (const ExactSum &sum : kernel.sum(items, arguments, options))
      *words++ = toWord(sum);
  } else {
    for (const Estimate &mean : kernel.mean(items, arguments, options)) {
      *words++ = Scalar(mean.value()).bits();
      *words++ = Scalar(mean.standardError()).bits();
    }
  }
}

void HostCalls::fill(const uint64_t *words) {
  Kernel kernel = program.kernel(readText(words));
  Placement on = placement(words[2]);
  Generator generator =
      words[3] ? handles.get<Generator>(words[3]) : defaultGenerator();
  const auto &buffer = handles.get<Array>(words[4]);
  uint64_t perBlock = words[5], size = buffer.size();

  GeneratorState state = generator.reserve(size);
  Arguments arguments;
  for (uint64_t word : {state.seed, state.stream, state.position})
    arguments.emplace_back(Scalar::fromBits(DType::I64, word));
  for (const uint64_t *word = words + 6;
       arguments.size() + 1 < kernel.signature().parameters.size(); ++word)
    arguments.emplace_back(Scalar::fromBits(buffer.dtype(), *word));
  arguments.emplace_back(buffer.reshape({buffer.size()}));
  noteWork(on, arguments);
  uint64_t blocks =
      (state.position % perBlock + size + perBlock - 1) / perBlock;
  kernel.launch(static_cast<int64_t>(blocks), arguments, {.on = on});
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
  case HostCall::Fill:
    return fill(words);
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
    if (!(output << std::exchange(line, "") << std::endl))
      throw Error("cannot write the program's output");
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

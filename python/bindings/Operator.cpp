#include "Operator.h"

#include "kybos/Jit/Gradients.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Sha256.h"
#include "kybos/System/Linux.h"

#include <algorithm>
#include <atomic>

namespace kybos::python {
namespace {

std::string digestOf(const Kernel &kernel, std::string_view options) {
  Digest digest =
      Sha256().update(options).update(kernel.program().source().text).digest();
  return kernel.name() + "." + toHex(std::span(digest).first(16));
}

GeneratorState stateOf(const Array &key, Engine engine) {
  std::vector<uint64_t> halves;
  if (key.dtype() == DType::U32) {
    std::vector<uint32_t> words = key.toVector<uint32_t>();
    for (size_t i = 0; i + 1 < words.size(); i += 2)
      halves.push_back(uint64_t{words[i]} << 32 | words[i + 1]);
  } else {
    halves = key.reinterpret(DType::U64).toVector<uint64_t>();
  }
  halves.resize(2);
  return {.seed = halves[0], .stream = halves[1], .engine = engine};
}

Scalar readScalar(const Array &operand, DType dtype) {
  if (operand.rank() == 0)
    return operand.get({});
  uint64_t bits = 0;
  operand.read(
      std::as_writable_bytes(std::span(&bits, 1)).first(sizeOf(dtype)));
  return Scalar::fromBits(dtype, bits);
}

void clear(const Array &array, const Device &device) {
  if (array.size() != 0)
    array.copyFrom(
        Array::zeros({}, array.dtype(), device).broadcastTo(array.shape()));
}

void writeTotals(const Tally &tally, const Array &output) {
  std::vector<double> totals = tally.total();
  if (output.dtype() == DType::F64)
    return output.write(std::as_bytes(std::span(totals)));
  detail::DefaultFloatModes modes;
  std::vector<float> rounded(totals.begin(), totals.end());
  output.write(std::as_bytes(std::span(rounded)));
}

struct Published {
  Operator op;
  const Published *next;
};
/// A list that only grows needs no lock, which a fork could leave held.
std::atomic<const Published *> newest;

} // namespace

Operator::Operator(Kernel kernel, bool isElementwise, Engine engine)
    : kernel(std::move(kernel)), isElementwise(isElementwise), engine(engine),
      digest(digestOf(this->kernel, std::string(toString(engine)) +
                                        (isElementwise ? " each " : " all "))) {
  std::string subject = "kernel `" + signature().name + "`";
  for (const Parameter &parameter : signature().parameters)
    if (parameter.isWritten || parameter.collector != Collector::None)
      throw TypeError(subject + " writes `" + parameter.name +
                      "`, so it cannot be an operator; return the values");
  if (signature().results.empty())
    throw TypeError(subject + " returns nothing, so it cannot be an operator");
}

Operator Operator::product(std::vector<size_t> inputs,
                           const std::vector<size_t> &results) const {
  Operator made = *this;
  made.pullback = differentiateMap(kernel, inputs, results);
  made.digest = digestOf(*made.pullback, digest);
  made.inputs = std::move(inputs);
  return made;
}

const Parameter *Operator::findGradient(const Kernel &made,
                                        size_t input) const {
  auto added = std::span(made.signature().parameters)
                   .subspan(signature().parameters.size());
  auto found =
      std::ranges::find(added, signature().parameters[input].name + ".gradient",
                        &Parameter::name);
  return found == added.end() ? nullptr : &*found;
}

std::vector<std::optional<DType>> Operator::gradientTypes() const {
  std::vector<std::optional<DType>> types;
  for (size_t i = 0; pullback && i < inputs.size(); ++i) {
    const Parameter *own = findGradient(*pullback, inputs[i]);
    if (own && own->collector == Collector::Tally)
      types.emplace_back();
    else
      types.emplace_back(
          (own ? *own : signature().parameters[inputs[i]]).dtype);
  }
  return types;
}

bool Operator::hasScores() const {
  return pullback && pullback->signature()
                         .parameters.at(signature().parameters.size())
                         .name.starts_with("weight.");
}

Arguments Operator::argumentsOf(const OperatorCall &call) const {
  Arguments arguments;
  for (const Parameter &parameter : signature().parameters) {
    const Array &operand = call.operands.at(arguments.size());
    if (!parameter.isArray)
      arguments.emplace_back(readScalar(operand, parameter.dtype));
    else if (isElementwise)
      arguments.emplace_back(operand.broadcastTo({call.items.count}));
    else
      arguments.emplace_back(operand);
  }
  return arguments;
}

std::optional<OperatorCall>
Operator::mergeBatch(const OperatorCall &call) const {
  int64_t count = call.outputs.at(0).size();
  if (!isElementwise || signature().takesRng || count == 0 ||
      std::ranges::count(gradientTypes(), std::optional<DType>()) != 0)
    return std::nullopt;

  OperatorCall merged{count, call.device, call.key, {}, {}};
  size_t batchAxes = call.key.rank() - 1;
  for (size_t axis = 0; axis < batchAxes; ++axis)
    merged.key = merged.key.select(0, 0);
  for (Array operand : call.operands) {
    size_t place = merged.operands.size();
    bool isArray = place >= signature().parameters.size() ||
                   signature().parameters[place].isArray;
    if (!isArray) {
      for (size_t axis = 0; axis < batchAxes; ++axis) {
        if (operand.shape().at(0) != 1)
          return std::nullopt;
        operand = operand.select(0, 0);
      }
    } else if (operand.isContiguous() &&
               (operand.size() == 1 || operand.size() == count)) {
      operand = operand.reshape({operand.size()});
    } else {
      return std::nullopt;
    }
    merged.operands.push_back(operand);
  }
  for (const Array &output : call.outputs)
    merged.outputs.push_back(output.reshape({count}));
  return merged;
}

void Operator::run(const OperatorCall &call) const {
  if (call.key.rank() > 1) {
    if (std::optional<OperatorCall> merged = mergeBatch(call))
      return run(*merged);
    for (int64_t i = 0; i < call.outputs.at(0).shape().at(0); ++i) {
      auto pick = [&](Array &array) {
        array = array.select(0, array.shape().at(0) == 1 ? 0 : i);
      };
      OperatorCall member = call;
      pick(member.key);
      std::ranges::for_each(member.operands, pick);
      std::ranges::for_each(member.outputs, pick);
      run(member);
    }
    return;
  }
  // A large output is usually fresh from the system, and faulting its small
  // pages in takes longer than a simple kernel does.
  if (call.device.backend() == Backend::Native)
    for (const Array &output : call.outputs)
      detail::preferHugePages(output.data(),
                              output.size() * sizeOf(output.dtype()));
  LaunchOptions options{stateOf(call.key, engine), call.device};
  if (pullback)
    runProduct(*pullback, call, argumentsOf(call), options);
  else
    kernel.mapInto(call.outputs, call.items, argumentsOf(call), options).wait();
}

void Operator::runProduct(const Kernel &made, const OperatorCall &call,
                          Arguments arguments,
                          const LaunchOptions &options) const {
  auto [first, count] = call.items;
  for (const Array &cotangent :
       std::span(call.operands).subspan(arguments.size()))
    arguments.emplace_back(isElementwise ? cotangent.broadcastTo({count})
                                         : cotangent);
  arguments.emplace_back(Scalar(first));

  std::vector<Array> results;
  std::vector<std::function<void()>> finishes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Array &output = call.outputs.at(i);
    const Parameter *own = findGradient(made, inputs[i]);
    if (own && own->collector == Collector::Tally) {
      Tally tally(output.shape());
      arguments.emplace_back(tally);
      finishes.emplace_back([tally, &output] { writeTotals(tally, output); });
    } else if (own) {
      clear(output, call.device);
      arguments.emplace_back(output);
    } else {
      // Each item returns the gradient of its own element, if there is one.
      Array reached = output.slice(0, first, first + count);
      if (reached.size() != output.size())
        clear(output, call.device);
      if (reached.size() == count) {
        results.push_back(reached);
        continue;
      }
      results.push_back(Array::empty({count}, output.dtype(), call.device));
      finishes.emplace_back([reached, all = results.back()] {
        reached.copyFrom(all.slice(0, 0, reached.size())).wait();
      });
    }
  }
  (results.empty()
       ? made.launch(call.items, std::move(arguments), options)
       : made.mapInto(results, call.items, std::move(arguments), options))
      .wait();
  for (const auto &finish : finishes)
    finish();
}

void publish(const Operator &op) {
  if (findOperator(op.name()))
    return;
  auto *added = new Published{op, newest};
  while (!newest.compare_exchange_weak(added->next, added))
    continue;
}

const Operator *findOperator(std::string_view name) {
  for (const Published *known = newest; known; known = known->next)
    if (known->op.name() == name)
      return &known->op;
  return nullptr;
}

} // namespace kybos::python

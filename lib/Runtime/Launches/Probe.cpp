#include "kybos/Runtime/Probe.h"

#include "Devices/DeviceState.h"
#include "Launches/Probing.h"
#include "Support/Text.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Runtime/Cache.h"
#include "kybos/Runtime/Error.h"

#include <cmath>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr std::array<std::string_view, 7> formulas{
    "x + y", "x * y",   "x * y - x",    "(x + y) - y",
    "x / y", "sqrt(x)", "a Philox word"};
constexpr int64_t itemCount = 256;

std::string kernelName(DType dtype) {
  return concat(probePrefix, toString(dtype));
}

/// Every pair of some special values, then pairs whose results must round.
template <typename T>
[[gnu::noinline]] std::vector<T> makeOperands() {
  using Limits = std::numeric_limits<T>;
  constexpr std::array<T, 7> special{
      0, -T(0), 1, -3, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  std::vector<T> operands;
  for (T x : special)
    for (T y : special)
      operands.insert(operands.end(), {x, y});
  while (operands.size() < 2 * itemCount)
    operands.push_back(T(Stream{}.child(operands.size()).seed) * T(0x1p-62));
  return operands;
}

/// Nothing, or the first answer that differs from the host's.
template <typename T>
[[gnu::noinline]] std::string compare(const std::vector<T> &operands,
                                      const std::vector<T> &answers) {
  for (uint64_t item = 0; item < itemCount; ++item) {
    T x = operands[2 * item], y = operands[2 * item + 1];
    auto word = static_cast<int32_t>(Stream{item, item}.block(item)[3]);
    std::array<T, formulas.size()> expected{
        x + y, x * y, x * y - x, (x + y) - y, x / y, std::sqrt(x), T(word)};
    for (size_t k = 0; k < expected.size(); ++k)
      if (T answer = answers[item * expected.size() + k];
          Scalar(answer) != Scalar(expected[k]) &&
          !(std::isnan(answer) && std::isnan(expected[k])))
        return concat(
            "in ", toString(dtypeOf<T>), " with x = ", Scalar(x).str(),
            " and y = ", Scalar(y).str(), ", ", formulas[k], " is ",
            Scalar(answer).str(), ", not ", Scalar(expected[k]).str());
  }
  return "";
}

class Prober {
public:
  Prober(const LaunchRequest &trigger, const std::string &target,
         Provider *compiler)
      : trigger(trigger), target(target), compiler(compiler) {}

  /// The first wrong answer, or an empty text. Nothing if there is no code.
  std::optional<std::string> run() const {
    std::optional<std::string> fault = runType<float>();
    if (fault == "" && trigger.queue.device().properties().supportsF64)
      return runType<double>();
    return fault;
  }

private:
  std::optional<Code> findCode(const LaunchRequest &request) const {
    for (const CompiledFunction &kernel :
         trigger.kernel.program().artifact().kernels)
      for (const Code &code : kernel.codes)
        if (kernel.signature.name == request.kernel.name() &&
            code.target == target)
          return code;
    Offer offer = compiler ? compiler->offer(request) : Decline{};
    if (auto *code = std::get_if<std::shared_ptr<const Code>>(&offer))
      return **code;
    return std::nullopt;
  }

  /// Goes straight to the driver: the queue may be busy, or be what is calling.
  template <typename T>
  std::optional<std::string> runType() const {
    Signature signature{kernelName(dtypeOf<T>)};
    signature.parameters = {{"in", dtypeOf<T>, true, {dynamicExtent, 2}}};
    signature.results = {{dtypeOf<T>, formulas.size()}};
    Program program({{{signature}}}, probeSource());
    Array in = Array::empty({itemCount, 2}, dtypeOf<T>, trigger.queue);
    Launch launch{{program.kernel(signature.name),
                   trigger.queue,
                   LaunchMode::Map,
                   itemCount,
                   {in}}};
    std::optional<Code> code = findCode(launch);
    if (!code)
      return std::nullopt;

    DefaultFloatModes modes;
    LaunchControl control;
    launch.control = &control;
    launch.results = {
        Array::empty({itemCount, formulas.size()}, dtypeOf<T>, trigger.queue)};
    std::vector<T> operands = makeOperands<T>();
    std::vector<T> answers(itemCount * formulas.size());
    in.memory().write(0, std::as_bytes(std::span(operands)));
    trigger.queue.device().driver().load(*code)->run(launch);
    launch.results[0].memory().read(0,
                                    std::as_writable_bytes(std::span(answers)));
    return compare(operands, answers);
  }

  const LaunchRequest &trigger;
  const std::string &target;
  Provider *compiler;
};

} // namespace

void detail::requireProbed(const LaunchRequest &request,
                           const std::string &target, Provider *compiler) {
  Device device = request.queue.device();
  if (request.kernel.signature().precision != Precision::Exact ||
      device.backend() == Backend::Native ||
      !descriptorOf(device.backend()).runs(target))
    return;
  Published<std::string> &known = Access::state(device).probeFault;
  if (!known.get()) {
    const auto &details = device.properties().details;
    auto driver = details.find("driver");
    // Only a pass is kept, so that a repaired installation is tried again.
    CacheEntry passed({probeSource().text, target, device.name(),
                       driver == details.end() ? "" : driver->second});
    bool isRemembered = passed.load().has_value();
    std::optional<std::string> fault =
        isRemembered ? "" : Prober(request, target, compiler).run();
    if (!isRemembered && fault == "")
      passed.store({});
    if (!fault)
      return;
    known.set(*fault);
  }
  if (auto fault = known.get(); !fault->empty())
    throw DeviceError(
        concat(device.filterString(), " (", device.name(),
               ") cannot run exact kernels, as it failed the probe: ", *fault,
               "\nit can run kernels with precision \"fast\"; `kybos check` "
               "tells more"));
}
